//! This module translates other tools' shaders. Each dialect yields annotated WGSL and a map back to its files, so
//! nothing downstream knows of dialects.

mod bevy;
mod bonzomatic;
mod c_like;
mod calculate;
#[cfg(feature = "app")]
mod command_line;
mod conditions;
mod files;
mod fragment_toys;
mod glsl_viewer;
mod isf;
mod kind;
pub mod lex;
mod media;
mod options;
mod output;
mod prelude;
mod shadertoy;
mod sound_pass;
mod toys;
mod translate;
mod unity;
mod wgs;

pub use isf::fragment_shader_of;
pub use kind::{Dialect, is_export};
pub use options::Options;
#[cfg(feature = "app")]
pub use output::{prose, quoted};
pub use shadertoy::{is_side_tab, main_tab};
pub use translate::{Translation, spelled_out_names, translate};
#[cfg(feature = "app")]
pub use unity::UnityEnum;
pub use unity::{Material, materials_of};
pub use wgs::Wgs;
