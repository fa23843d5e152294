//! This module makes the edit that adds an `#include` of the library to a file.

use std::sync::Arc;

use crate::diagnostic::{File, Place, line_ending, line_from};
use crate::syntax::token::{Kind, Tokens};

/// Returns an empty place, and the text to insert there. The line goes below the includes and directives that open the
/// file. Without any, it goes below the `//!` comments, which describe the whole file.
pub fn library_include(file: &Arc<File>, library: &str) -> (Place, String) {
    let text = &file.text;
    let newline = line_ending(&text[line_from(text, 0).end..]).unwrap_or("\n");
    let mut tokens = Tokens::new(text);
    let mut header_end = None;
    let mut follows_include = false;
    while let Some(token) = tokens.next() {
        let spelled = &text[token.range.clone()];
        match token.kind {
            Kind::Comment if !spelled.starts_with("//!") => continue,
            Kind::Comment | Kind::Symbol('#') => {}
            Kind::Word if matches!(spelled, "enable" | "requires" | "diagnostic") => {}
            _ => break,
        }
        follows_include = spelled == "#";
        tokens.at = line_from(text, token.range.start).end;
        header_end = Some(tokens.at);
    }
    let line = format!("#include <{library}>");
    match header_end {
        Some(end) if follows_include => (file.place(end..end), format!("{newline}{line}")),
        Some(end) => (file.place(end..end), format!("{newline}{newline}{line}")),
        None => (file.place(0..0), format!("{line}{newline}{newline}")),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_line_goes_below_the_header_and_keeps_comments_with_their_code() {
        for (before, after) in [
            ("// A helper.\nfn f() {}", "#include <sdf>\n\n// A helper.\nfn f() {}"),
            ("//! Rain.\r\n// f\r\nfn f() {}", "//! Rain.\r\n\r\n#include <sdf>\r\n// f\r\nfn f() {}"),
            (
                "enable f16;\n#include <noise>\n\nfn f() {}",
                "enable f16;\n#include <noise>\n#include <sdf>\n\nfn f() {}",
            ),
        ] {
            let (place, line) = library_include(&File::new("a.wgsl", before), "sdf");
            let mut text = before.to_owned();
            text.replace_range(place.range, &line);
            assert_eq!(text, after);
        }
    }
}
