//! This module translates a Unity shader: ShaderLab, with programs in HLSL.
//!
//! | step | files |
//! |---|---|
//! | read the file | `shaderlab` |
//! | choose the passes | `subshader`, `pragmas`, `fixed_function`, `surface`, `project` |
//! | preprocess each variant | `variants`, `keywords`, `includes` |
//! | declare what the panel shows | `properties`, `textures` |
//! | give the code Unity's values | `host`, `engine` |
//! | write the passes and their scene | `translate`, `state`, `preview`, `comments` |
//!
//! `material` reads the `.mat` files that serve as presets.

mod comments;
mod engine;
mod fixed_function;
mod host;
mod includes;
mod keywords;
mod material;
mod pragmas;
mod preview;
mod project;
mod properties;
mod shaderlab;
mod state;
mod subshader;
mod surface;
mod textures;
mod translate;
mod variants;

pub use material::{Material, materials_of};
#[cfg(feature = "app")]
pub use shaderlab::UnityEnum;
pub use translate::translate;
