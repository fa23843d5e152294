//! This module reads a program's `#pragma` lines, which Unity does before it preprocesses anything.

use crate::diagnostic::Place;
use crate::dialect::lex::{self, Kind, Token};
use crate::syntax::token::line_length;

/// A program needs a few dozen, and those past this many are left out.
const MAX_PRAGMAS: usize = 1024;

#[derive(Clone, Default)]
pub struct Pragmas {
    /// Each has the words after `#pragma`, of which there is one at least.
    lines: Vec<Vec<Token>>,
}

impl Pragmas {
    pub fn of(code: &[Place]) -> Self {
        Self { lines: code.iter().flat_map(lines_in).take(MAX_PRAGMAS).collect() }
    }

    /// Returns the last line that starts with `name`, with that word.
    pub fn line(&self, name: &str) -> Option<&[Token]> {
        self.lines.iter().rfind(|line| line[0].is(name)).map(Vec::as_slice)
    }

    /// Returns the word after `name`, such as the function of `#pragma vertex`.
    pub fn argument(&self, name: &str) -> Option<&Token> {
        self.line(name)?.get(1)
    }

    /// Returns the keywords of each `multi_compile` and `shader_feature`. `None` stands for a variant with none of them.
    pub fn keyword_sets(&self) -> impl Iterator<Item = Vec<Option<&Token>>> {
        self.lines.iter().filter_map(|line| {
            let name =
                line[0].text.trim_end_matches("_vertex").trim_end_matches("_fragment").trim_end_matches("_local");
            let words = line[1..].iter().filter(|word| word.kind == Kind::Word);
            let mut set: Vec<_> = words.map(|word| word.text.contains(|c| c != '_').then_some(word)).collect();
            if name == "shader_feature" && set.len() == 1 {
                set.insert(0, None);
            }
            (matches!(name, "multi_compile" | "shader_feature") && !set.is_empty()).then_some(set)
        })
    }
}

fn lines_in(code: &Place) -> impl Iterator<Item = Vec<Token>> {
    let text = code.text();
    // Nothing after the last `pragma` needs to be split into words.
    let searched = &text[..text.rfind("pragma").map_or(0, |at| at + "pragma".len())];
    let mut previous = "";
    let mut done = 0;
    lex::words(searched).filter_map(move |word| {
        let start = word.as_ptr().addr() - text.as_ptr().addr() + word.len();
        if std::mem::replace(&mut previous, word) != "#" || word != "pragma" || start < done {
            return None;
        }
        done = start + line_length(&text[start..]);
        let line = code.file.place(code.range.start + start..code.range.start + done);
        let words: Vec<_> = lex::tokens(&line).filter(|token| token.kind != Kind::Comment).collect();
        (!words.is_empty()).then_some(words)
    })
}
