//! This module handles compute.toys' directives, macros, strings and old syntax. Like the site, it works line by line.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::Arc;

use indexmap::IndexMap;

use super::directives::OWN_DIRECTIVES;
use crate::diagnostic::{Diagnostic, File, Place};
use crate::dialect::calculate::{Arithmetic, calculate};
use crate::dialect::conditions::Conditions;
use crate::dialect::files::{SourceFiles, included_name};
use crate::dialect::lex::{self, Kind, Number, Token};
use crate::dialect::output::WgslOutput;
use crate::files::disk;
use crate::syntax::token::{is_word, leading_word};

const STORAGE_BYTES: usize = 128 << 20;
const STRING_LENGTH: usize = 20;
const OLD_STORAGE: [(&str, &str); 2] = [("atomic_storage", "array<atomic<i32>>"), ("float_storage", "array<vec4f>")];

pub struct Dispatch {
    pub place: Place,
    pub groups: Option<[u32; 3]>,
    pub count: Option<u32>,
    pub once: bool,
}

pub struct ToyShader {
    pub body: Arc<File>,
    /// These are the `enable` lines, which must come first.
    pub extensions: Vec<Place>,
    /// These are the macros that stay names, each as a line of WGSL.
    pub constants: Vec<(String, Place)>,
    pub dispatches: IndexMap<String, Dispatch>,
    pub data: IndexMap<String, Vec<String>>,
}

/// Says what becomes of a macro that is one number. In code it stays a name, and gets a `const`.
#[derive(Clone, Copy, PartialEq)]
enum NumberMacros {
    KeepNames,
    Expand,
}

struct Macro {
    text: String,
    place: Place,
    /// This is set if a `const` can stand for the macro.
    is_constant: bool,
    /// This is set once that `const` has been written.
    is_declared: bool,
}

struct Preprocessor<'a, 'b> {
    files: &'a mut SourceFiles<'b>,
    output: WgslOutput,
    shader: ToyShader,
    macros: HashMap<String, Macro>,
    /// The engines declare these names, and we spell them out instead.
    built_in: HashMap<String, String>,
    /// This has every name in the code so far.
    words: HashSet<String>,
    conditions: Conditions,
    has_strings: bool,
    storages: usize,
    braces: isize,
    expanded: usize,
}

pub fn run(files: &mut SourceFiles) -> Result<ToyShader, Diagnostic> {
    let root = files.root.clone();
    let start = files.start();
    let [width, height] = files.options.size;
    let shader = ToyShader {
        body: root.clone(),
        extensions: Vec::new(),
        constants: Vec::new(),
        dispatches: IndexMap::new(),
        data: IndexMap::new(),
    };
    let mut preprocessor = Preprocessor {
        files,
        output: WgslOutput::default(),
        shader,
        macros: HashMap::new(),
        built_in: built_in(&root.text),
        words: HashSet::new(),
        conditions: Conditions::default(),
        has_strings: false,
        storages: 0,
        braces: 0,
        expanded: 0,
    };
    for (name, number) in [("SCREEN_WIDTH", width), ("SCREEN_HEIGHT", height), ("STRING_MAX_LEN", STRING_LENGTH as u32)]
    {
        preprocessor.define(name, number.to_string(), &start);
    }
    for (name, ty) in OLD_STORAGE.iter().filter(|(name, _)| root.text.contains(name) && !root.text.contains("#storage"))
    {
        preprocessor.storage(name, ty, &start);
    }
    preprocessor.file(&root, 0)?;
    preprocessor.conditions.finish()?;
    Ok(ToyShader { body: preprocessor.output.finish(&root.path), ..preprocessor.shader })
}

impl Preprocessor<'_, '_> {
    fn file(&mut self, file: &Arc<File>, depth: usize) -> Result<(), Diagnostic> {
        for range in (1..).map_while(|number| file.line_range(number)) {
            let line = file.place(range);
            let text = line.text().trim_start();
            if text.starts_with('#') {
                self.directive(&line, depth)?;
            } else if matches!(leading_word(text), "enable" | "requires" | "diagnostic") && self.braces == 0 {
                self.shader.extensions.push(line);
            } else if self.conditions.is_active() {
                self.code(&line)?;
            }
        }
        Ok(())
    }

    fn define(&mut self, name: &str, text: String, place: &Place) {
        let is_number = text.parse::<f32>().is_ok_and(f32::is_finite) && text.starts_with(|c: char| c.is_ascii_digit());
        let is_free = !self.words.contains(name) && !naga::keywords::wgsl::RESERVED_SET.contains(name);
        self.macros.insert(
            name.into(),
            Macro { text, place: place.clone(), is_constant: is_number && is_free, is_declared: false },
        );
    }

    /// Returns what replaces `word`, if anything.
    fn replacement(&mut self, word: &str, numbers: NumberMacros, line: &Place) -> Result<Option<String>, Diagnostic> {
        self.files.uses_size |= matches!(word, "SCREEN_WIDTH" | "SCREEN_HEIGHT");
        let Some(known) = self.macros.get_mut(word) else { return Ok(self.built_in.get(word).cloned()) };
        if numbers == NumberMacros::KeepNames && known.is_constant {
            if !std::mem::replace(&mut known.is_declared, true) {
                self.shader.constants.push((format!("const {word} = {};\n", known.text), known.place.clone()));
            }
            return Ok(None);
        }
        self.expanded += known.text.len();
        if self.expanded > disk::MAX_BYTES {
            return Err(line.clone().error("macros expand to more than the limit of 16 MiB"));
        }
        Ok(Some(known.text.clone()))
    }

    fn expand(&mut self, tokens: &[Token], numbers: NumberMacros, line: &Place) -> Result<String, Diagnostic> {
        let mut text = String::new();
        for token in tokens {
            text.extend((token.after_space && !text.is_empty()).then_some(' '));
            text += self.replacement(&token.text, numbers, line)?.as_deref().unwrap_or(&token.text);
        }
        Ok(text)
    }

    fn code(&mut self, line: &Place) -> Result<(), Diagnostic> {
        let file = &line.file;
        let mut copied = line.range.start;
        let is_outside = self.braces == 0;
        let mut tokens = lex::tokens(line);
        while let Some(token) = tokens.next() {
            let mut range = token.place.range.clone();
            let is_first = range.start == line.range.start && is_outside;
            let after = &file.text[range.end..line.range.end];
            self.braces = (self.braces + isize::from(token.is("{")) - isize::from(token.is("}"))).max(0);
            let new = match (token.kind, &*token.text) {
                (Kind::Word, "type") if is_first => Some("alias".into()),
                (Kind::Word, "let") if is_first => Some("const".into()),
                (Kind::Word, "bitcast") if let Some((number, length)) = float_from_bits(after) => {
                    range.end += length;
                    tokens.find(|last| last.place.range.end == range.end);
                    Some(format!("{number:?}f"))
                }
                (Kind::Word, "stage") if after.starts_with("(compute)") => {
                    range.end = tokens.nth(2).map_or(range.end, |close| close.place.range.end);
                    Some("compute".into())
                }
                // `N.0` makes a float of a macro.
                (Kind::Word, word) if after.starts_with('.') => self.replacement(word, NumberMacros::Expand, line)?,
                (Kind::Word, word) => self.replacement(word, NumberMacros::KeepNames, line)?,
                (Kind::Text, text) if self.has_strings && text.starts_with('"') => string(&token)?,
                _ => None,
            };
            if token.text.starts_with(is_word) && !self.words.contains(&*token.text) {
                self.words.insert(token.text.to_string());
            }
            if let Some(new) = new {
                self.output.copy(file.place(copied..range.start));
                self.output.write(&new, &file.place(range.clone()));
                copied = range.end;
            }
        }
        self.output.copy(file.place(copied..line.range.end));
        self.output.write("\n", &file.place(line.range.end..line.range.end));
        Ok(())
    }

    fn storage(&mut self, name: &str, ty: &str, place: &Place) {
        let binding = if self.storages < 2 { self.storages } else { self.storages + 20 };
        let declaration =
            format!("@group(0) @binding({binding}) var<storage, read_write> {name}: {}", ty.trim_end_matches(';'));
        self.output.write(&format!("{declaration}; // @count(bytes = {STORAGE_BYTES})\n"), place);
        self.storages += 1;
    }

    fn calculate(&mut self, tokens: &[Token], line: &Place) -> Result<Number, Diagnostic> {
        calculate(
            &lex::tokens_at(&self.expand(tokens, NumberMacros::Expand, line)?.replace("**", "^"), line),
            Arithmetic::ComputeToys,
            line,
        )
    }

    /// Reads the integer that each word between spaces starts with: to the site, `1024/256` is 1024.
    fn counts<const N: usize>(&mut self, tokens: &[Token], line: &Place) -> Result<[u32; N], Diagnostic> {
        let text = self.expand(tokens, NumberMacros::Expand, line)?;
        let count =
            |word: &str| Number::read(lex::tokens_at(word, line).first()?).ok().map(|number| number.value() as u32);
        let counts = text.split_whitespace().map(count).collect::<Option<Vec<_>>>();
        counts.and_then(|counts| counts.try_into().ok()).ok_or_else(|| {
            line.clone().error(format!(
                "expected an entry point and {}, but there is `{text}`",
                if N == 1 { "a number" } else { "three numbers" }
            ))
        })
    }

    fn dispatch(&mut self, entry: &Token, line: &Place) -> &mut Dispatch {
        let blank = Dispatch { place: line.clone(), groups: None, count: None, once: false };
        self.shader.dispatches.entry(entry.text.to_string()).or_insert(blank)
    }

    fn directive(&mut self, line: &Place, depth: usize) -> Result<(), Diagnostic> {
        let tokens: Vec<Token> = lex::tokens(line).filter(|token| token.kind != Kind::Comment).skip(1).collect();
        let Some((word, rest)) = tokens.split_first() else {
            return Err(line.clone().error("this `#` has no directive"));
        };
        let mut conditions = std::mem::take(&mut self.conditions);
        let is_conditional = conditions.follow(&word.text, line, || match rest {
            [name, ..] if word.text.ends_with("def") => Ok(self.macros.contains_key(&*name.text)),
            _ => Ok(!self.expand(rest, NumberMacros::Expand, line)?.is_empty()
                && self.calculate(rest, line)?.value() != 0.0),
        })?;
        self.conditions = conditions;
        match (&*word.text, rest) {
            _ if is_conditional => {}
            ("include", _) => self.include(line, depth)?,
            ("define", [name, ..]) if let Some(first) = self.macros.get(&*name.text) => {
                let problem = name.error(format!("`{}` is defined twice", name.text));
                return Err(problem
                    .see(first.place.clone(), "first defined here")
                    .note("`#calcdefine` can define it anew"));
            }
            ("define", [name, text @ ..]) => {
                let text = self.expand(text, NumberMacros::Expand, line)?;
                self.define(&name.text, text, line);
            }
            ("calcdefine", [name, formula @ ..]) => {
                let text = match self.calculate(formula, line)? {
                    Number::Float(number) => format!("{number:?}"),
                    whole => whole.value().to_string(),
                };
                self.define(&name.text, text, line);
            }
            ("storage", [name, ty @ ..]) if !ty.is_empty() => {
                let ty = self.expand(ty, NumberMacros::KeepNames, line)?;
                self.storage(&name.text, &ty, line);
            }
            ("workgroup_count", [entry, counts @ ..]) => {
                self.dispatch(entry, line).groups = Some(self.counts(counts, line)?)
            }
            ("dispatch_once", [entry]) => self.dispatch(entry, line).once = true,
            ("dispatch_count", [entry, count @ ..]) => match self.counts(count, line)? {
                [0] => self.dispatch(entry, line).once = true,
                [count] => self.dispatch(entry, line).count = Some(count),
            },
            ("assert", [_, ..]) => {
                let condition = self.expand(rest, NumberMacros::KeepNames, line)?;
                self.output.write(&format!("assert(0, {condition});\n"), line);
            }
            ("data", [name, ty, numbers @ ..]) if ty.is("u32") => {
                let numbers = self.expand(numbers, NumberMacros::Expand, line)?;
                let numbers = numbers.split(',').map(str::trim).filter(|number| !number.is_empty()).map(str::to_owned);
                self.shader.data.entry(name.text.to_string()).or_default().extend(numbers);
            }
            (known, _) if OWN_DIRECTIVES.contains(&known) => {
                return Err(line.clone().error(format!("`#{known}` has the wrong arguments")));
            }
            (other, _) => {
                return Err(word.error(format!("there is no directive `#{other}`")).suggest(other, OWN_DIRECTIVES));
            }
        }
        Ok(())
    }

    fn include(&mut self, line: &Place, depth: usize) -> Result<(), Diagnostic> {
        let (target, name) = included_name(line)?;
        let folder = if target.text().starts_with('<') { "std/" } else { "" };
        let path = format!("{folder}{}.wgsl", name.trim_end_matches(".wgsl"));
        let file = self.files.find(std::slice::from_ref(&path), &["include"], &target, depth)?.ok_or_else(|| {
            let problem = target.clone().error(format!("cannot find `{path}`"));
            problem.note("compute.toys' library is not part of shaderlive: get github.com/compute-toys/include, and name its folder with `--include-dir`")
        })?;
        self.has_strings |= target.text() == "<string>";
        self.file(&file, depth + 1)
    }
}

/// Returns an `alias` for each type name, such as `float3`, that the engines would declare for `text`.
pub fn type_aliases(text: &str) -> String {
    let types: BTreeMap<String, String> = built_in(text).into_iter().filter(|(_, it)| !it.ends_with(')')).collect();
    types.iter().map(|(name, ty)| format!("alias {name} = {ty};\n")).collect()
}

/// The type names are no aliases here, since to naga an array of an alias is a type of its own.
fn built_in(text: &str) -> HashMap<String, String> {
    let mut names = HashMap::from([("_keyboard".into(), "keyboard_bits()".into())]);
    for (name, scalar, suffix) in
        [("int", "i32", "i"), ("uint", "u32", "u"), ("float", "f32", "f"), ("bool", "bool", "<bool>")]
    {
        names.extend((name != scalar).then(|| (name.into(), scalar.into())));
        names.extend((2..=4).map(|size| (format!("{name}{size}"), format!("vec{size}{suffix}"))));
    }
    names.extend((2..=4).flat_map(|a| (2..=4).map(move |b| (format!("float{a}x{b}"), format!("mat{a}x{b}f")))));
    for [keyword, name] in lex::words(text).collect::<Vec<_>>().array_windows() {
        if matches!(*keyword, "alias" | "type" | "fn" | "struct") {
            names.remove(*name);
        }
    }
    names
}

/// Reads `<f32>(0x7f7fffffu)`, which naga cannot work out in a `const`. Returns the number, and the length of that
/// text.
fn float_from_bits(text: &str) -> Option<(f32, usize)> {
    let (digits, _) = text.strip_prefix("<f32>(0x")?.split_once(')')?;
    let number = f32::from_bits(u32::from_str_radix(digits.trim_end_matches('u'), 16).ok()?);
    number.is_finite().then_some((number, digits.len() + 9))
}

/// Spells a string literal as the library's `String`.
fn string(token: &Token) -> Result<Option<String>, Diagnostic> {
    let Ok(text) = serde_json::from_str::<String>(&token.text) else { return Ok(None) };
    let length = text.chars().count();
    if length > STRING_LENGTH {
        return Err(token.error(format!("a string has {STRING_LENGTH} characters at most")));
    }
    let codes = text.chars().map(u32::from).chain(std::iter::repeat(0)).take(STRING_LENGTH);
    let codes: Vec<_> = codes.map(|code| code.to_string()).collect();
    Ok(Some(format!("String({length}, array<u32, {STRING_LENGTH}>({}))", codes.join(", "))))
}
