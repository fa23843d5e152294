//! This module maps the built-in functions that both the translator and the folding of constants need to know.

pub const COMPARISONS: &[(&str, &str)] = &[
    ("lessThan", "<"),
    ("lessThanEqual", "<="),
    ("greaterThan", ">"),
    ("greaterThanEqual", ">="),
    ("equal", "=="),
    ("notEqual", "!="),
];

pub fn comparison_operator(function: &str) -> Option<&'static str> {
    COMPARISONS.iter().find(|(known, _)| *known == function).map(|(_, operator)| *operator)
}

/// Describes a format of the `pack` and `unpack` functions.
pub struct Packing {
    /// This follows `pack` or `unpack` in WGSL's name.
    pub wgsl: &'static str,
    /// The vector has this many components.
    pub size: usize,
}

impl Packing {
    /// `glsl` is what follows `pack` or `unpack` in GLSL's name.
    pub fn named(glsl: &str) -> Option<Self> {
        let (wgsl, size) = match glsl {
            "Snorm2x16" => ("2x16snorm", 2),
            "Unorm2x16" => ("2x16unorm", 2),
            "Half2x16" => ("2x16float", 2),
            "Snorm4x8" => ("4x8snorm", 4),
            "Unorm4x8" => ("4x8unorm", 4),
            _ => return None,
        };
        Some(Self { wgsl, size })
    }
}
