//! This module reads the JSON comment at the top of an ISF shader into values that know their places.

use jsonc_parser::common::{Range, Ranged};
use jsonc_parser::{CollectOptions, ParseOptions, ast};

use crate::diagnostic::{Diagnostic, File, Origin, Place};
use crate::dialect::files::whole;

const MAX_BYTES: usize = 256 << 10;

/// Holds one JSON value of the header.
pub struct Node {
    pub place: Place,
    pub content: Content,
}

pub enum Content {
    Null,
    /// `true` and `false` are 1 and 0, since authors use either for both.
    Number(f64),
    Text(String),
    List(Vec<Node>),
    /// Each member has its key, which is a text, and its value.
    Object(Vec<(Node, Node)>),
}

impl Node {
    /// Reads the header in `comment`. Hosts differ in what they forgive, so this forgives all that it can.
    pub fn read(comment: &Place) -> Result<Self, Diagnostic> {
        let opening = comment.file.place(comment.range.start..comment.range.start + 2);
        let Some(text) = comment.text()[2..].strip_suffix("*/") else {
            return Err(opening.error("the header's comment is not closed").note("end it with `}*/`"));
        };
        if text.len() > MAX_BYTES {
            return Err(opening.error(format!("a header may have {} KiB at most", MAX_BYTES >> 10)));
        }
        let start = opening.range.end;
        let place_of = |range: Range| comment.file.place(start + range.start..start + range.end);
        let parsed = jsonc_parser::parse_to_ast(text, &CollectOptions::default(), &ParseOptions::default());
        let parsed = parsed.map_err(|error| {
            place_of(error.range()).error(format!("the header is not valid JSON: {}", error.kind()))
        })?;
        Ok(parsed.value.map_or_else(|| Self::null(opening), |value| Self::of(value, &place_of)))
    }

    pub fn null(place: Place) -> Self {
        Self { place, content: Content::Null }
    }

    fn of(value: ast::Value, place_of: &impl Fn(Range) -> Place) -> Self {
        let place = place_of(value.range());
        let member = |member: ast::ObjectProp| {
            let key = Self { place: place_of(member.name.range()), content: Content::Text(member.name.into_string()) };
            (key, Self::of(member.value, place_of))
        };
        let content = match value {
            ast::Value::NullKeyword(_) => Content::Null,
            ast::Value::BooleanLit(truth) => Content::Number(truth.value.into()),
            ast::Value::NumberLit(number) => Content::Number(number.value.parse().unwrap_or(f64::NAN)),
            ast::Value::StringLit(text) => Content::Text(text.value.into_owned()),
            ast::Value::Array(list) => {
                Content::List(list.elements.into_iter().map(|it| Self::of(it, place_of)).collect())
            }
            ast::Value::Object(object) => Content::Object(object.properties.into_iter().map(member).collect()),
        };
        Self { place, content }
    }

    pub fn error(&self, message: impl Into<String>) -> Diagnostic {
        self.place.clone().error(message)
    }

    /// Returns the members of an object. Any other value has none.
    pub fn members(&self) -> &[(Self, Self)] {
        if let Content::Object(members) = &self.content { members } else { &[] }
    }

    /// Returns the member with this key in any letter case, unless it is `null`.
    pub fn get(&self, key: &str) -> Option<&Self> {
        let (_, value) = self.members().iter().rfind(|(own, _)| own.spelling().eq_ignore_ascii_case(key))?;
        Some(value).filter(|value| !matches!(value.content, Content::Null))
    }

    /// `owner` says what this object is, as in "an input".
    pub fn require(&self, key: &str, owner: &str) -> Result<&Self, Diagnostic> {
        let opening = self.place.file.place(self.place.range.start..self.place.range.start + 1);
        self.get(key).ok_or_else(|| opening.error(format!("{owner} needs a \"{key}\"")))
    }

    /// Returns the items of the list with this key, and none if there is no such key.
    pub fn list(&self, key: &str) -> Result<&[Self], Diagnostic> {
        match self.get(key) {
            None => Ok(&[]),
            Some(Self { content: Content::List(items), .. }) => Ok(items),
            Some(other) => Err(other.error(format!("\"{key}\" must be a list, in `[` and `]`"))),
        }
    }

    /// Returns a text without its quotes, and any other value as it is written.
    pub fn spelling(&self) -> &str {
        if let Content::Text(text) = &self.content { text } else { self.place.text() }
    }

    /// Returns a place that holds [`Self::spelling`]. For a text with escapes, such as `\/`, that stands for all of it.
    pub fn inside(&self) -> Place {
        let quote = usize::from(self.place.text().starts_with(['"', '\'']));
        let written = self.place.file.place(self.place.range.start + quote..self.place.range.end - quote);
        if written.text() == self.spelling() {
            return written;
        }
        let origin = Origin { start: 0, place: written, is_copy: false };
        whole(&File::translated(&self.place.file.path, self.spelling().into(), vec![origin]))
    }

    /// Reads a number, which may stand in quotes.
    pub fn number(&self) -> Result<f64, Diagnostic> {
        let number = match &self.content {
            Content::Number(number) => Some(*number),
            Content::Text(text) => text.trim().parse().ok().or(text.to_lowercase().parse::<bool>().ok().map(f64::from)),
            _ => None,
        };
        number.filter(|&number| (number as f32).is_finite()).ok_or_else(|| self.error("expected a number"))
    }

    pub fn number_at(&self, key: &str) -> Result<Option<f64>, Diagnostic> {
        self.get(key).map(Self::number).transpose()
    }

    pub fn is_set(&self, key: &str) -> Result<bool, Diagnostic> {
        Ok(self.number_at(key)?.is_some_and(|number| number > 0.0))
    }

    /// Reads a text that the shader's code can use as a name.
    pub fn name(&self) -> Result<&str, Diagnostic> {
        let name = self.spelling().trim();
        let is_name = name.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_')
            && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
        let problem = || self.error(format!("`{name}` cannot be a name in GLSL"));
        if is_name { Ok(name) } else { Err(problem().note("a name has letters, digits and `_`, and no digit first")) }
    }
}
