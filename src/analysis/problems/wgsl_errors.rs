//! This module finds the errors behind the first one in WGSL, where naga stops.
//!
//! The statement or declaration that holds an error is blanked, and so is all that uses a name which it declares. The
//! rest keeps its offsets, and naga is asked again. Where it is unclear what an error has damaged, more is blanked or
//! the search ends, since a hidden error misleads less than a false one.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use crate::diagnostic::{Diagnostic, Place};
use crate::effect;
use crate::source::Source;
use crate::stack::catch_panic;
use crate::syntax::splice::{Change, Spliced};
use crate::syntax::token::{self, Kind, Tokens};
use crate::syntax::{Block, Declaration, DeclarationKind, Names, Span, Statement, StatementKind, Tree};

/// This takes the place of a `return`, so that its function still cannot end without a value. Both have six bytes.
const NO_RETURN: &str = "loop{}";

/// Returns the errors that `first` hides, and runs naga once for each.
pub fn after(source: &Source, first: &Diagnostic, most: usize) -> Vec<Diagnostic> {
    let Ok(tree) = Tree::parse_within_limits(&source.text) else { return Vec::new() };
    // With a brace missing or left over, nobody can tell where a function ends.
    if !is_balanced(tree.text, '{', '}') {
        return Vec::new();
    }
    let mut blanker = Blanker::new(&tree);
    let mut errors = Vec::new();
    let mut error = first.clone();
    for round in 0..=most {
        let Some(piece) = culprit(source, error.place()).and_then(|offset| blanker.piece_at(offset)) else { break };
        let is_follow_on = blanker.may_have_caused(&error, piece);
        if !blanker.blank(piece) {
            break;
        }
        if effect::is_unknown_name(&error) {
            blanker.blank_global_uses(error.place().text());
        }
        if round > 0 && !is_follow_on {
            errors.push(error);
        }
        if round == most {
            break;
        }
        let mut rest = source.clone();
        rest.text = blanker.text();
        let Ok(Some(next)) = catch_panic(|| effect::code_error(&rest)) else { break };
        error = next;
    }
    errors
}

fn is_balanced(text: &str, open: char, close: char) -> bool {
    let mut depth = 0_isize;
    for token in Tokens::new(text) {
        depth += isize::from(token.kind == Kind::Symbol(open)) - isize::from(token.kind == Kind::Symbol(close));
        if depth < 0 {
            return false;
        }
    }
    depth == 0
}

/// Returns an offset, in the source's text, of the code that has caused an error at `place`. A statement that lacks its
/// end is noticed only at the token after it.
fn culprit(source: &Source, place: &Place) -> Option<usize> {
    let is_at_place = |range: Range<usize>| {
        let written = source.place(range).written();
        written.range.contains(&place.range.start) && written.file.path == place.file.path && !place.range.is_empty()
    };
    let mut unfinished = None;
    for token in Tokens::new(&source.text).filter(|token| token.kind != Kind::Comment) {
        if is_at_place(token.range.clone()) {
            return unfinished.or(Some(token.range.start));
        }
        unfinished = (!matches!(token.kind, Kind::Symbol(';' | '{' | '}'))).then_some(token.range.start);
    }
    None
}

/// A piece of the text that can be blanked as a whole.
#[derive(Clone, Copy)]
enum Piece<'t> {
    Declaration(&'t Declaration),
    /// This is all that stands between the braces of a function.
    Body(Span),
    Statement {
        block: &'t Block,
        index: usize,
    },
}

impl Piece<'_> {
    fn span(self) -> Span {
        match self {
            Self::Declaration(declaration) => declaration.span,
            Self::Body(inside) => inside,
            Self::Statement { block, index } => block.statements[index].span,
        }
    }
}

struct Blanker<'t> {
    tree: &'t Tree<'t>,
    names: Names<'t>,
    /// Each name has its uses here, in the order of the text.
    uses: HashMap<&'t str, Vec<Span>>,
    blanked: HashSet<Span>,
}

impl<'t> Blanker<'t> {
    fn new(tree: &'t Tree<'t>) -> Self {
        let mut uses: HashMap<&str, Vec<Span>> = HashMap::new();
        for name in tree.references() {
            uses.entry(tree.text_of(name)).or_default().push(name);
        }
        Self { tree, names: Names::new(tree), uses, blanked: HashSet::new() }
    }

    fn text(&self) -> String {
        let blank = |&span: &Span| {
            let may_return = token::words(self.tree.text_of(span)).any(|word| word == "return");
            let is_in_function = !matches!(self.piece_at(span.start()), Some(Piece::Declaration(_)));
            let stand_in = if may_return && is_in_function { NO_RETURN } else { "" };
            Change::new(span.range(), stand_in.to_owned() + &" ".repeat(span.range().len() - stand_in.len()))
        };
        Spliced::new(self.tree.text, self.blanked.iter().map(blank).collect()).text
    }

    /// Returns the smallest piece around `offset`. A directive is none, since all the code may depend on it.
    fn piece_at(&self, offset: usize) -> Option<Piece<'t>> {
        let declarations = &self.tree.declarations;
        let declaration = &declarations[index_around(declarations, |declaration| declaration.span, offset)?];
        let body = match &declaration.kind {
            DeclarationKind::Directive(_) => return None,
            DeclarationKind::Function(function) if offset > function.body.brace?.start() => &function.body,
            _ => return Some(Piece::Declaration(declaration)),
        };
        // Where parentheses do not match, the tree may have cut one statement into several.
        let is_whole = |piece: &Piece| is_balanced(self.tree.text_of(piece.span()), '(', ')');
        let inside = Span::new(body.span.start() + 1..(body.span.end() - 1).max(body.span.start() + 1));
        Some(statement_at(body, offset).filter(is_whole).unwrap_or(Piece::Body(inside)))
    }

    /// An error at the name of a function that has lost a statement may be that it lacks a `return`.
    fn may_have_caused(&self, error: &Diagnostic, piece: Piece) -> bool {
        let Piece::Declaration(declaration) = piece else { return false };
        error.place().text() == self.tree.text_of(declaration.name)
            && self.blanked.iter().any(|&span| declaration.span.contains(span))
    }

    /// Blanks the piece and all that depends on it. Returns false if it was blank already.
    fn blank(&mut self, piece: Piece<'t>) -> bool {
        let is_new = !self.blanked.iter().any(|span| span.contains(piece.span()));
        self.blank_all(vec![piece]);
        is_new
    }

    /// One error is enough for a name that is missing everywhere.
    fn blank_global_uses(&mut self, name: &str) {
        self.blank_all(self.pieces_at(self.global_uses(name)));
    }

    fn blank_all(&mut self, mut waiting: Vec<Piece<'t>>) {
        while let Some(piece) = waiting.pop() {
            if self.blanked.insert(piece.span()) {
                waiting.extend(self.dependents(piece));
            }
        }
    }

    fn dependents(&self, piece: Piece<'t>) -> Vec<Piece<'t>> {
        match piece {
            Piece::Body(_) => Vec::new(),
            Piece::Declaration(declaration) => {
                let declared = match declaration.kind {
                    DeclarationKind::Other => self.leading_words(declaration.span),
                    _ => vec![self.tree.text_of(declaration.name)],
                };
                self.pieces_at(declared.into_iter().flat_map(|name| self.global_uses(name)))
            }
            Piece::Statement { block, index } => {
                let statement = &block.statements[index];
                let scope = statement.span.end()..block.span.end();
                let declared = self.declared_by(statement);
                let mut dependents = self.pieces_at(declared.into_iter().flat_map(|name| self.uses_in(name, &scope)));
                // A statement that lacks its end has swallowed the `if` after it.
                let next = block.statements.get(index + 1).map_or("", |next| self.tree.text_of(next.span));
                if token::leading_word(next) == "else" {
                    dependents.push(Piece::Statement { block, index: index + 1 });
                }
                dependents
            }
        }
    }

    fn declared_by(&self, statement: &Statement) -> Vec<&'t str> {
        match &statement.kind {
            StatementKind::Declaration(variable) if !variable.name.range().is_empty() => {
                vec![self.tree.text_of(variable.name)]
            }
            StatementKind::Declaration(_) | StatementKind::Unknown => self.leading_words(statement.span),
            _ => Vec::new(),
        }
    }

    /// Returns the names that something unreadable, such as `float x = 1;`, may be meant to declare.
    fn leading_words(&self, span: Span) -> Vec<&'t str> {
        let tokens = Tokens::new(self.tree.text_of(span));
        let head = tokens.take_while(|token| !matches!(token.kind, Kind::Symbol('=' | ':' | '{')));
        head.filter(|token| token.kind == Kind::Word).map(|token| &self.tree.text_of(span)[token.range]).collect()
    }

    fn uses_in(&self, name: &str, scope: &Range<usize>) -> Vec<Span> {
        let uses = self.uses.get(name).map_or(&[][..], Vec::as_slice);
        let from = uses.partition_point(|name| name.start() < scope.start);
        uses[from..].iter().copied().take_while(|name| name.start() < scope.end).collect()
    }

    /// Returns the uses of `name` that do not stand for a local variable.
    fn global_uses(&self, name: &str) -> Vec<Span> {
        let mut uses = self.uses_in(name, &(0..self.tree.text.len()));
        uses.retain(|&name| self.names.is_global(name) || self.names.find(name).is_none());
        uses
    }

    fn pieces_at(&self, uses: impl IntoIterator<Item = Span>) -> Vec<Piece<'t>> {
        uses.into_iter().filter_map(|name| self.piece_at(name.start())).collect()
    }
}

/// Returns the innermost statement around `offset`.
fn statement_at(block: &Block, offset: usize) -> Option<Piece<'_>> {
    let index = index_around(&block.statements, |statement| statement.span, offset)?;
    let mut inner_blocks = block.statements[index].blocks.iter();
    inner_blocks.find_map(|inner| statement_at(inner, offset)).or(Some(Piece::Statement { block, index }))
}

/// The `items` are in the order of the text.
fn index_around<T>(items: &[T], span_of: impl Fn(&T) -> Span, offset: usize) -> Option<usize> {
    let index = items.partition_point(|item| span_of(item).end() <= offset);
    items.get(index).filter(|item| span_of(item).start() <= offset).map(|_| index)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::diagnostic::File;
    use crate::source::embedded;
    use crate::stack::with_deep_stack;

    fn errors(text: &str) -> Vec<Diagnostic> {
        let source = Source::join(File::new("a.wgsl", text));
        let all = || {
            let first = effect::code_error(&source)?;
            Some([vec![first.clone()], after(&source, &first, 9)].concat())
        };
        with_deep_stack(all).unwrap().unwrap_or_default()
    }

    /// Each line that should have an error ends in `// !`.
    #[track_caller]
    fn assert_marked_lines(text: &str) {
        let found = errors(text);
        let mut lines: Vec<usize> = found.iter().map(|error| error.place().line()).collect();
        lines.sort();
        let marked: Vec<usize> =
            (1..).zip(text.lines()).filter(|(_, line)| line.ends_with("// !")).map(|(n, _)| n).collect();
        assert_eq!(lines, marked, "{:#?}", found.iter().map(ToString::to_string).collect::<Vec<_>>());
    }

    #[test]
    fn errors_of_syntax_names_and_types_come_together() {
        assert_marked_lines(
            "fn a(x: f32) -> f32 {
                let b = x + ; // !
                let c = missing; // !
                if x + 1.0 { return 1.0; } // !
                return b * c;
            }
            struct S { a: f32; } // !
            fn d(s: S) -> f32 { return s.a; }
            fn e() -> f32 {
                return vec2f(a(1.0)); // !
            }",
        );
    }

    #[test]
    fn a_name_that_a_broken_line_declares_causes_no_error() {
        assert_marked_lines(
            "const x = true;
            fnn helper(a: f32) -> f32 { return a; } // !
            fn a() -> f32 {
                float x = 1.0; // !
                let y = x * helper(2.0);
                retur y; // !
            }
            fn b() {
                for (int i = 0; i < 3; i++) { _ = i; } // !
            }
            fn c() -> f32 {
                var v = 1.0;
                v = 2.0
                if v > 1.0 { v = 3.0; } else { v = 4.0; } // !
                return v + iTime; // !
            }
            fn d() -> f32 { return iTime; }",
        );
    }

    #[test]
    fn a_missing_brace_is_the_only_error() {
        assert_marked_lines("fn a() { // !\n    let x = 1;\nconst b = 2;\nfn c() { _ = b; }");
    }

    #[test]
    fn a_missing_sign_in_an_example_is_one_error() {
        let mut random = fastrand::Rng::with_seed(15);
        for (name, text) in embedded::examples() {
            let is_sign = |token: &token::Token| matches!(token.kind, Kind::Symbol(sign) if ";,(){}=:".contains(sign));
            let signs: Vec<_> = Tokens::new(text).filter(is_sign).collect();
            for sign in random.choose_multiple(signs, 12) {
                let mut broken = text.to_owned();
                broken.replace_range(sign.range, " ");
                let found: Vec<String> = errors(&broken).iter().map(ToString::to_string).collect();
                assert!(found.len() <= 1, "{name}: {found:#?}");
            }
        }
    }
}
