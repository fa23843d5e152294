//! This module reads one file of a Bevy shader: it follows the directives, and finds the names and paths that the code
//! uses.

use std::collections::HashSet;
use std::iter::Peekable;
use std::rc::Rc;
use std::sync::Arc;

use super::import::{self, Import, Path};
use crate::diagnostic::{Diagnostic, File, Place};
use crate::dialect::conditions::Conditions;
use crate::dialect::files::whole;
use crate::dialect::lex::{self, Kind, Token};
use crate::dialect::output::WgslOutput;
use crate::syntax::Tree;

const DEFINED: [&str; 4] = ["VERTEX_POSITIONS", "VERTEX_NORMALS", "VERTEX_UVS", "VERTEX_UVS_A"];

pub struct BevyModule {
    /// This is the file's text without its directives.
    pub code: Arc<File>,
    pub imports: Vec<Import>,
    /// This is what its `#define_import_path` says, if it has one.
    pub own_path: Path,
    pub declared: HashSet<Rc<str>>,
    pub uses: Vec<NameUse>,
}

/// Holds a name or a path in the code, which may stand for an item of some module.
pub struct NameUse {
    pub path: Path,
    pub place: Place,
}

impl BevyModule {
    pub fn read(file: &Arc<File>) -> Result<Self, Diagnostic> {
        let mut output = WgslOutput::default();
        let mut conditions = Conditions::default();
        let mut imports = Vec::new();
        let mut own_path = Path::new();
        let mut tokens = lex::tokens(&whole(file)).peekable();
        let mut copied = 0;
        while let Some(token) = tokens.next() {
            let range = token.place.range.clone();
            let was_active = conditions.is_active();
            let is_mouse = token.is("mouse_pos") && tokens.peek().is_some_and(|next| next.is(":"));
            if is_mouse && was_active {
                output.copy(file.place(copied..range.start));
                output.write("mouse_pos /* @bind(centered_mouse) */", &token.place);
                copied = range.end;
            }
            if !token.is("#") {
                continue;
            }
            if was_active {
                output.copy(file.place(copied..range.start));
            }
            let mut words = directive_words(&mut tokens);
            copied = words.last().map_or(range.end, |last| last.place.range.end);
            let line = file.place(range.start..copied);
            words.retain(|word| word.kind != Kind::Comment);
            // `#else ifdef` is one directive.
            let name = match &words[..] {
                [first, _, ..] if first.is("else") => "elif",
                words => words.first().map_or("", |first| &first.text),
            };
            let holds = || Ok(words.last().is_some_and(|last| DEFINED.contains(&&*last.text)));
            match name {
                _ if conditions.follow(name, &line, holds)? || !was_active => {}
                "{" if words.get(1).is_some_and(|value| value.is("MATERIAL_BIND_GROUP")) => output.write("3", &line),
                "import" => imports.extend(import::parse(&words[1..], &line)?),
                "define_import_path" => own_path = import::leading_path(&words[1..]).0,
                _ => return Err(line.clone().error(format!("`{}` is not supported", line.text().trim()))),
            }
        }
        conditions.finish()?;
        output.copy(file.place(copied..file.text.len()));
        Ok(Self { imports, own_path, ..Self::of_code(output.finish(&file.path)) })
    }

    /// `code` has no directives.
    pub fn of_code(code: Arc<File>) -> Self {
        let tree = Tree::parse(&code.text);
        let declared = tree.declarations.iter().map(|declaration| tree.text_of(declaration.name).into()).collect();
        Self { uses: uses(&code), code, imports: Vec::new(), own_path: Path::new(), declared }
    }
}

/// Takes what follows a `#`: a value such as `{NAME}`, or else the rest of the line and of any braces that it opens.
fn directive_words(tokens: &mut Peekable<impl Iterator<Item = Token>>) -> Vec<Token> {
    let is_value = tokens.peek().is_some_and(|next| next.is("{"));
    let mut open_braces = 0;
    let mut words = Vec::new();
    loop {
        let takes_line = !is_value || words.is_empty();
        let Some(word) = tokens.next_if(|next| open_braces > 0 || takes_line && next.breaks == 0) else { return words };
        open_braces += i32::from(word.is("{")) - i32::from(word.is("}"));
        words.push(word);
    }
}

/// Leaves out the names of members, attributes and built-in values, which no module can declare. This reads tokens and
/// not the syntax tree, since paths such as `a::b` are not WGSL.
fn uses(code: &Arc<File>) -> Vec<NameUse> {
    let tokens: Vec<Token> = lex::tokens(&whole(code)).filter(|token| token.kind != Kind::Comment).collect();
    let mut found = Vec::new();
    let mut is_in_struct = false;
    let mut at = 0;
    while let Some(token) = tokens.get(at) {
        is_in_struct = token.is("struct") || is_in_struct && !token.is("}");
        let (path, length) = import::leading_path(&tokens[at..]);
        let end = at + length.max(1);
        let is_free = match &tokens[..at] {
            [.., last] if last.is(".") || last.is("@") => false,
            [.., attribute, last] if last.is("(") && (attribute.is("builtin") || attribute.is("interpolate")) => false,
            _ => !(is_in_struct && tokens.get(end).is_some_and(|next| next.is(":"))),
        };
        if is_free && !path.is_empty() {
            found.push(NameUse { path, place: code.place(token.place.range.start..tokens[end - 1].place.range.end) });
        }
        at = end;
    }
    found
}
