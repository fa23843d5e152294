//! This module reads wgshadertoy's .wgs files, which hold a name, a count of textures, a version, the code, and then
//! the textures.

use std::ffi::CStr;
use std::path::{Path, PathBuf};

use crate::files::disk;

const MAX_BYTES: u64 = 1 << 30;

pub struct Wgs {
    pub name: String,
    pub code: String,
    /// Each texture has its size and its RGBA bytes.
    pub textures: Vec<([u32; 2], Vec<u8>)>,
}

impl Wgs {
    pub fn read(path: &Path) -> std::io::Result<Self> {
        Self::parse(&disk::read_up_to(path, MAX_BYTES)?).ok_or_else(|| std::io::Error::other("it is cut short"))
    }

    fn parse(mut bytes: &[u8]) -> Option<Self> {
        let text = |bytes: &mut &[u8]| {
            let text = CStr::from_bytes_until_nul(bytes).ok()?;
            bytes.split_off(..=text.count_bytes()).map(|_| text.to_string_lossy().into_owned())
        };
        let name = text(&mut bytes)?;
        let count = *bytes.split_off_first()?;
        let _version = bytes.split_off(..4)?;
        let code = text(&mut bytes)?;
        let texture = |_| {
            let mut side = || Some(u32::from_le_bytes(bytes.split_off(..4)?.try_into().ok()?));
            let size = [side()?, side()?];
            let length = (size[0] as usize * size[1] as usize).checked_mul(4).filter(|&length| length > 0)?;
            Some((size, bytes.split_off(..length)?.to_vec()))
        };
        Some(Self { name, code, textures: (0..count).map(texture).collect::<Option<_>>()? })
    }

    /// `a.wgs#1` names the second texture of `a.wgs`.
    pub fn texture_named(path: &Path) -> Option<(PathBuf, usize)> {
        let (file, index) = path.to_str()?.rsplit_once('#')?;
        Some((PathBuf::from(file), index.parse().ok()?)).filter(|(file, _)| disk::has_ending(file, "wgs"))
    }
}
