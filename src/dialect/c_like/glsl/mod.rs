//! This module holds what is GLSL's alone, and what its hosts, such as Shadertoy, give a shader.
//!
//! | job | files |
//! |---|---|
//! | a pass, from its declarations to its entry points | `program`, `pass`, `item`, `vertex`, `respell` |
//! | inputs | `input`, `uniform`, `editor_uniform`, `channel`, `bind_channel` |
//! | the rules of expressions | `language`, `types`, `operator` |

mod bind_channel;
pub mod channel;
pub mod editor_uniform;
mod input;
mod item;
mod language;
mod operator;
pub mod pass;
pub mod program;
mod respell;
pub mod types;
mod uniform;
mod vertex;
