//! This module parses what follows `#import`: paths, lists in braces, and `as`.

use std::rc::Rc;

use crate::diagnostic::{Diagnostic, Place};
use crate::dialect::lex::{Kind, Token};

/// Each name in a list repeats the path before the list.
pub const MAX_PATH_LENGTH: usize = 16;

/// Holds the parts of `a::b::c`. A file's name has no quotes here.
pub type Path = Vec<Rc<str>>;

/// Gives a name to a module or to an item. Only the uses of that name tell which of the two it is.
pub struct Import {
    pub name: Rc<str>,
    pub path: Path,
    /// The last part of the path stands here.
    pub place: Place,
}

struct ImportParser<'a> {
    tokens: &'a [Token],
    line: &'a Place,
    imports: Vec<Import>,
}

pub fn parse(tokens: &[Token], line: &Place) -> Result<Vec<Import>, Diagnostic> {
    let mut parser = ImportParser { tokens, line, imports: Vec::new() };
    parser.list(&[])?;
    parser.take(";");
    match parser.tokens.first() {
        Some(_) => Err(parser.expected("`::`, `as` or `,`")),
        None if parser.imports.is_empty() => Err(line.clone().error("`#import` needs the path of a module")),
        None => Ok(parser.imports),
    }
}

/// Returns the parts of the path that `tokens` start with, and how many tokens it takes.
pub fn leading_path(tokens: &[Token]) -> (Path, usize) {
    let mut path = Path::new();
    let mut length = 0;
    let mut rest = tokens;
    while let Some((part, after)) = rest.split_first().filter(|(part, _)| matches!(part.kind, Kind::Word | Kind::Text))
    {
        path.push(part.unquoted().unwrap_or(&part.text).into());
        length = tokens.len() - after.len();
        match after {
            [first, second, next @ ..] if first.is(":") && second.is(":") => rest = next,
            _ => break,
        }
    }
    (path, length)
}

impl ImportParser<'_> {
    fn take(&mut self, text: &str) -> bool {
        self.tokens.first().is_some_and(|token| token.is(text)) && self.tokens.split_off_first().is_some()
    }

    fn expected(&self, what: &str) -> Diagnostic {
        match self.tokens.first() {
            Some(found) => found.error(format!("expected {what}, found `{}`", found.text)),
            None => self.line.clone().error(format!("expected {what} at the end of this `#import`")),
        }
    }

    fn list(&mut self, prefix: &[Rc<str>]) -> Result<(), Diagnostic> {
        while self.tokens.first().is_some_and(|next| !next.is("}") && !next.is(";")) {
            self.entry(prefix)?;
            if !self.take(",") {
                break;
            }
        }
        Ok(())
    }

    fn entry(&mut self, prefix: &[Rc<str>]) -> Result<(), Diagnostic> {
        let (own, length) = leading_path(self.tokens);
        let Some(mut name) = own.last().cloned() else { return Err(self.expected("a name")) };
        let path = [prefix, &own].concat();
        let place = self.tokens[length - 1].place.clone();
        self.tokens = &self.tokens[length..];
        if path.len() > MAX_PATH_LENGTH {
            return Err(place.error(format!("a path has more than the limit of {MAX_PATH_LENGTH} parts")));
        }
        if self.take(":") {
            if !(self.take(":") && self.take("{")) {
                return Err(self.expected("`::` and then a name or `{`"));
            }
            self.list(&path)?;
            return if self.take("}") { Ok(()) } else { Err(self.expected("`,` or `}`")) };
        }
        if self.take("as") {
            let alias = self.tokens.first().filter(|alias| alias.kind == Kind::Word);
            name = alias.ok_or_else(|| self.expected("a name"))?.text.clone();
            self.tokens = &self.tokens[1..];
        } else if self.tokens.first().is_some_and(|next| next.kind == Kind::Word) {
            // Bevy 0.11 lists the items after a space: `#import a::b c, d`.
            return self.list(&path);
        }
        self.imports.push(Import { name, path, place });
        Ok(())
    }
}
