//! This module tells shader code from other text, for an included file whose name does not say what it is.

use crate::syntax::token::{Kind, Tokens, leading_word};

const DIRECTIVES: [&str; 9] = ["define", "undef", "if", "ifdef", "ifndef", "elif", "else", "endif", "version"];
const QUOTING_DIRECTIVES: [&str; 6] = ["include", "pragma", "extension", "line", "error", "iUniform"];
const FIRST_WORDS: &str = "@ fn struct const const_assert var let override alias enable requires diagnostic \
    return void float int uint bool vec ivec uvec bvec mat uniform in out varying layout precision highp mediump lowp";

/// Returns whether `text` starts with a declaration of WGSL or GLSL, and has no strings, which neither language has.
pub fn reads_as_code(text: &str) -> bool {
    let mut directive = None;
    let mut previous = "";
    let mut has_code = false;
    let mut has_statement = false;
    for token in Tokens::new(text) {
        let word = &text[token.range.clone()];
        if token.breaks_before > 0 && previous != "\\" {
            directive = None;
        }
        previous = word;
        let may_quote = |name: &str| QUOTING_DIRECTIVES.contains(&name) || name.starts_with("iChannel");
        match token.kind {
            Kind::Comment => {}
            Kind::Symbol('"' | '\'' | '`') if !directive.is_some_and(may_quote) => return false,
            _ if directive.is_some() => {}
            Kind::Symbol('#') => {
                let name = leading_word(&text[token.range.end..]);
                if !(has_code || DIRECTIVES.contains(&name) || may_quote(name)) {
                    return false;
                }
                directive = Some(name);
            }
            _ if has_code => has_statement |= matches!(word, ";" | "{"),
            _ => {
                // The sizes of `vec3` and `mat2x4` are left out.
                let stem = word.trim_end_matches(['2', '3', '4', 'x']);
                if !FIRST_WORDS.split(' ').any(|first| first == stem) {
                    return false;
                }
                has_code = true;
            }
        }
    }
    has_statement || !has_code
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn code_is_told_from_other_text() {
        for code in ["", "// A note.\nfn f() {}", "#include \"a\"\nmat2x4 m;", "#define A \\\n 1"] {
            assert!(reads_as_code(code), "{code}");
        }
        for other in ["name = 1;", "const name = \"text\";", "#!/bin/sh", "in the beginning"] {
            assert!(!reads_as_code(other), "{other}");
        }
    }
}
