//! Watches for file events, and tells from them when a save has started or ended.
//!
//! Editors replace files as often as they rewrite them, so the folders are watched, not the files.

use std::collections::BTreeSet;
use std::path::{Component, Path, PathBuf};

use notify::event::{AccessKind, AccessMode, ModifyKind, RenameMode};
use notify::{Event, EventKind, EventKindMask, RecommendedWatcher, RecursiveMode, Watcher as _};

use super::protocol::Change;
use crate::files::disk;

/// This many folders above a file are watched, to see one of them deleted, renamed or restored.
const FOLDERS_ABOVE: usize = 3;
const MAX_LINKS: usize = 40;

/// A set of files whose changes all have the same consequence.
#[derive(Default)]
pub struct WatchedFiles {
    /// These paths are free of symbolic links, except as their last part.
    files: BTreeSet<CaselessPath>,
    /// Every `.json` file in this folder belongs to the set.
    json_folder: Option<CaselessPath>,
    /// These hold the files.
    nearest_folders: BTreeSet<PathBuf>,
}

/// An event spells a name as the disk does. Where that ignores case, the user may have spelled it otherwise. Where it
/// does not, a match with another file only costs a reading.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct CaselessPath(PathBuf);

impl CaselessPath {
    fn of(path: &Path) -> Self {
        Self(path.to_string_lossy().to_lowercase().into())
    }
}

impl WatchedFiles {
    pub fn new<'a>(files: impl IntoIterator<Item = &'a Path>, json_folder: Option<&Path>) -> Self {
        let mut links = BTreeSet::new();
        let mut files: BTreeSet<_> = files.into_iter().map(|file| real_path(file, &mut links)).collect();
        let json_folder = json_folder.map(|folder| real_path(folder, &mut links));
        files.extend(links);
        let nearest_folders = files.iter().filter_map(|file| file.parent()).chain(json_folder.as_deref());
        Self {
            nearest_folders: nearest_folders.map(Path::to_owned).collect(),
            files: files.iter().map(|file| CaselessPath::of(file)).collect(),
            json_folder: json_folder.as_deref().map(CaselessPath::of),
        }
    }

    /// Returns what `event` means for these files, if anything.
    pub fn change_from(&self, event: &Event) -> Option<Change> {
        if event.need_rescan() || self.is_about_folder(event) {
            return Some(Change::FolderChanged);
        }
        if !event.paths.iter().any(|path| self.contains(path)) {
            return None;
        }
        match event.kind {
            EventKind::Access(AccessKind::Close(AccessMode::Write))
            | EventKind::Modify(ModifyKind::Name(RenameMode::To)) => Some(Change::SaveFinished),
            // `Both` repeats the `From` and the `To` that came before it.
            EventKind::Access(_) | EventKind::Modify(ModifyKind::Name(RenameMode::Both)) => None,
            _ => Some(Change::SaveStarted),
        }
    }

    /// Returns whether `event` is about a folder on the way to these files.
    pub fn is_about_folder(&self, event: &Event) -> bool {
        let leads_here = |path: &PathBuf| {
            let path = CaselessPath::of(path);
            self.nearest_folders.iter().any(|folder| CaselessPath::of(folder).0.starts_with(&path.0))
        };
        !event.kind.is_access() && event.paths.iter().any(leads_here)
    }

    fn contains(&self, path: &Path) -> bool {
        let path = CaselessPath::of(path);
        let is_in_json_folder = self.json_folder.as_ref().is_some_and(|folder| path.0.parent() == Some(&folder.0));
        self.files.contains(&path) || (is_in_json_folder && disk::has_ending(&path.0, "json"))
    }

    fn folders_to_watch(&self) -> impl Iterator<Item = &Path> {
        self.nearest_folders
            .iter()
            .flat_map(|folder| folder.ancestors().filter(|folder| folder.is_dir()).take(FOLDERS_ABOVE))
    }
}

/// Returns the real path of a file that may not exist. Each symbolic link on the way is added to `links`.
fn real_path(path: &Path, links: &mut BTreeSet<PathBuf>) -> PathBuf {
    let absolute = std::path::absolute(path).unwrap_or_else(|_| path.into());
    let mut links_left = MAX_LINKS;
    follow_links(&absolute, links, &mut links_left)
}

fn follow_links(path: &Path, links: &mut BTreeSet<PathBuf>, links_left: &mut usize) -> PathBuf {
    let mut real = PathBuf::new();
    for component in path.components() {
        if component == Component::ParentDir {
            real.pop();
            continue;
        }
        real.push(component);
        if *links_left > 0
            && let Ok(target) = real.read_link()
        {
            *links_left -= 1;
            links.insert(real.clone());
            real.pop();
            real = follow_links(&real.join(target), links, links_left);
        }
    }
    real
}

pub struct Watcher {
    watcher: RecommendedWatcher,
    watched: BTreeSet<PathBuf>,
}

impl Watcher {
    pub fn new(on_event: impl Fn(Event) + Send + 'static) -> notify::Result<Self> {
        // The mask leaves out opens, which our own reads would fire.
        let config = notify::Config::default().with_event_kinds(EventKindMask::CORE | EventKindMask::ACCESS_CLOSE);
        let rescan = || Event::new(EventKind::Other).set_flag(notify::event::Flag::Rescan);
        let handler = move |event: notify::Result<Event>| on_event(event.unwrap_or_else(|_| rescan()));
        Ok(Self { watcher: RecommendedWatcher::new(handler, config)?, watched: BTreeSet::new() })
    }

    /// Watches the folders of these sets and no others. Returns the folders that were not watched before.
    pub fn watch_only(&mut self, sets: &[&WatchedFiles]) -> notify::Result<Vec<PathBuf>> {
        let wanted: BTreeSet<&Path> = sets.iter().flat_map(|set| set.folders_to_watch()).collect();
        for unwanted in self.watched.extract_if(.., |folder| !wanted.contains(folder.as_path())) {
            let _ = self.watcher.unwatch(&unwanted);
        }
        let mut added = Vec::new();
        for folder in wanted {
            if self.watched.insert(folder.to_owned()) {
                added.push(folder.to_owned());
                // A folder further up may be closed to us, or gone again, and neither hides a save.
                if let Err(error @ notify::Error { kind: notify::ErrorKind::MaxFilesWatch, .. }) =
                    self.watcher.watch(folder, RecursiveMode::NonRecursive)
                {
                    return Err(error);
                }
            }
        }
        Ok(added)
    }

    /// Drops every watch, since one on a folder that was replaced stays with the old folder.
    pub fn unwatch_all(&mut self) {
        for folder in std::mem::take(&mut self.watched) {
            let _ = self.watcher.unwatch(&folder);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_event_may_spell_a_name_in_another_case() {
        let watched = WatchedFiles::new([Path::new("/fx/ÉTÉ.wgsl")], Some(Path::new("/fx/Presets")));
        let change = |path: &str| watched.change_from(&Event::new(EventKind::Any).add_path(path.into()));
        assert!(matches!(change("/FX/été.WGSL"), Some(Change::SaveStarted)));
        assert!(matches!(change("/fx/presets/a.json"), Some(Change::SaveStarted)));
        assert!(matches!(change("/Fx"), Some(Change::FolderChanged)));
        assert!(change("/fx/hiver.wgsl").is_none());
    }
}
