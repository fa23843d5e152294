//! This module lists the directives that only compute.toys has. They also tell its shaders from plain WGSL.

pub const OWN_DIRECTIVES: [&str; 8] =
    ["storage", "workgroup_count", "dispatch_once", "dispatch_count", "define", "calcdefine", "assert", "data"];
