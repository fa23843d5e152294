//! This module says why a pass cannot be interpreted. Such a pass waits for the driver's compile.

use std::fmt;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unsupported {
    /// The device lacks subgroups, or its fragment stages cannot write a report.
    Device,
    NoFragmentStage,
    WritesResource,
    /// The pass uses something that is too rare to interpret, which this names.
    Feature(&'static str),
    TooLong,
    TooManyValues,
    TooManyResources,
}

impl fmt::Display for Unsupported {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Device => f.write_str("this device cannot run the interpreter"),
            Self::NoFragmentStage => f.write_str("it has no fragment stage"),
            Self::WritesResource => f.write_str("it stores to a buffer or a texture"),
            Self::Feature(name) => write!(f, "it uses {name}"),
            Self::TooLong => f.write_str("it is too long with its calls inlined"),
            Self::TooManyValues => f.write_str("it keeps too many values at once"),
            Self::TooManyResources => f.write_str("it reads too many textures or buffers of one kind"),
        }
    }
}

impl std::error::Error for Unsupported {}

pub(super) type Result<T> = std::result::Result<T, Unsupported>;
