//! Splits comments into `@annotations` and the tooltip around them.

use std::cell::Cell;

use super::argument::{self, Argument};
use crate::diagnostic::{Diagnostic, Place, closest};
use crate::syntax::token::leading_word;

/// Each annotation, with an example of its use for error messages.
const KNOWN: &[(&str, &str)] = &[
    ("range", "@range(0, 1)"),
    ("step", "@step(0.1)"),
    ("log", "@log"),
    ("default", "@default(1)"),
    ("color", "@color or @color(hdr)"),
    ("toggle", "@toggle"),
    ("choice", "@choice(soft, hard)"),
    ("angle", "@angle"),
    ("pad", "@pad"),
    ("direction", "@direction"),
    ("section", "@section(\"Foam\")"),
    ("hidden", "@hidden"),
    ("integrate", "@integrate(speed)"),
    ("midi", "@midi(21)"),
    ("bind", "@bind(time)"),
    ("image", "@image(\"bricks.png\") or @image(checker)"),
    ("video", "@video(\"clip.mp4\") or @video(camera)"),
    ("audio", "@audio(\"song.mp3\") or @audio(input)"),
    ("buffer", "@buffer or @buffer(size = (400, 400), format = rgba16float)"),
    ("count", "@count(1000) or @count(bytes = 4096)"),
    ("filter", "@filter(nearest)"),
    ("wrap", "@wrap(repeat)"),
    ("target", "@target(trails)"),
    ("clear", "@clear(0, 0, 0, 1)"),
    ("draw", "@draw(sphere, vertex = place, position = (0, 1, 0))"),
    ("blend", "@blend(alpha)"),
    ("depth", "@depth(test = less, write = false)"),
    ("cull", "@cull(none)"),
    ("stencil", "@stencil(compare = equal, ref = 1)"),
    ("color_mask", "@color_mask(rgb)"),
    ("per_light", "@per_light or @per_light(skip = 4)"),
    ("threads", "@threads(256, 256) or @threads(texture)"),
    ("workgroups", "@workgroups(16, 16)"),
    ("every", "@every(10)"),
    ("repeat", "@repeat(4)"),
    ("enabled", "@enabled(show_map)"),
    ("once", "@once or @once(restart)"),
    ("linear", "//! @linear"),
    ("over", "//! @over(\"photo.jpg\") or @over(<pool>)"),
    ("camera", "//! @camera(position = (0, 2, 5), target = (0, 0, 0), fov = 45)"),
    ("light", "//! @light(lamp, point, position = (1, 2, 0), color = #ffc080, shadows)"),
    ("sky", "//! @sky(top = #5080c0, horizon = #c0c8d0, ground = #403830)"),
    ("samples", "//! @samples(4)"),
    ("fps", "//! @fps(60)"),
];

/// In bytes, roughly. Each value of an array has a copy.
const LONGEST_TOOLTIP: usize = 4000;

const WGSL_ATTRIBUTES: &[&str] = &[
    "align",
    "binding",
    "builtin",
    "compute",
    "fragment",
    "group",
    "id",
    "interpolate",
    "location",
    "size",
    "vertex",
    "workgroup_size",
];

#[derive(Debug)]
pub struct Annotation {
    pub word: &'static str,
    pub place: Place,
    example: &'static str,
    /// A fault in here only counts where the annotation applies; elsewhere it may be prose.
    arguments: Result<Vec<Argument>, Diagnostic>,
    used: Cell<bool>,
}

impl Annotation {
    pub fn arguments(&self) -> Result<&[Argument], Diagnostic> {
        self.arguments.as_deref().map_err(Clone::clone)
    }

    /// Exactly `N` arguments.
    pub fn exactly<const N: usize>(&self) -> Result<&[Argument; N], Diagnostic> {
        let arguments = self.arguments()?;
        arguments.try_into().map_err(|_| {
            let wanted = ["no arguments", "one argument", "two arguments", "three arguments"][N];
            self.misuse(format!("takes {wanted}, but has {}", arguments.len()))
        })
    }

    pub fn only_argument(&self) -> Result<&Argument, Diagnostic> {
        let [argument] = self.exactly()?;
        Ok(argument)
    }

    pub fn at_least_one(&self) -> Result<&[Argument], Diagnostic> {
        Some(self.arguments()?)
            .filter(|arguments| !arguments.is_empty())
            .ok_or_else(|| self.misuse("needs an argument"))
    }

    /// The arguments by name. A key may also stand alone, as a flag.
    pub fn keyed(&self, keys: &[&str]) -> Result<Keyed<'_>, Diagnostic> {
        let mut keyed = Keyed { annotation: self, positional: Vec::new(), named: Vec::new() };
        for argument in self.arguments()? {
            let key = argument.key.as_ref().unwrap_or(&argument.place);
            if keyed.get(key.text()).is_some() {
                return Err(key.clone().error(format!("`{}` is given twice", key.text())));
            } else if keys.contains(&key.text()) {
                keyed.named.push((key.text(), argument));
            } else if argument.key.is_none() {
                keyed.positional.push(argument);
            } else {
                let problem = key.clone().error(format!("`@{}` has no `{}` here", self.word, key.text()));
                return Err(problem
                    .suggest(key.text(), keys.iter().copied())
                    .note(format!("it takes: {}", keys.join(", "))));
            }
        }
        Ok(keyed)
    }

    /// Where it has to stand to mean anything.
    pub fn hint(&self) -> &'static str {
        if self.example.starts_with("//!") {
            "it goes in a `//!` comment, in the effect's own file"
        } else {
            "it goes directly above what it is for, or after it on the same line"
        }
    }

    /// An error that completes a sentence starting with the annotation's name.
    pub fn misuse(&self, complaint: impl std::fmt::Display) -> Diagnostic {
        let advice = crate::files::number::advice(self.place.text());
        self.place
            .clone()
            .error(format!("`@{}` {complaint}{advice}", self.word))
            .note(format!("for example: {}", self.example))
    }
}

pub struct Keyed<'a> {
    annotation: &'a Annotation,
    pub positional: Vec<&'a Argument>,
    named: Vec<(&'a str, &'a Argument)>,
}

impl<'a> Keyed<'a> {
    pub fn get(&self, key: &str) -> Option<&'a Argument> {
        self.named.iter().find(|(known, _)| *known == key).map(|&(_, argument)| argument)
    }

    /// Whether a flag is given, and not as `flag = false`.
    pub fn has(&self, flag: &str) -> bool {
        self.get(flag).is_some_and(|given| !matches!(given.spelling(), "false" | "0"))
    }

    pub fn without_positional(self) -> Result<Self, Diagnostic> {
        match self.positional.first() {
            Some(stray) => {
                Err(self.annotation.misuse(format!("takes its arguments by name, but has `{}`", stray.spelling())))
            }
            None => Ok(self),
        }
    }
}

/// What the comments of one declaration, or of the file, say.
#[derive(Debug, Default)]
pub struct Notes {
    annotations: Vec<Annotation>,
    pub tooltip: String,
}

impl Notes {
    /// Adds one line of comment text.
    pub fn read(&mut self, line: &Place, problems: &mut Vec<Diagnostic>) {
        let (text, end) = (&line.file.text, line.range.end);
        let (mut copied, mut at) = (line.range.start, line.range.start);
        while let Some(start) = text[at..end].find('@').map(|found| at + found) {
            at = start + 1;
            // Not an e-mail address, and not `quoted`.
            if text[copied..start].ends_with(|c: char| c.is_ascii_alphanumeric() || "`._-".contains(c)) {
                continue;
            }
            let spelled = leading_word(&text[at..end]);
            at += spelled.len();
            let Some(&(word, example)) = KNOWN.iter().find(|(word, _)| *word == spelled) else {
                problems.extend(near_miss(line.file.place(start..at), text[at..end].starts_with('(')));
                continue;
            };
            let mut arguments = Ok(Vec::new());
            // `@toggle (see below)` is prose, but `@range (0, 1)` is not.
            let rest = if example.split(" or ").all(|form| form.contains('(')) {
                text[at..end].trim_start()
            } else {
                &text[at..end]
            };
            if rest.starts_with('(') {
                let parsed = argument::parse_bracketed(&line.file.place(end - rest.len()..end));
                at = parsed.as_ref().map_or(end, |&(_, after)| after);
                arguments = parsed.map(|(arguments, _)| arguments);
            }
            self.add_prose(&text[copied..start]);
            copied = at;
            let place = line.file.place(start..at);
            self.annotations.push(Annotation { word, place, example, arguments, used: Cell::new(false) });
        }
        self.add_prose(&text[copied..end]);
    }

    fn add_prose(&mut self, prose: &str) {
        // Rules such as `-----` and the commas between annotations say nothing.
        if prose.contains(char::is_alphanumeric) && self.tooltip.len() < LONGEST_TOOLTIP {
            let (space, prose) = (if self.tooltip.is_empty() { "" } else { " " }, prose.trim());
            self.tooltip.extend([space, &prose[..prose.floor_char_boundary(LONGEST_TOOLTIP)]]);
        }
    }

    /// Every annotation called `word`, each of which then counts as used.
    pub fn all(&self, word: &'static str) -> impl Iterator<Item = &Annotation> {
        self.annotations.iter().filter(move |found| found.word == word).inspect(|found| found.used.set(true))
    }

    /// An annotation that may stand once.
    pub fn get(&self, word: &'static str) -> Result<Option<&Annotation>, Diagnostic> {
        let mut all = self.all(word);
        match (all.next(), all.next()) {
            (Some(first), Some(second)) => {
                let problem = second.place.clone().error(format!("`@{word}` is given twice"));
                Err(problem.see(first.place.clone(), "first given here"))
            }
            (first, _) => Ok(first),
        }
    }

    /// Returns the argument of an annotation that may stand once and takes exactly one.
    pub fn argument_of(&self, word: &'static str) -> Result<Option<&Argument>, Diagnostic> {
        self.get(word)?.map(Annotation::only_argument).transpose()
    }

    /// The one of `words` that is there, if any.
    pub fn one_of(&self, words: &[&'static str]) -> Result<Option<&Annotation>, Diagnostic> {
        let found = words.iter().map(|word| self.get(word)).collect::<Result<Vec<_>, _>>()?;
        match found.into_iter().flatten().collect::<Vec<_>>()[..] {
            [first, second, ..] => {
                let problem =
                    second.place.clone().error(format!("`@{}` and `@{}` cannot go together", first.word, second.word));
                Err(problem.see(first.place.clone(), ""))
            }
            ref one => Ok(one.first().copied()),
        }
    }

    /// Whether an annotation that takes no arguments is there.
    pub fn flag(&self, word: &'static str) -> Result<bool, Diagnostic> {
        Ok(self.get(word)?.map(Annotation::exactly::<0>).transpose()?.is_some())
    }

    /// Like [`Self::get`], without counting as a use.
    pub fn peek(&self, word: &str) -> Option<&Annotation> {
        self.annotations.iter().find(|found| found.word == word)
    }

    pub fn unused(&self) -> impl Iterator<Item = &Annotation> {
        self.annotations.iter().filter(|found| !found.used.get())
    }

    pub fn annotations(&self) -> &[Annotation] {
        &self.annotations
    }
}

fn near_miss(place: Place, has_brackets: bool) -> Option<Diagnostic> {
    let spelled = &place.text()[1..];
    // Without brackets, a short word is more likely a name than a slip.
    let candidates = KNOWN.iter().map(|(word, _)| *word).filter(|word| has_brackets || word.len() > 4);
    let near = closest(spelled, candidates).filter(|_| !WGSL_ATTRIBUTES.contains(&spelled))?;
    let message = format!("unknown annotation `@{spelled}`; did you mean `@{near}`?");
    Some(place.warning(message).labelled("ignored"))
}

/// Whether a line of comment text is a declaration that has been commented out.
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
    let own = name.starts_with(char::is_uppercase) && after == ",";
    own || built_in && (after.is_empty() || after.starts_with([',', '<']))
}
