//! Recognises code that has been commented out, whose annotations must not reach the declaration below it.

use super::known::WGSL_ATTRIBUTES;
use crate::syntax::token::leading_word;

/// Tells whether a line of comment text is a declaration.
pub fn is_code(line: &str) -> bool {
    let line = line.trim_start();
    if let Some(attribute) = line.strip_prefix('@') {
        return WGSL_ATTRIBUTES.contains(&leading_word(attribute));
    }
    let code = line.split("//").next().unwrap_or_default().split("/*").next().unwrap_or_default().trim_end();
    let first = leading_word(code);
    let after = code[first.len()..].trim_start();
    match (first, after.strip_prefix(':').map(str::trim_start)) {
        ("", _) => false,
        ("var" | "let" | "const" | "override" | "alias", None) => code.ends_with(';'),
        ("fn" | "struct", None) => after[leading_word(after).len()..].trim_start().starts_with(['(', '{']),
        (_, Some(member_type)) => is_type(member_type),
        _ => false,
    }
}

fn is_type(text: &str) -> bool {
    let name = leading_word(text);
    let after = text[name.len()..].trim_start();
    let sized = |prefix: &str| name.strip_prefix(prefix).is_some_and(|size| size.starts_with(['2', '3', '4']));
    let built_in = ["f32", "f16", "i32", "u32", "array"].contains(&name) || sized("vec") || sized("mat");
    // `Note: this,` is prose, so a type of the user's own must look like one.
    let is_users_own = name.starts_with(char::is_uppercase) && after == ",";
    is_users_own || built_in && (after.is_empty() || after.starts_with([',', '<']))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn declarations_are_told_from_prose() {
        for code in ["speed: f32, // @range(0, 1)", "sun: Light,", "const N = 4;", "fn old() {", "@group(0) var t: T;"]
        {
            assert!(is_code(code), "{code}");
        }
        for prose in ["Note: this,", "let it settle", "struct of the waves", "@range(0, 1)", ""] {
            assert!(!is_code(prose), "{prose}");
        }
    }
}
