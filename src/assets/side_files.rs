//! This module remembers which files each model names, so that a save of one of those loads the model again.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use super::mesh::side_files_of;
use super::request::StampedFile;
use super::slot_request::SlotRequest;
use crate::effect::SlotKind;
use crate::files::disk::Stamp;

/// Listing a model's files reads all of it, so a list is kept until the model or one of those files changes.
#[derive(Default)]
pub struct SideFiles {
    /// Each list starts with the model itself.
    lists: HashMap<PathBuf, Vec<StampedFile>>,
}

impl SideFiles {
    /// Gives each request for a model the present stamps of its files, and forgets all other models.
    pub fn stamp(&mut self, orders: &mut [SlotRequest]) {
        let mut earlier = std::mem::take(&mut self.lists);
        for order in orders.iter_mut().filter(|order| order.request.kind == SlotKind::Mesh) {
            let Some(path) = order.request.origin.path().map(Path::to_owned) else { continue };
            let list = self.lists.entry(path).or_insert_with_key(|path| {
                let is_current = |list: &Vec<StampedFile>| list.iter().all(|(file, stamp)| Stamp::of(file) == *stamp);
                earlier.remove(path).filter(is_current).unwrap_or_else(|| list_files(path))
            });
            order.request.side_files = list[1..].to_vec();
        }
    }
}

fn list_files(model: &Path) -> Vec<StampedFile> {
    let stamped = |path: PathBuf| (path.clone(), Stamp::of(&path));
    let mut files = vec![stamped(model.to_owned())];
    files.extend(side_files_of(model).into_iter().map(|file| stamped(model.with_file_name(file.name))));
    files
}
