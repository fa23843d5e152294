//! This module holds the errors that a host's calls can return.

use std::fmt;

use super::problem::Problem;

/// This says why a call on a [`LiveEffect`](super::LiveEffect) did nothing.
///
/// Mistakes in an effect's files are not errors of a call. [`problems`](super::LiveEffect::problems) lists those.
#[derive(Debug)]
#[non_exhaustive]
pub enum Error {
    /// The effect's file is missing, or the system refused a thread or a file watcher.
    Io(std::io::Error),
    /// No version of the effect could be built, or its newest text could not. These are the errors.
    Build(Vec<Problem>),
    /// The build was still running when the time was up.
    TimedOut,
    /// The effect has no parameter of this name.
    UnknownParameter(String),
    /// The value does not fit the parameter. The text says what would.
    InvalidValue(String),
    /// The effect has no preset of this name.
    UnknownPreset(String),
    /// The preset cannot be read.
    InvalidPreset(Problem),
    /// The texture cannot be used under this name. The text says why.
    InvalidTexture(String),
    /// The view or the projection has no inverse, or holds a number that is not finite.
    InvalidCamera,
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Io(error) => error.fmt(f),
            Self::Build(problems) => {
                let lines: Vec<String> = problems.iter().map(Problem::to_string).collect();
                f.write_str(&lines.join("\n"))
            }
            Self::TimedOut => f.write_str("the effect was not built in time"),
            Self::UnknownParameter(name) => write!(f, "the effect has no parameter `{name}`"),
            Self::UnknownPreset(name) => write!(f, "the effect has no preset `{name}`"),
            Self::InvalidPreset(problem) => problem.fmt(f),
            Self::InvalidValue(reason) | Self::InvalidTexture(reason) => f.write_str(reason),
            Self::InvalidCamera => f.write_str("the camera's view and projection must be finite, and have inverses"),
        }
    }
}

impl std::error::Error for Error {}

impl From<std::io::Error> for Error {
    fn from(error: std::io::Error) -> Self {
        Self::Io(error)
    }
}
