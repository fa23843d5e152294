//! This module lays out the log: a count of fragments, and then a run of entries for each.

use super::site::SitePart;

/// A probe binds its log or its texture here.
pub const PROBE_BINDING: naga::ResourceBinding = naga::ResourceBinding { group: 2, binding: 0 };

/// The log holds this many of the fragments at one pixel.
pub const FRAGMENTS: u32 = 8;
/// A fragment's first entries are logged in order, up to this many.
pub const ORDERED_ENTRIES: u32 = 8192;
/// Past those, only the last value of each part is kept, in the spare entries that follow.
pub const ENTRIES: u32 = ORDERED_ENTRIES + 4096;
/// An entry starts with four words of value.
pub const ENTRY_BYTES: usize = 32;
/// This word of an entry holds its [`encode`]d site and part.
pub const ID_WORD: usize = 4;
/// This word of an entry holds its number in the fragment's sequence, from 1.
pub const SEQUENCE_WORD: usize = 5;
/// The count of fragments is padded no more than an entry needs, since naga's GLSL would leave out further padding.
pub const HEADER_BYTES: usize = 16;
/// The log has room for one more fragment, which all further ones overwrite.
pub const LOG_BYTES: usize = HEADER_BYTES + ENTRY_BYTES * ((FRAGMENTS + 1) * ENTRIES) as usize;

const PART_BITS: u32 = 8;

pub fn encode(id: SitePart) -> u32 {
    (id.site << PART_BITS | id.part) as u32
}

pub fn decode(word: u32) -> SitePart {
    SitePart { site: (word >> PART_BITS) as usize, part: word as usize & ((1 << PART_BITS) - 1) }
}
