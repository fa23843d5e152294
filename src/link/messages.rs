//! This module defines what windows and language servers tell each other, and how that is written to a stream.
//!
//! A file is named by its [identity](crate::files::disk::identity), since the two sides may spell its path differently.

use std::ffi::OsString;
use std::io::{self, Read, Write};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::diagnostic::line_ranges;
use crate::files::disk;

/// Programs link only if they agree on this. It must change whenever a message does.
pub const VERSION: u32 = 1;
/// This leaves room for the largest effect, and for the names of its files.
const MAX_BYTES: usize = disk::MAX_BYTES + (1 << 20);

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct EditorState {
    /// The window shows the unsaved texts if this is set. Otherwise it only builds them ahead of their save.
    pub follows_typing: bool,
    /// These are the window's files that have been edited and not saved, with their texts.
    pub unsaved: Vec<(OsString, String)>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct WindowState {
    /// These hold the code of the window's effect. The effect's own file comes first.
    pub files: Vec<OsString>,
    pub values: Vec<FileValues>,
}

/// These are the values that one file computed at the picked pixel.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FileValues {
    pub file: OsString,
    /// The values belong to the text that ran, and to no other.
    pub text: Fingerprint,
    /// Each has the number of a line, from 0, and the words to show at its end.
    pub lines: Vec<(u32, String)>,
}

/// This is equal for texts that have the same lines. Editors change line ends, and add one at the end of a file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Fingerprint(u64);

impl Fingerprint {
    pub fn of(text: &str) -> Self {
        let text = text.trim_end_matches(['\r', '\n']);
        let add_line = |hash, line| xxhash_rust::xxh3::xxh3_64_with_seed(&text.as_bytes()[line], hash);
        Self(line_ranges(text).fold(0, add_line))
    }
}

/// Writes a state with its length before it. In place of one that is too large, it writes the empty state.
pub fn write<State: Serialize + Default>(mut stream: impl Write, state: &State) -> io::Result<()> {
    let bytes = postcard::to_stdvec(state).map_err(io::Error::other)?;
    if bytes.len() > MAX_BYTES {
        return write(stream, &State::default());
    }
    stream.write_all(&(bytes.len() as u32).to_le_bytes())?;
    stream.write_all(&bytes)
}

pub fn read<State: DeserializeOwned>(mut stream: impl Read) -> io::Result<State> {
    let mut length = [0; 4];
    stream.read_exact(&mut length)?;
    let length = u32::from_le_bytes(length) as usize;
    if length > MAX_BYTES {
        return Err(io::Error::other("the message is too large"));
    }
    let mut bytes = vec![0; length];
    stream.read_exact(&mut bytes)?;
    postcard::from_bytes(&bytes).map_err(io::Error::other)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_state_arrives_whole_unless_it_is_too_large() {
        let arrived = |text: &str| {
            let mut bytes = Vec::new();
            let state = EditorState { follows_typing: true, unsaved: vec![("雨.wgsl".into(), text.into())] };
            write(&mut bytes, &state).unwrap();
            read::<EditorState>(&bytes[..]).unwrap().unsaved
        };
        assert_eq!(arrived("fn"), [("雨.wgsl".into(), "fn".to_owned())]);
        assert_eq!(arrived(&" ".repeat(MAX_BYTES)), []);
        let too_long = (MAX_BYTES as u32 + 1).to_le_bytes();
        assert!(read::<EditorState>(too_long.chain(io::repeat(0))).is_err());
    }

    #[test]
    fn a_fingerprint_ignores_line_ends_but_not_lines() {
        assert_eq!(Fingerprint::of("a\r\nb\r\n"), Fingerprint::of("a\nb"));
        assert_ne!(Fingerprint::of("\na\nb"), Fingerprint::of("a\nb"));
        assert_ne!(Fingerprint::of("ab"), Fingerprint::of("a\nb"));
    }
}
