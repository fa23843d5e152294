//! This module writes code and docs as Markdown. Both may hold the user's own text, which must stay text.

use gen_lsp_types::{MarkupContent, MarkupKind};

/// `docs` are paragraphs, in which only `code spans` have a meaning.
pub fn markup(code: &str, docs: &str, as_markdown: bool) -> MarkupContent {
    let (kind, parts) = if as_markdown {
        (MarkupKind::Markdown, [code_block(code), docs.lines().map(escaped_line).collect::<Vec<_>>().join("\n")])
    } else {
        (MarkupKind::PlainText, [code.to_owned(), docs.to_owned()])
    };
    let parts: Vec<String> = parts.into_iter().filter(|part| !part.is_empty()).collect();
    MarkupContent { kind, value: parts.join("\n\n") }
}

fn code_block(code: &str) -> String {
    if code.is_empty() {
        return String::new();
    }
    let longest_run = code.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest_run.max(2) + 1);
    format!("{fence}wgsl\n{code}\n{fence}")
}

fn escaped_line(line: &str) -> String {
    let mut escaped = String::new();
    let mut rest = line.trim_start();
    while let Some(c) = rest.chars().next() {
        if let Some(span) = code_span(rest) {
            escaped += span;
            rest = &rest[span.len()..];
            continue;
        }
        rest = &rest[c.len_utf8()..];
        if has_meaning(c, &escaped, rest) {
            escaped.push('\\');
        }
        escaped.push(c);
    }
    escaped
}

/// Returns the span between two single backticks that `text` starts with.
fn code_span(text: &str) -> Option<&str> {
    let length = text.strip_prefix('`')?.find('`').filter(|&length| length > 0)? + 2;
    (!text[length..].starts_with('`')).then(|| &text[..length])
}

/// Some editors show the backslashes, so a sign gets one only where Markdown would act on it.
fn has_meaning(sign: char, before: &str, after: &str) -> bool {
    let is_inside_word = before.ends_with(char::is_alphanumeric) && after.starts_with(char::is_alphanumeric);
    match sign {
        '\\' | '`' | '*' | '[' | ']' | '<' | '&' | '~' | '|' | '$' => true,
        '_' => !is_inside_word,
        '#' | '>' | '-' | '+' | '=' => before.is_empty(),
        '.' | ')' => !before.is_empty() && before.bytes().all(|byte| byte.is_ascii_digit()) && after.starts_with(' '),
        _ => false,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_comment_cannot_make_a_link_a_picture_or_a_heading() {
        let docs = "# 2*a*b ![x](http://a) <img> in `a[i] * b`, snake_case ``\n1. _y_";
        let expected = "\\# 2\\*a\\*b !\\[x\\](http://a) \\<img> in `a[i] * b`, snake_case \\`\\`\n1\\. \\_y\\_";
        assert_eq!(markup("", docs, true).value, expected);
        assert_eq!(markup("a // ```", "", true).value, "````wgsl\na // ```\n````");
        assert_eq!(markup("a", "*b*", false).value, "a\n\n*b*");
    }
}
