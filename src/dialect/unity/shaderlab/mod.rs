//! This module reads ShaderLab, the language around the programs of a Unity shader, into plain data.

mod cursor;
mod enums;
mod parse;
mod property;
mod state;
mod syntax;

pub use enums::UnityEnum;
pub use parse::parse;
pub use property::{Property, PropertyKind, TextureKind};
pub use state::{Field, FieldKind, LegacyCommand, State, StateValue};
pub use syntax::{Language, Pass, Program, Shader, Step, SubShader, Tags};
