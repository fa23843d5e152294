//! This module holds what is HLSL's alone: the language of Direct3D's compiler before 2021, as Unity's shaders use it.
//!
//! | job | files |
//! |---|---|
//! | what a host gives and gets | `host`, `outline` |
//! | syntax that GLSL lacks | `parse`, `types` |
//! | a pass, from its entry points to all that they reach | `program`, `pass`, `uniform`, `stage`, `semantic` |
//! | the rules of expressions | `language`, `convert`, `operator`, `intrinsic`, `texture` |

mod convert;
mod host;
mod intrinsic;
mod language;
mod operator;
mod outline;
mod parse;
mod pass;
mod program;
mod semantic;
mod stage;
mod texture;
pub(super) mod types;
mod uniform;

pub use host::{Host, HostTexture, HostValue, Stage, StageInput, Stages};
pub use outline::{MemberOutline, Outline};
pub use program::translate_pass;
pub use semantic::{Semantic, StageKind};
