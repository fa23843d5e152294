//! This module finds the errors behind the first one in GLSL or HLSL, where the translation stops.
//!
//! The body of the function that holds an error is blanked in the user's file, and the shader is translated again. So
//! each function shows one error at most, and an error outside the functions ends the search.

use std::ops::Range;

use crate::diagnostic::{Diagnostic, Place};
use crate::dialect::lex::{self, Kind, Token};
use crate::source::Source;

/// Returns the errors that `first` hides, and translates once for each.
pub fn after(source: &Source, first: &Diagnostic, most: usize) -> Vec<Diagnostic> {
    let mut options = source.options.clone();
    options.dialect = Some(source.dialect);
    let mut errors: Vec<Diagnostic> = Vec::new();
    while errors.len() < most {
        let last = errors.last().unwrap_or(first);
        let Some(text) = without_body_around(last.place()) else { break };
        options.unsaved.insert(0, (last.place().file.path.clone(), text.into()));
        let next = Source::open(&source.root.path, &options).problems.into_iter().find(Diagnostic::is_error);
        // An error with no place is one of the whole shader, which may lack what was blanked.
        match next.filter(|next| !next.place().range.is_empty() && next.place() != last.place()) {
            Some(next) => errors.push(next),
            None => break,
        }
    }
    errors
}

/// Returns the file's text with spaces for the code of the function's body around `place`. Directives and comments
/// stay. There is no such text if the braces of the file do not match.
fn without_body_around(place: &Place) -> Option<String> {
    let file = &place.file;
    let mut blanked = None;
    let mut depth = 0_usize;
    let mut is_in_directive = false;
    let mut last_three: [Option<Token>; 3] = Default::default();
    // In a Unity shader, functions stand inside other blocks.
    let mut function: Option<(usize, usize)> = None;
    let mut inside: Vec<Range<usize>> = Vec::new();
    for token in lex::tokens(&file.place(0..file.text.len())) {
        if token.breaks > 0 {
            is_in_directive = token.is("#");
        }
        if is_in_directive || token.kind == Kind::Comment {
            continue;
        }
        let range = token.place.range.clone();
        depth = depth.checked_sub(usize::from(token.is("}")))?;
        match function {
            Some((_, outer_depth)) if depth > outer_depth => inside.push(range),
            Some((start, _)) => {
                if (start..range.end).contains(&place.range.start) {
                    blanked = Some(std::mem::take(&mut inside));
                }
                function = None;
            }
            None if token.is("{") && ends_with_parameters(&last_three) => {
                function = Some((range.end, depth));
                inside.clear();
            }
            None => {}
        }
        depth += usize::from(token.is("{"));
        last_three.rotate_left(1);
        last_three[2] = Some(token);
    }
    let mut text = file.text.clone();
    for range in blanked.filter(|_| depth == 0)? {
        text.replace_range(range.clone(), &" ".repeat(range.len()));
    }
    Some(text)
}

/// HLSL may have a semantic after the parameters, as in `) : SV_Target`.
fn ends_with_parameters([first, second, last]: &[Option<Token>; 3]) -> bool {
    let is = |token: &Option<Token>, text| token.as_ref().is_some_and(|token| token.is(text));
    is(last, ")") || is(first, ")") && is(second, ":")
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::diagnostic::File;

    #[test]
    fn a_body_loses_its_code_and_keeps_its_directives() {
        let file = File::new("a.glsl", "struct S { int a; };\nint f() {\n#define A {\n{ b; } // 雨\n}\nint g() { c; }");
        let without = |word: &str| without_body_around(&file.place(file.text.find(word).unwrap()..0));
        assert_eq!(without("b;").unwrap(), file.text.replace("{ b; }", "      "));
        assert_eq!(without("a;"), None);
    }
}
