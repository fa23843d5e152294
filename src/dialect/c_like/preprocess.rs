//! This module is the preprocessor. It keeps comments, follows `#include`, and sets aside the directives of editors.

use std::collections::HashSet;
use std::path::PathBuf;
use std::rc::Rc;
use std::sync::Arc;

use super::glsl::editor_uniform;
use super::macros::{Macros, follows_defined};
use crate::diagnostic::{Diagnostic, File, Place};
use crate::dialect::calculate::{Arithmetic, calculate};
use crate::dialect::conditions::Conditions;
use crate::dialect::files::{SourceFiles, whole};
use crate::dialect::lex::{self, Kind, Token};

/// Each token costs up to a kilobyte on its way to WGSL.
const MAX_TOKENS: usize = 300_000;

/// Finds the file that an `#include` line names, given the number of includes that have led to that line.
pub type IncludeResolver = fn(&mut SourceFiles, &Place, usize) -> Result<Arc<File>, Diagnostic>;

/// Holds the preprocessed code of one pass.
#[derive(Clone, Default)]
pub struct PassCode {
    pub tokens: Vec<Token>,
    /// This has each directive such as `#iChannel0`, from its name on.
    pub settings: Vec<Vec<Token>>,
    pub macros: Macros,
    /// These files are not included again.
    included: HashSet<PathBuf>,
    /// Without this, an include is looked for beside its file and in each `--include-dir`.
    resolver: Option<IncludeResolver>,
    /// The macros in these tokens are still to be expanded, since a macro's arguments may have an `#if` among them.
    waiting: Vec<Token>,
}

impl PassCode {
    /// As in C, such code may include a file several times. GLSL's editors, and our stand-ins, have each file once.
    pub fn with_includes(resolver: IncludeResolver) -> Self {
        Self { resolver: Some(resolver), ..Self::default() }
    }

    /// Returns every name in the code, some of them several times.
    pub fn words(&self) -> impl Iterator<Item = Rc<str>> {
        let words = self.tokens.iter().flat_map(|token| {
            token.constant.iter().map(|constant| &constant.name).chain((token.kind == Kind::Word).then_some(token))
        });
        words.map(|word| word.text.clone())
    }

    pub fn define(&mut self, name: &str, value: &str, place: &Place) -> Result<(), Diagnostic> {
        let tokens = lex::tokens_at(&format!("{name} {value}"), place);
        self.macros.define(&tokens[0], &tokens[1..], None)
    }

    /// Adds code that we wrote, as if it stood at `place`.
    pub fn add_own(&mut self, text: &str, place: &Place) -> Result<(), Diagnostic> {
        self.waiting.extend(lex::tokens_at(text, place));
        self.flush()
    }

    pub fn prepend(&mut self, text: &str, place: &Place) {
        self.tokens.splice(..0, lex::tokens_at(text, place));
    }

    /// Preprocesses the user's `text`, which `depth` includes have led to.
    pub fn add(&mut self, text: &Place, files: &mut SourceFiles, depth: usize) -> Result<(), Diagnostic> {
        let mut tokens = lex::tokens(text).peekable();
        let mut conditions = Conditions::default();
        let mut starts_line = true;
        let outer_numbering = std::mem::take(&mut self.macros.numbering);
        while let Some(token) = tokens.next() {
            starts_line |= token.breaks > 0;
            if token.is("#") && starts_line {
                let line = std::iter::from_fn(|| tokens.next_if(|next| next.breaks == 0));
                let (mut comments, words): (Vec<_>, Vec<_>) = line.partition(|word| word.kind == Kind::Comment);
                let end = words.last().unwrap_or(&token).place.range.end;
                let line = text.file.place(token.place.range.start..end);
                if let [name, rest @ ..] = &words[..]
                    && !conditions.follow(&name.text, &line, || self.holds(name, rest, &line))?
                    && conditions.is_active()
                {
                    self.flush()?;
                    self.directive(&words, comments.pop(), &line, files, depth)?;
                }
                continue;
            }
            starts_line &= token.kind == Kind::Comment;
            self.check_length(&token)?;
            if conditions.is_active() {
                self.waiting.push(token);
            }
        }
        conditions.finish()?;
        self.flush()?;
        self.macros.numbering = outer_numbering;
        Ok(())
    }

    /// Returns whether the code has `void name(`.
    pub fn defines(&self, name: &str) -> bool {
        self.tokens.array_windows().any(|[kind, found, open]| kind.is("void") && found.is(name) && open.is("("))
    }

    fn flush(&mut self) -> Result<(), Diagnostic> {
        self.tokens.reserve(self.waiting.len());
        self.macros.expand_into(std::mem::take(&mut self.waiting), 0, &mut self.tokens)?;
        self.tokens.last().map_or(Ok(()), |last| self.check_length(last))
    }

    fn check_length(&self, last: &Token) -> Result<(), Diagnostic> {
        match self.tokens.len() + self.waiting.len() {
            ..=MAX_TOKENS => Ok(()),
            _ => Err(last.error(format!("a pass has more than the limit of {MAX_TOKENS} tokens"))),
        }
    }

    fn holds(&mut self, directive: &Token, rest: &[Token], line: &Place) -> Result<bool, Diagnostic> {
        if directive.text.ends_with("def") {
            return Ok(self.macros.has(&macro_name(directive, rest)?.text));
        }
        // A macro may give a `defined` too.
        let mut tokens = self.macros.expand(rest.to_vec(), 0)?;
        for at in 0..tokens.len() {
            if tokens[at].kind == Kind::Word && follows_defined(&tokens[..at]) {
                tokens[at].text = if self.macros.has(&tokens[at].text) { "1" } else { "0" }.into();
                tokens[at].kind = Kind::Number;
            }
        }
        tokens.retain(|token| !token.is("defined"));
        Ok(calculate(&tokens, Arithmetic::C, line)?.value() != 0.0)
    }

    fn directive(
        &mut self,
        words: &[Token],
        comment: Option<Token>,
        line: &Place,
        files: &mut SourceFiles,
        depth: usize,
    ) -> Result<(), Diagnostic> {
        let name = &words[0];
        let rest = &words[1..];
        match &*name.text {
            "define" => self.macros.define(macro_name(name, rest)?, &rest[1..], comment)?,
            "undef" => self.macros.forget(&macro_name(name, rest)?.text),
            "version" => {
                self.define("__VERSION__", rest.first().map_or("100", |version| &version.text), line)?;
                if rest.iter().any(|word| word.is("es") || word.is("100")) {
                    self.define("GL_ES", "1", line)?;
                }
            }
            "include" | "include_with_pragmas" => {
                let file = match self.resolver {
                    Some(resolve) => resolve(files, line, depth)?,
                    None => files.include(line, depth)?,
                };
                let text = whole(&file);
                let path = real_path(&text);
                if !self.included.contains(&path) {
                    self.included.extend((self.resolver.is_none() || is_stand_in(&text)).then_some(path));
                    self.add(&text, files, depth + 1)?;
                }
            }
            "pragma" if rest.first().is_some_and(|word| word.is("once")) => drop(self.included.insert(real_path(line))),
            "pragma" if rest.first().is_some_and(|word| word.is("glslify")) => {
                return Err(line.clone().error("glslify's modules are not loaded").note("run `glslify` on the file"));
            }
            "line" => self.renumber(rest, line)?,
            "pragma" | "extension" | "warning" | "iFirstPersonControls" => {}
            "error" => return Err(line.clone().error(line.text())),
            "iUniform" => {
                self.waiting.extend(editor_uniform::declaration(rest, line));
                self.flush()?;
            }
            "iVertex" => {
                return Err(line.clone().error(format!("`#{}` is not supported", name.text)));
            }
            other if other.starts_with("iChannel") || matches!(other, "iKeyboard" | "StrictCompatibility") => {
                self.settings.push(words.to_vec())
            }
            other => {
                let known = ["define", "undef", "include", "ifdef", "ifndef", "endif", "iUniform", "iChannel0"];
                return Err(name.error(format!("there is no directive `#{other}`")).suggest(other, known));
            }
        }
        Ok(())
    }

    /// `#line LINE FILE` sets `__LINE__` and `__FILE__`. Errors keep their true places, which an editor can open.
    fn renumber(&mut self, words: &[Token], line: &Place) -> Result<(), Diagnostic> {
        let number =
            |tokens: &[Token]| calculate(tokens, Arithmetic::C, line).map(|number| i64::from(number.value() as i32));
        let mut words = self.macros.expand(words.to_vec(), 0)?;
        words.pop_if(|last| last.kind == Kind::Text);
        if let [.., before, last] = &words[..]
            && last.kind == Kind::Number
            && (before.kind == Kind::Number || before.is(")"))
        {
            self.macros.numbering.file = number(&words.split_off(words.len() - 1))?;
        }
        // Before 3.30, desktop GLSL gives the number to the directive's own line, and not to the next.
        let version = self.macros.expand(lex::tokens_at("__VERSION__", line), 0)?;
        let numbers_next_line = self.macros.has("GL_ES") || number(&version)? >= 330;
        let numbered_line = line.file.line_at(line.range.end) + usize::from(numbers_next_line);
        self.macros.numbering.line_offset = number(&words)? - numbered_line as i64;
        Ok(())
    }
}

/// Returns whether the place is in an include that we wrote in place of an engine's, such as `<UnityCG.cginc>`.
pub fn is_stand_in(place: &Place) -> bool {
    place.file.path.as_os_str().as_encoded_bytes().starts_with(b"<")
}

fn real_path(place: &Place) -> PathBuf {
    let path = &place.file.path;
    (!is_stand_in(place)).then(|| path.canonicalize().ok()).flatten().unwrap_or_else(|| path.clone())
}

fn macro_name<'a>(directive: &Token, rest: &'a [Token]) -> Result<&'a Token, Diagnostic> {
    let name = rest.first().filter(|name| name.kind == Kind::Word);
    name.ok_or_else(|| directive.error(format!("`#{}` needs a name", directive.text)))
}
