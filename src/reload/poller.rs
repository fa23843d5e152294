//! Finds saves by looking at the files, for disks that send no events.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use super::protocol::Change;
use crate::files::disk::{self, Stamp};

const SHORTEST_REST: Duration = Duration::from_millis(100);
const LONGEST_REST: Duration = Duration::from_secs(2);
/// On a slow disk, the poller rests this many times as long as it looked.
const REST_FACTOR: u32 = 10;

/// This differs once its file has been saved.
#[derive(PartialEq)]
struct Fingerprint {
    stamp: Option<Stamp>,
    hash: Option<u64>,
}

/// The state of some files at one moment.
#[derive(Default, PartialEq)]
pub struct Snapshot(BTreeMap<PathBuf, Fingerprint>);

impl Snapshot {
    /// The `texts` are read and hashed, since two saves can have one time and length, and a network mount may
    /// answer for those from its cache. The `others` may be large, so their time and length must do.
    pub fn take<'a>(
        texts: impl IntoIterator<Item = &'a PathBuf>,
        others: impl IntoIterator<Item = &'a PathBuf>,
    ) -> Self {
        let mut files = BTreeMap::new();
        for path in others {
            files.insert(path.clone(), Fingerprint { stamp: Stamp::of(path), hash: None });
        }
        for path in texts {
            let hash = disk::read_bytes(path).ok().map(|bytes| xxhash_rust::xxh3::xxh3_64(&bytes));
            files.insert(path.clone(), Fingerprint { stamp: Stamp::of(path), hash });
        }
        Self(files)
    }

    /// Becomes `newer`, and returns what has changed. A file that is new to the list is not known to have been saved.
    fn update(&mut self, newer: Self) -> Option<Change> {
        let older = std::mem::replace(self, newer);
        if self.0.iter().any(|(path, new)| older.0.get(path).is_some_and(|old| old != new)) {
            Some(Change::SaveFinished)
        } else {
            (*self != older).then_some(Change::Unknown)
        }
    }
}

pub struct PolledChanges {
    pub sources: Option<Change>,
    pub presets: Option<Change>,
}

pub struct Poller {
    due: Instant,
    sources: Snapshot,
    presets: Snapshot,
}

impl Poller {
    pub fn new() -> Self {
        Self { due: Instant::now(), sources: Snapshot::default(), presets: Snapshot::default() }
    }

    pub fn due(&self) -> Instant {
        self.due
    }

    /// Takes both snapshots, and compares them with the last ones. The time that they take decides the next rest.
    pub fn look(&mut self, sources: impl FnOnce() -> Snapshot, presets: impl FnOnce() -> Snapshot) -> PolledChanges {
        let started = Instant::now();
        let changes =
            PolledChanges { sources: self.sources.update(sources()), presets: self.presets.update(presets()) };
        self.due = Instant::now() + (started.elapsed() * REST_FACTOR).clamp(SHORTEST_REST, LONGEST_REST);
        changes
    }
}

/// Returns whether `folder` is on a kind of mount that others write to without an event here.
#[cfg(target_os = "linux")]
pub fn is_remote(folder: &Path) -> bool {
    /// These are NFS, SMB, SMB2, CIFS, 9p (WSL's drives), FUSE (sshfs, virtiofs), VirtualBox and Ceph.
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
