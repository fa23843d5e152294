//! This module reads an image or a model whole, within the limit on its size.

use std::path::Path;

use crate::files::disk;

const MAX_FILE_BYTES: u64 = 2 << 30;

pub fn read(path: &Path) -> Result<Vec<u8>, String> {
    disk::read_up_to(path, MAX_FILE_BYTES).map_err(|error| disk::reason(&error))
}
