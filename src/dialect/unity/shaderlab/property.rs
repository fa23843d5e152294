//! This module reads one line of a `Properties` block.

use super::cursor::{Cursor, Parsed};
use crate::diagnostic::Place;
use crate::dialect::lex::{Kind, Token};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TextureKind {
    Flat,
    Cube,
    /// This is a volume or an array, which takes no image file.
    Other,
}

#[derive(Clone, Debug, PartialEq)]
pub enum PropertyKind {
    Float,
    Integer,
    Range([f64; 2]),
    Color,
    Vector,
    /// The text names the texture that it has by default, such as `white`.
    Texture(TextureKind, String),
}

/// This stands in brackets before a property, as in `[Enum(Off, 0, On, 1)]`.
#[derive(Clone, Debug)]
pub struct Attribute {
    pub name: String,
    /// This is all that stands in its round brackets.
    pub text: String,
}

impl Attribute {
    pub fn arguments(&self) -> impl Iterator<Item = &str> {
        self.text.split(',').map(str::trim).filter(|argument| !argument.is_empty())
    }
}

#[derive(Clone, Debug)]
pub struct Property {
    pub name: Token,
    pub label: String,
    pub kind: PropertyKind,
    /// A texture has none.
    pub default: Vec<f64>,
    pub attributes: Vec<Attribute>,
    /// These hold its tooltip and annotations.
    pub comments: Vec<Place>,
}

impl Property {
    /// Finds an attribute, also under the longer names of the class that draws it, such as `MaterialToggle`.
    pub fn attribute(&self, wanted: &str) -> Option<&Attribute> {
        self.attributes.iter().find(|attribute| {
            let name = attribute.name.trim_start_matches("Material");
            name.trim_end_matches("Drawer").trim_end_matches("Decorator").eq_ignore_ascii_case(wanted)
        })
    }

    pub fn is_number(&self) -> bool {
        matches!(self.kind, PropertyKind::Float | PropertyKind::Integer | PropertyKind::Range(_))
    }

    pub(super) fn parse(cursor: &mut Cursor) -> Parsed<Self> {
        let mut comments = cursor.annotations_above();
        let mut attributes = Vec::new();
        while let Some(open) = cursor.take("[") {
            attributes.push(attribute(cursor, &open)?);
        }
        let name = cursor.expect_kind(Kind::Word, "a property's name")?;
        cursor.expect("(")?;
        let label = cursor.string("the property's label")?.text().to_owned();
        cursor.expect(",")?;
        let mut kind = kind(cursor)?;
        cursor.expect(")")?;
        cursor.expect("=")?;
        let mut default = Vec::new();
        if let PropertyKind::Texture(_, texture) = &mut kind {
            *texture = cursor.string("a default texture, such as \"white\",")?.text().to_lowercase();
            if cursor.peek().is_some_and(|token| token.is("{")) {
                cursor.block()?;
            }
        } else {
            default = if cursor.is_at_number() { vec![cursor.number()?] } else { cursor.numbers()? };
            let is_vector = matches!(kind, PropertyKind::Color | PropertyKind::Vector);
            default.resize(if is_vector { 4 } else { 1 }, 1.0);
        }
        comments.extend(cursor.comment_beside());
        Ok(Self { name, label, kind, default, attributes, comments })
    }
}

fn attribute(cursor: &mut Cursor, open: &Token) -> Parsed<Attribute> {
    while cursor.next_if(|token| !token.is("]") && token.breaks == 0).is_some() {}
    let close = cursor.take("]").ok_or_else(|| open.error("this `[` is not closed on its line"))?;
    let inside = &open.place.file.text[open.place.range.end..close.place.range.start];
    let (name, text) = inside.split_once('(').unwrap_or((inside, ""));
    let text = text.trim_end().strip_suffix(')').unwrap_or(text).trim().trim_matches('"');
    Ok(Attribute { name: name.trim().into(), text: text.into() })
}

fn kind(cursor: &mut Cursor) -> Parsed<PropertyKind> {
    let word = cursor.next_if(|token| matches!(token.kind, Kind::Word | Kind::Number));
    let word = word.ok_or_else(|| cursor.unexpected("a property's type"))?;
    let texture = |kind| PropertyKind::Texture(kind, String::new());
    Ok(match &*word.text.to_lowercase() {
        // Unity's `Int` is a float that the inspector shows as any other.
        "float" | "int" => PropertyKind::Float,
        "integer" => PropertyKind::Integer,
        "color" => PropertyKind::Color,
        "vector" => PropertyKind::Vector,
        "2d" | "rect" | "any" => texture(TextureKind::Flat),
        "cube" => texture(TextureKind::Cube),
        "3d" | "2darray" | "cubearray" => texture(TextureKind::Other),
        "range" => match cursor.numbers()?[..] {
            [first, second] => PropertyKind::Range([first.min(second), first.max(second)]),
            _ => return Err(word.error("`Range` takes two numbers")),
        },
        _ => {
            let known = ["Float", "Int", "Integer", "Range", "Color", "Vector", "2D", "3D", "Cube", "2DArray"];
            let problem = word.error(format!("`{}` is no type of property", word.text)).suggest(&word.text, known);
            return Err(problem.note(format!("the types are: {}", known.join(", "))));
        }
    })
}
