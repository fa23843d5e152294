//! This module finds the errors behind the first one in WGSL, where naga stops.
//!
//! The statement or declaration that holds an error is blanked, and so is all that uses a name which it declares. The
//! rest keeps its offsets, and naga is asked again. Where it is unclear what an error has damaged, more is blanked or
//! the search ends, since a hidden error misleads less than a false one. Blanked code is still searched for names that
//! nothing declares, since one error can blank most of a function.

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
/// An item is joined to this many on each side at most, since minified code has all on one line.
const LONGEST_RUN: usize = 16;

/// Returns the errors that `first` hides. It runs naga `most` times at most.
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
        let piece = offset_of(source, error.place()).and_then(|offset| blanker.piece_at(offset));
        let Some(piece) = piece.filter(|&piece| !blanker.is_blank(piece)) else { break };
        if round > 0 && !blanker.may_have_caused(&error, piece) {
            errors.push(error.clone());
        }
        if round == most {
            break;
        }
        blanker.blank(piece, &error);
        let mut rest = source.clone();
        rest.text = blanker.text();
        let Ok(Some(next)) = catch_panic(|| effect::code_error(&rest)) else { break };
        error = next;
    }
    let reported: HashSet<&str> = errors.iter().chain([first]).map(|error| error.place().text()).collect();
    let unseen = blanker.unresolved_names().into_iter().filter(|&name| !reported.contains(tree.text_of(name)));
    let undeclared: Vec<Diagnostic> =
        unseen.filter_map(|name| effect::undeclared(source, &tree, name.range())).take(most).collect();
    [errors, undeclared].concat()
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

/// Returns where the source's text has the token that `place` starts in.
fn offset_of(source: &Source, place: &Place) -> Option<usize> {
    let is_at_place = |range: &Range<usize>| {
        let written = source.place(range.clone()).written();
        written.range.contains(&place.range.start) && written.file.path == place.file.path && !place.range.is_empty()
    };
    Tokens::new(&source.text).map(|token| token.range).find(is_at_place).map(|range| range.start)
}

/// A piece of the text that can be blanked as a whole. It has several items where the tree may have cut one in parts.
#[derive(Clone, Copy)]
enum Piece<'t> {
    Declarations(&'t [Declaration]),
    /// This is all that stands between the braces of a function.
    Body(Span),
    /// The names that they declare can be used up to `scope_end`.
    Statements {
        statements: &'t [Statement],
        scope_end: usize,
    },
}

impl Piece<'_> {
    fn span(self) -> Span {
        let (first, last) = match self {
            Self::Body(inside) => return inside,
            Self::Declarations(all) => (all[0].span, all[all.len() - 1].span),
            Self::Statements { statements: all, .. } => (all[0].span, all[all.len() - 1].span),
        };
        Span::new(first.start()..last.end())
    }

    /// Tells whether the tree has given up on a part of it.
    fn is_unreadable(self) -> bool {
        match self {
            Self::Body(_) => true,
            Self::Declarations(all) => all.iter().any(|one| matches!(one.kind, DeclarationKind::Other)),
            Self::Statements { statements, .. } => {
                statements.iter().any(|one| matches!(one.kind, StatementKind::Unknown))
            }
        }
    }
}

struct Blanker<'t> {
    tree: &'t Tree<'t>,
    names: Names<'t>,
    /// Each name has its uses here, in the order of the text.
    uses: HashMap<&'t str, Vec<Span>>,
    /// Each blank span has the code that stands in for it, which may be none.
    blanked: HashMap<Span, &'static str>,
    /// These words stand in pieces that have an error, so the user may have meant to declare any of them.
    damaged_words: HashSet<&'t str>,
}

impl<'t> Blanker<'t> {
    fn new(tree: &'t Tree<'t>) -> Self {
        let mut uses: HashMap<&str, Vec<Span>> = HashMap::new();
        for name in tree.references() {
            uses.entry(tree.text_of(name)).or_default().push(name);
        }
        Self { tree, names: Names::new(tree), uses, blanked: HashMap::new(), damaged_words: HashSet::new() }
    }

    fn text(&self) -> String {
        let change = |(span, &stand_in): (&Span, &&str)| {
            Change::new(span.range(), stand_in.to_owned() + &" ".repeat(span.range().len() - stand_in.len()))
        };
        Spliced::new(self.tree.text, self.blanked.iter().map(change).collect()).text
    }

    /// Returns the smallest piece around `offset`. A directive is none, since all the code may depend on it.
    fn piece_at(&self, offset: usize) -> Option<Piece<'t>> {
        let tree = self.tree;
        let declarations = run_around(tree.text, &tree.declarations, |declaration| declaration.span, offset)?;
        if declarations.iter().any(|declaration| matches!(declaration.kind, DeclarationKind::Directive(_))) {
            return None;
        }
        let mut bodies = declarations.iter().filter_map(|declaration| match &declaration.kind {
            DeclarationKind::Function(function) => Some(&function.body),
            _ => None,
        });
        let Some(body) = bodies.find(|body| body.span.start() < offset && offset < body.span.end()) else {
            return Some(Piece::Declarations(declarations));
        };
        let is_whole = |piece: &Piece| is_balanced(tree.text_of(piece.span()), '(', ')');
        let inside = Span::new(body.span.start() + 1..tree.text.floor_char_boundary(body.span.end() - 1));
        Some(statements_at(tree.text, body, offset).filter(is_whole).unwrap_or(Piece::Body(inside)))
    }

    /// Returns the first use of each name that the blanked code has, and that the text cannot be meant to declare.
    fn unresolved_names(&self) -> Vec<Span> {
        // Attributes and declarations outside functions have words of their own, such as `position`.
        let is_in_statement = |name: Span| {
            matches!(self.piece_at(name.start()), Some(Piece::Statements { .. }))
                && self.tree.attributes.iter().all(|attribute| !attribute.span.contains(name))
        };
        let is_unresolved = |name: &&Span| {
            self.names.find(**name).is_none()
                && self.blanked.keys().any(|span| span.contains(**name))
                && is_in_statement(**name)
        };
        let undamaged = self.uses.iter().filter(|(word, _)| !self.damaged_words.contains(*word));
        let mut names: Vec<Span> = undamaged.filter_map(|(_, uses)| uses.iter().find(is_unresolved).copied()).collect();
        names.sort_by_key(|name| name.start());
        names
    }

    fn is_blank(&self, piece: Piece) -> bool {
        self.blanked.keys().any(|span| span.contains(piece.span()))
    }

    /// Tells whether the error may be one that only the blanking has made.
    fn may_have_caused(&self, error: &Diagnostic, piece: Piece) -> bool {
        let word = error.place().text();
        // A function that has lost a statement may lack its `return`, which is reported at its name.
        let has_lost_statement = |function: &Declaration| {
            self.tree.text_of(function.name) == word && self.blanked.keys().any(|&span| function.span.contains(span))
        };
        effect::is_unknown_name(error) && self.damaged_words.contains(word)
            || matches!(piece, Piece::Declarations(declarations) if declarations.iter().any(has_lost_statement))
    }

    /// Blanks the piece that has `error`, and all that depends on it.
    fn blank(&mut self, damaged: Piece<'t>, error: &Diagnostic) {
        let mut waiting = vec![damaged];
        if effect::is_unknown_name(error) {
            // One error is enough for a name that is missing everywhere.
            waiting.extend(self.global_uses(error.place().text()).filter_map(|name| self.piece_at(name.start())));
        } else {
            self.damaged_words.extend(token::words(self.tree.text_of(damaged.span())));
        }
        while let Some(piece) = waiting.pop() {
            if self.blanked.contains_key(&piece.span()) {
                continue;
            }
            if piece.is_unreadable() {
                self.damaged_words.extend(token::words(self.tree.text_of(piece.span())));
            }
            let has_return = token::words(self.tree.text_of(piece.span())).any(|word| word == "return");
            let is_in_function = !matches!(piece, Piece::Declarations(_));
            self.blanked.insert(piece.span(), if has_return && is_in_function { NO_RETURN } else { "" });
            waiting.extend(self.uses_of(piece).into_iter().filter_map(|name| self.piece_at(name.start())));
        }
    }

    /// Returns the uses of the names that a piece declares.
    fn uses_of(&self, piece: Piece<'t>) -> Vec<Span> {
        match piece {
            Piece::Body(_) => Vec::new(),
            Piece::Declarations(declarations) => declarations
                .iter()
                .flat_map(|declaration| self.global_uses(self.tree.text_of(declaration.name)))
                .collect(),
            Piece::Statements { statements, scope_end } => {
                let declared = statements.iter().flat_map(|statement| self.declared_by(statement));
                declared.flat_map(|name| self.uses_in(name, piece.span().end()..scope_end)).collect()
            }
        }
    }

    /// Something unreadable, such as `float x = 1;`, may be meant to declare any name before its `=`.
    fn declared_by(&self, statement: &Statement) -> Vec<&'t str> {
        match &statement.kind {
            StatementKind::Declaration(variable) => vec![self.tree.text_of(variable.name)],
            StatementKind::Unknown => {
                self.tree.text_of(statement.span).split('=').take(1).flat_map(token::words).collect()
            }
            _ => Vec::new(),
        }
    }

    fn uses_in(&self, name: &str, scope: Range<usize>) -> impl Iterator<Item = Span> + use<'_, 't> {
        let uses = self.uses.get(name).map_or(&[][..], Vec::as_slice);
        let from = uses.partition_point(|name| name.start() < scope.start);
        uses[from..].iter().copied().take_while(move |name| name.start() < scope.end)
    }

    /// Returns the uses of `name` that do not stand for a local variable.
    fn global_uses(&self, name: &str) -> impl Iterator<Item = Span> + use<'_, 't> {
        let uses = self.uses_in(name, 0..self.tree.text.len());
        uses.filter(|&name| self.names.is_global(name) || self.names.find(name).is_none())
    }
}

/// Returns the innermost statements around `offset`.
fn statements_at<'t>(text: &str, block: &'t Block, offset: usize) -> Option<Piece<'t>> {
    let statements = run_around(text, &block.statements, |statement| statement.span, offset)?;
    let mut inner_blocks = statements.iter().flat_map(|statement| &statement.blocks);
    let inner = inner_blocks.find_map(|inner| statements_at(text, inner, offset));
    inner.or(Some(Piece::Statements { statements, scope_end: block.span.end() }))
}

/// Returns the item around `offset`, with each neighbour that the user may have meant as a part of it. That is one on the
/// same line, or one with no `;` or `}` between. The `items` are in the order of the text.
fn run_around<'t, T>(text: &str, items: &'t [T], span_of: impl Fn(&T) -> Span, offset: usize) -> Option<&'t [T]> {
    let index = items.partition_point(|item| span_of(item).end() <= offset);
    items.get(index).filter(|item| span_of(item).start() <= offset)?;
    let are_joined = |pair: &&[T]| {
        let end = span_of(&pair[0]).end();
        let start = span_of(&pair[1]).start();
        !text[..end].ends_with([';', '}'])
            || !text[end..start].contains(['\n', '\r'])
            || token::leading_word(&text[start..]) == "else"
    };
    let before = items[..=index].windows(2).rev().take(LONGEST_RUN).take_while(are_joined).count();
    let after = items[index..].windows(2).take(LONGEST_RUN).take_while(are_joined).count();
    Some(&items[index - before..=index + after])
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
    fn each_misspelt_name_of_a_function_shows() {
        let text = "@fragment fn f(@builtin(position) light: vec4f) -> @location(0) vec3f {
            let a = vec3f(parms.x) + ligth.xyz;
            let b = sin(a) * array<f32, 2>(1, 2)[0] * colr * colr;
            _ = b;
            return b;
        }";
        let found = errors(text);
        assert_eq!(found.iter().map(|error| error.place().text()).collect::<Vec<_>>(), ["parms", "ligth", "colr"]);
        assert_eq!(found[1].fixes[0].title, "Write `light`");
    }

    #[test]
    fn a_missing_brace_is_the_only_error() {
        assert_marked_lines("fn a() { // !\n    let x = 1;\nconst b = 2;\nfn c() { _ = b; }");
    }

    #[test]
    fn a_wrong_sign_or_an_unfinished_line_in_an_example_is_one_error() {
        let mut random = fastrand::Rng::with_seed(15);
        for (name, text) in embedded::examples() {
            let is_sign = |token: &token::Token| matches!(token.kind, Kind::Symbol(sign) if ";,){}=*+".contains(sign));
            let signs: Vec<_> = Tokens::new(text).filter(is_sign).map(|token| token.range).collect();
            for sign in random.choose_multiple(signs, 30) {
                let rest_of_line = sign.end..sign.end + token::line_length(&text[sign.end..]);
                let mut broken = text.to_owned();
                match random.usize(..3) {
                    0 => broken.replace_range(sign, " "),
                    1 => broken.insert_str(sign.start, [" ; ", " ( ", " = ", " let "][random.usize(..4)]),
                    _ => broken.replace_range(rest_of_line, ""),
                }
                // A member or an argument that is cut off is rightly missed where it is used.
                let is_of_syntax = |error: &Diagnostic| error.message.starts_with("expected");
                let found: Vec<String> =
                    errors(&broken).iter().filter(|error| is_of_syntax(error)).map(ToString::to_string).collect();
                assert!(found.len() <= 1, "{name}: {found:#?}");
            }
        }
    }
}
