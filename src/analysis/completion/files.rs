//! This module completes `#include` lines, and the paths in them and in annotations.

use std::path::{Path, PathBuf};

use super::library::MODULES;
use super::ranking::Offers;
use crate::analysis::answers::{Completion, Kind};
use crate::analysis::cursor;
use crate::analysis::hover::library_heading;
use crate::diagnostic::{Place, line_from};
use crate::files::disk;
use crate::source::Options;
use crate::syntax::token::is_word;

/// No more of a folder's entries are looked at, so that a huge one cannot hold up typing.
const MOST_ENTRIES: usize = 5000;

/// The cursor is in a line that starts with `#`.
pub fn offer_in_directive(cursor: &Place, options: &Options, offers: &mut Offers) {
    let directive = cursor::line_before(cursor).trim_start()[1..].trim_start();
    let Some(target) = directive.strip_prefix("include").filter(|rest| !rest.is_empty()).map(str::trim_start) else {
        if directive.chars().all(is_word) {
            let docs = "Inserts a file of yours, or with `<name>` one from the library.";
            offers.add("include", || Completion::new("include", Kind::Keyword, "#include \"file.wgsl\"", docs));
        }
        return;
    };
    if let Some(path) = target.strip_prefix('"').filter(|path| !path.contains('"')) {
        let is_shader = |path: &Path| disk::has_ending(path, "wgsl") && path != cursor.file.path;
        offer_paths(path, &options.include_dirs, is_shader, offers);
    } else if target.strip_prefix('<').is_some_and(|name| name.chars().all(is_word)) || target.is_empty() {
        for module in MODULES.iter() {
            let label = if target.is_empty() { format!("<{}>", module.name) } else { module.name.into() };
            offers.add(module.name, || Completion::new(label, Kind::File, "", library_heading(&module.file.text)));
        }
    }
}

/// `typed` is the path from its quote to the cursor. It leads from the folder of the cursor's file, or from one of
/// `other_folders`.
pub fn offer_paths(typed: &str, other_folders: &[PathBuf], suits: impl Fn(&Path) -> bool, offers: &mut Offers) {
    let file = offers.cursor.file.clone();
    let offset = offers.cursor.range.start;
    let (subfolder, name) = typed.split_at(typed.rfind(['/', '\\']).map_or(0, |slash| slash + 1));
    let rest = &file.text[line_from(&file.text, offset)];
    offers.range =
        offset - name.len()..offset + rest.find(['"', '\'', '/']).filter(|_| rest.contains(['"', '\''])).unwrap_or(0);

    let folders = file.path.parent().into_iter().chain(other_folders.iter().map(PathBuf::as_path));
    let listings = folders.filter_map(|folder| std::fs::read_dir(folder.join(subfolder.replace('\\', "/"))).ok());
    let entries = listings.flat_map(|listing| listing.flatten().take(MOST_ENTRIES));
    let mut found: Vec<(bool, String)> = entries
        .filter_map(|entry| {
            let name = entry.file_name().into_string().ok().filter(|name| !name.starts_with('.'))?;
            let is_folder = entry.path().is_dir();
            (is_folder || suits(&entry.path())).then_some((is_folder, name))
        })
        .collect();
    found.sort();
    for (is_folder, name) in found {
        let (label, kind) = if is_folder { (format!("{name}/"), Kind::Folder) } else { (name, Kind::File) };
        offers.add(&label, || Completion::new(&label, kind, "", ""));
    }
}
