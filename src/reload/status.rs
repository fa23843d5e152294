//! What the status line says about reloading.

use std::time::Instant;

/// The most that a reload had to do.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ReloadKind {
    Cached,
    Patched,
    /// The picture is a preview, and the build is still under way.
    Previewed,
    Compiled,
}

impl std::fmt::Display for ReloadKind {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(match self {
            Self::Cached => "nothing to build",
            Self::Patched => "numbers patched",
            Self::Previewed => "previewed",
            Self::Compiled => "compiled",
        })
    }
}

/// The save that a program is the first to show.
#[derive(Clone, Copy, Debug)]
pub struct ShownSave {
    pub kind: ReloadKind,
    pub saved_at: Instant,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Activity {
    /// The picture is older than the file, or is only a preview of it.
    Compiling,
    /// The picture is current, and builds that make it faster to run or to edit are still to come.
    Optimising,
    Idle,
}
