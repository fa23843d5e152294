//! Finds saves by looking, for disks that send no events.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use crate::files::disk::{self, Stamp};

const SHORTEST_REST: Duration = Duration::from_millis(100);
const LONGEST_REST: Duration = Duration::from_secs(2);
/// On a slow disk, it rests this many times as long as it looked.
const REST_FACTOR: u32 = 10;

/// Differs once a file has been saved.
#[derive(PartialEq)]
pub struct Sign {
    path: PathBuf,
    stamp: Option<Stamp>,
    hash: Option<u64>,
}

impl Sign {
    /// Reads it: two saves can have one time and length, and a network mount may answer for those from its cache.
    pub fn of_text(path: &Path) -> Self {
        let hash = disk::read_bytes(path).ok().map(|bytes| xxhash_rust::xxh3::xxh3_64(&bytes));
        Self { hash, ..Self::of(path) }
    }

    pub fn of(path: &Path) -> Self {
        Self { path: path.into(), stamp: Stamp::of(path), hash: None }
    }
}

pub struct Poller {
    pub due: Instant,
    /// Of the sources, and of the presets.
    seen: [Vec<Sign>; 2],
}

impl Poller {
    pub fn new() -> Self {
        Self { due: Instant::now(), seen: Default::default() }
    }

    /// Whether each set differs from the last time.
    pub fn look(&mut self, signs: impl FnOnce() -> [Vec<Sign>; 2]) -> [bool; 2] {
        let started = Instant::now();
        let before = std::mem::replace(&mut self.seen, signs());
        self.due = Instant::now() + (started.elapsed() * REST_FACTOR).clamp(SHORTEST_REST, LONGEST_REST);
        [0, 1].map(|set| before[set] != self.seen[set])
    }
}

/// Whether `folder` is on a kind of mount that others write to without an event here.
#[cfg(target_os = "linux")]
pub fn is_remote(folder: &Path) -> bool {
    /// NFS, SMB, SMB2, CIFS, 9p (WSL's drives), FUSE (sshfs, virtiofs), VirtualBox and Ceph.
    const KINDS: [u32; 8] =
        [0x6969, 0x517b, 0xfe53_4d42, 0xff53_4d42, 0x0102_1997, 0x6573_5546, 0x786f_4256, 0x00c3_6400];
    let Ok(path) = std::ffi::CString::new(folder.as_os_str().as_encoded_bytes()) else { return false };
    let mut mount = std::mem::MaybeUninit::<libc::statfs>::uninit();
    // SAFETY: both pointers are valid for the call, which fills `mount` if it returns 0.
    unsafe {
        libc::statfs(path.as_ptr(), mount.as_mut_ptr()) == 0 && KINDS.contains(&(mount.assume_init().f_type as u32))
    }
}

#[cfg(not(target_os = "linux"))]
pub fn is_remote(_: &Path) -> bool {
    false
}
