//! Tells when a save has ended.
//!
//! Editors replace files as often as they rewrite them, so the folders are watched, not the files.

use std::collections::BTreeSet;
use std::path::{Component, Path, PathBuf};

use notify::event::{AccessKind, AccessMode, ModifyKind, RenameMode};
use notify::{Event, EventKind, EventKindMask, RecommendedWatcher, RecursiveMode, Watcher as _};

use crate::files::disk;

/// How many folders above a file are watched, to see one of them deleted, renamed or restored.
const FOLDERS_ABOVE: usize = 3;
const MAX_LINKS: usize = 40;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Change {
    /// A save may be under way.
    Started,
    Finished,
}

/// Files whose changes mean the same to us.
#[derive(Default)]
pub struct Interest {
    /// Free of symbolic links, except as the last part.
    files: BTreeSet<PathBuf>,
    /// Folders in which any `.json` file counts.
    json_folders: BTreeSet<PathBuf>,
}

impl Interest {
    pub fn new<'a>(files: impl IntoIterator<Item = &'a Path>, json_folder: Option<&Path>) -> Self {
        let mut links = BTreeSet::new();
        let files: Vec<_> = files.into_iter().map(|file| follow(file, &mut links)).collect();
        let json_folders = json_folder.map(|folder| follow(folder, &mut links)).into_iter().collect();
        Self { files: files.into_iter().chain(links).collect(), json_folders }
    }

    /// What `event` means for these files, if anything.
    pub fn judge(&self, event: &Event) -> Option<Change> {
        let is_mine = |path: &PathBuf| {
            let listed = path.parent().is_some_and(|folder| self.json_folders.contains(folder))
                && disk::has_ending(path, "json");
            listed || self.files.contains(path)
        };
        if event.need_rescan() || self.is_about_folder(event) {
            return Some(Change::Started);
        }
        event.paths.iter().any(is_mine).then_some(match event.kind {
            EventKind::Access(AccessKind::Close(AccessMode::Write))
            | EventKind::Modify(ModifyKind::Name(RenameMode::To)) => Change::Finished,
            // It repeats the `From` and the `To` that came before it.
            EventKind::Access(_) | EventKind::Modify(ModifyKind::Name(RenameMode::Both)) => return None,
            _ => Change::Started,
        })
    }

    /// Whether `event` is about a folder on the way to these files.
    pub fn is_about_folder(&self, event: &Event) -> bool {
        let leads_here = |path: &PathBuf| {
            self.files
                .iter()
                .filter_map(|file| file.parent())
                .chain(self.json_folders.iter().map(PathBuf::as_path))
                .any(|folder| folder.starts_with(path))
        };
        !event.kind.is_access() && event.paths.iter().any(leads_here)
    }

    fn folders(&self) -> impl Iterator<Item = &Path> {
        let nearest =
            self.files.iter().filter_map(|file| file.parent()).chain(self.json_folders.iter().map(PathBuf::as_path));
        let distinct: BTreeSet<&Path> = nearest.collect();
        distinct.into_iter().flat_map(|folder| folder.ancestors().filter(|folder| folder.is_dir()).take(FOLDERS_ABOVE))
    }
}

/// The real path of a file that may not exist. Each symbolic link on the way is added to `links`.
fn follow(path: &Path, links: &mut BTreeSet<PathBuf>) -> PathBuf {
    fn walk(path: &Path, links: &mut BTreeSet<PathBuf>, budget: &mut usize) -> PathBuf {
        let mut real = PathBuf::new();
        for component in path.components() {
            if component == Component::ParentDir {
                real.pop();
                continue;
            }
            real.push(component);
            if *budget > 0
                && let Ok(target) = real.read_link()
            {
                *budget -= 1;
                links.insert(real.clone());
                real.pop();
                real = walk(&real.join(target), links, budget);
            }
        }
        real
    }
    walk(&std::path::absolute(path).unwrap_or_else(|_| path.into()), links, &mut { MAX_LINKS })
}

pub struct Watcher {
    watcher: RecommendedWatcher,
    /// Whether a folder has been met that others can write to without an event here.
    pub misses_saves: bool,
    watched: BTreeSet<PathBuf>,
}

impl Watcher {
    pub fn new(on_event: impl Fn(Event) + Send + 'static) -> notify::Result<Self> {
        // Leaves out opens, which our own reads would fire.
        let config = notify::Config::default().with_event_kinds(EventKindMask::CORE | EventKindMask::ACCESS_CLOSE);
        let rescan = || Event::new(EventKind::Other).set_flag(notify::event::Flag::Rescan);
        let handler = move |event: notify::Result<Event>| on_event(event.unwrap_or_else(|_| rescan()));
        Ok(Self { watcher: RecommendedWatcher::new(handler, config)?, misses_saves: false, watched: BTreeSet::new() })
    }

    /// Watches the folders of `interests` and no others. Returns whether any is new: a file in it may
    /// have changed unseen, and must be read again.
    pub fn cover(&mut self, interests: &[&Interest]) -> notify::Result<bool> {
        let wanted: BTreeSet<&Path> = interests.iter().flat_map(|interest| interest.folders()).collect();
        for unwanted in self.watched.extract_if(.., |folder| !wanted.contains(folder.as_path())) {
            let _ = self.watcher.unwatch(&unwanted);
        }
        let mut any_new = false;
        for folder in wanted {
            if self.watched.insert(folder.to_owned()) {
                any_new = true;
                self.misses_saves |= super::poller::is_remote(folder);
                // A folder further up may be closed to us, or gone again; neither hides a save.
                if let Err(error @ notify::Error { kind: notify::ErrorKind::MaxFilesWatch, .. }) =
                    self.watcher.watch(folder, RecursiveMode::NonRecursive)
                {
                    return Err(error);
                }
            }
        }
        Ok(any_new)
    }

    /// Drops every watch, since one on a folder that was replaced stays with the old folder.
    pub fn forget(&mut self) {
        for folder in std::mem::take(&mut self.watched) {
            let _ = self.watcher.unwatch(&folder);
        }
    }
}
