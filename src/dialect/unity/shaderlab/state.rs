//! This module reads the commands that set render state, such as `Blend` and `Stencil`.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::cursor::{Cursor, Parsed};
use super::enums::UnityEnum;
use crate::dialect::lex::{Kind, Token};

/// A fixed-function pass has eight textures at most, and a handful of other commands.
const MAX_LEGACY_COMMANDS: usize = 64;

/// One value of the render state.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Field {
    /// The effect format sets it with this annotation.
    pub annotation: &'static str,
    /// This is empty if the annotation has one argument.
    pub key: &'static str,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FieldKind {
    Switch,
    Number,
    Byte,
    Enum(UnityEnum),
}

impl Field {
    pub const ALPHA_TO_MASK: Self = field("alpha_to_mask", "");
    pub const CULL: Self = field("cull", "");
    pub const DEPTH_TEST: Self = field("depth", "test");
    pub const DEPTH_WRITE: Self = field("depth", "write");
    pub const SOURCE: Self = field("blend", "src");
    pub const DESTINATION: Self = field("blend", "dst");

    pub fn kind(self) -> FieldKind {
        match (self.annotation, self.key) {
            ("blend", "op" | "alpha_op") => FieldKind::Enum(UnityEnum::BlendOp),
            ("blend", _) => FieldKind::Enum(UnityEnum::BlendMode),
            ("cull", _) => FieldKind::Enum(UnityEnum::CullMode),
            ("color_mask", _) => FieldKind::Enum(UnityEnum::ColorWriteMask),
            (_, "test" | "compare" | "back_compare") => FieldKind::Enum(UnityEnum::CompareFunction),
            (_, "bias" | "slope_bias") => FieldKind::Number,
            (_, "ref" | "read_mask" | "write_mask") => FieldKind::Byte,
            ("stencil", _) => FieldKind::Enum(UnityEnum::StencilOp),
            _ => FieldKind::Switch,
        }
    }
}

const fn field(annotation: &'static str, key: &'static str) -> Field {
    Field { annotation, key }
}

/// This has each command of a `Stencil` block, and its key in `@stencil`.
const STENCIL_COMMANDS: &[(&str, &str)] = &[
    ("Ref", "ref"),
    ("ReadMask", "read_mask"),
    ("WriteMask", "write_mask"),
    ("Comp", "compare"),
    ("Pass", "pass"),
    ("Fail", "fail"),
    ("ZFail", "depth_fail"),
    ("CompFront", "compare"),
    ("PassFront", "pass"),
    ("FailFront", "fail"),
    ("ZFailFront", "depth_fail"),
    ("CompBack", "back_compare"),
    ("PassBack", "back_pass"),
    ("FailBack", "back_fail"),
    ("ZFailBack", "back_depth_fail"),
];

#[derive(Clone, Debug)]
pub enum StateValue {
    /// A word is held as the number that a material would have for it.
    Fixed(f64),
    Property(Token),
}

/// This is a command of the fixed-function pipeline, such as `SetTexture`.
#[derive(Debug)]
pub struct LegacyCommand {
    pub name: Token,
    /// These follow the name, and include what stands in its block.
    pub tokens: Vec<Token>,
}

/// Holds what the commands so far have set.
#[derive(Clone, Debug, Default)]
pub struct State {
    pub fields: BTreeMap<Field, StateValue>,
    pub legacy: Vec<Rc<LegacyCommand>>,
}

impl State {
    pub const COMMANDS: [&str; 9] =
        ["AlphaToMask", "Blend", "BlendOp", "ColorMask", "Cull", "Offset", "Stencil", "ZTest", "ZWrite"];

    /// Returns the number that a field is fixed at, if it is.
    pub fn fixed(&self, field: Field) -> Option<f64> {
        if let Some(StateValue::Fixed(number)) = self.fields.get(&field) { Some(*number) } else { None }
    }

    /// Reads the rest of the command that starts with `name`. Returns false if there is no such command.
    pub(super) fn read(&mut self, name: &Token, cursor: &mut Cursor) -> Parsed<bool> {
        match &*name.text.to_lowercase() {
            "alphatomask" => self.set(&[Field::ALPHA_TO_MASK], cursor)?,
            "cull" => self.set(&[Field::CULL], cursor)?,
            "ztest" => self.set(&[Field::DEPTH_TEST], cursor)?,
            "zwrite" => self.set(&[Field::DEPTH_WRITE], cursor)?,
            "offset" => self.set(&[field("depth", "slope_bias"), field("depth", "bias")], cursor)?,
            "blend" => self.for_target(cursor, Self::blend)?,
            "blendop" => self.for_target(cursor, Self::blend_operation)?,
            "colormask" => {
                let mask = value(FieldKind::Enum(UnityEnum::ColorWriteMask), cursor)?;
                if is_first_target(cursor)? {
                    self.fields.insert(field("color_mask", ""), mask);
                }
            }
            "stencil" => self.stencil(cursor)?,
            "zclip" | "conservative" => drop(value(FieldKind::Switch, cursor)?),
            "fog" | "bindchannels" => drop(cursor.block()?),
            "alphatest" | "color" | "colormaterial" | "lighting" | "material" | "separatespecular" | "settexture" => {
                if self.legacy.len() == MAX_LEGACY_COMMANDS {
                    return Err(name.error(format!("a pass may have {MAX_LEGACY_COMMANDS} such commands at most")));
                }
                self.legacy.push(Rc::new(legacy_command(name, cursor)?));
            }
            _ => return Ok(false),
        }
        Ok(true)
    }

    /// Reads a value for each field. Commas may stand between them.
    fn set(&mut self, fields: &[Field], cursor: &mut Cursor) -> Parsed<()> {
        for (index, field) in fields.iter().enumerate() {
            if index > 0 {
                cursor.take(",");
            }
            self.fields.insert(*field, value(field.kind(), cursor)?);
        }
        Ok(())
    }

    /// A command may name one of several render targets, of which only the first is drawn.
    fn for_target(&mut self, cursor: &mut Cursor, read: fn(&mut Self, &mut Cursor) -> Parsed<()>) -> Parsed<()> {
        if is_first_target(cursor)? { read(self, cursor) } else { read(&mut Self::default(), cursor) }
    }

    fn blend(&mut self, cursor: &mut Cursor) -> Parsed<()> {
        self.fields.retain(|field, _| field.kind() != FieldKind::Enum(UnityEnum::BlendMode));
        if cursor.take("Off").or_else(|| cursor.take("False")).is_some() {
            return Ok(());
        }
        self.set(&[Field::SOURCE, Field::DESTINATION], cursor)?;
        if cursor.take(",").is_some() {
            self.set(&[field("blend", "alpha_src"), field("blend", "alpha_dst")], cursor)?;
        }
        Ok(())
    }

    fn blend_operation(&mut self, cursor: &mut Cursor) -> Parsed<()> {
        self.fields.remove(&field("blend", "alpha_op"));
        self.set(&[field("blend", "op")], cursor)?;
        if cursor.take(",").is_some() {
            self.set(&[field("blend", "alpha_op")], cursor)?;
        }
        Ok(())
    }

    fn stencil(&mut self, cursor: &mut Cursor) -> Parsed<()> {
        let open = cursor.expect("{")?;
        while cursor.is_inside(&open)? {
            let word = cursor.expect_kind(Kind::Word, "a command such as `Ref` or `Comp`")?;
            let Some((_, key)) = STENCIL_COMMANDS.iter().find(|(name, _)| name.eq_ignore_ascii_case(&word.text)) else {
                let problem = word.error(format!("`Stencil` has no `{}`", word.text));
                return Err(problem.suggest(&word.text, STENCIL_COMMANDS.iter().map(|(name, _)| *name)));
            };
            self.set(&[field("stencil", key)], cursor)?;
        }
        Ok(())
    }
}

fn is_first_target(cursor: &mut Cursor) -> Parsed<bool> {
    Ok(!cursor.is_at_number() || cursor.number()? == 0.0)
}

fn value(kind: FieldKind, cursor: &mut Cursor) -> Parsed<StateValue> {
    if cursor.take("[").is_some() {
        let name = cursor.expect_kind(Kind::Word, "a property's name")?;
        cursor.expect("]")?;
        return Ok(StateValue::Property(name));
    }
    if cursor.is_at_number() || matches!(kind, FieldKind::Number | FieldKind::Byte) {
        return cursor.number().map(StateValue::Fixed);
    }
    let number_of = |word: &str| if let FieldKind::Enum(known) = kind { known.number_of(word) } else { switch(word) };
    let words = match kind {
        FieldKind::Enum(UnityEnum::ColorWriteMask) => vec!["RGBA", "RGB", "A", "0"],
        FieldKind::Enum(known) => known.members().iter().map(|member| member.spellings[0]).collect(),
        _ => vec!["On", "Off"],
    };
    let number = cursor.peek().and_then(|word| number_of(&word.text));
    let number = number.ok_or_else(|| cursor.unexpected(&format!("{} or a [_Property]", words.join(", "))))?;
    cursor.next_if(|_| true);
    Ok(StateValue::Fixed(number.into()))
}

fn switch(word: &str) -> Option<u8> {
    match &*word.to_lowercase() {
        "on" | "true" => Some(1),
        "off" | "false" => Some(0),
        _ => None,
    }
}

/// Such a command has a word, then numbers or a property's name, then a block. Each may be missing.
fn legacy_command(name: &Token, cursor: &mut Cursor) -> Parsed<LegacyCommand> {
    let mut tokens = Vec::from_iter(cursor.next_if(|token| token.kind == Kind::Word));
    tokens.extend(cursor.next_if(|token| token.kind == Kind::Number));
    if let Some(open) = cursor.next_if(|token| token.is("[") || token.is("(")) {
        let close = if open.is("[") { "]" } else { ")" };
        tokens.push(open);
        tokens.extend(std::iter::from_fn(|| cursor.next_if(|token| !token.is(close) && !token.is("}"))));
        tokens.push(cursor.expect(close)?);
    }
    if cursor.peek().is_some_and(|token| token.is("{")) {
        tokens.extend(cursor.block()?);
    }
    Ok(LegacyCommand { name: name.clone(), tokens })
}
