//! This module makes up inputs whose size can be chosen.

pub mod dialects;
#[expect(dead_code, reason = "the tests need more of it")]
#[path = "../../../tests/it/models/builder.rs"]
pub mod gltf_builder;
pub mod keys;
pub mod models;
