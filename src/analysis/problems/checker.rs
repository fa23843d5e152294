//! This module keeps the problems of an editor's open files up to date. It checks only the effects that have changed.

use std::collections::{HashMap, HashSet};
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::check::{AssetOutcome, check};
use super::{glsl_errors, owner, wgsl_errors};
use crate::assets::AssetRequest;
use crate::diagnostic::{Diagnostic, File, Place};
use crate::effect::{self, Outline};
use crate::files::{access, disk};
use crate::params::PresetFolder;
use crate::source::{Options, Source, embedded};
use crate::syntax::Tree;
use crate::syntax::token::{Kind, Tokens};

/// Each error behind the first takes one more reading of the whole text. So a short text may have more of them.
const FURTHER_ERRORS: RangeInclusive<usize> = 4..=19;
/// Reading this many bytes takes about 15 ms.
const BYTES_TO_READ_AGAIN: usize = 160_000;

/// This is what the editor has open.
#[derive(Clone, Default)]
pub struct Workspace {
    /// Its `unsaved` has the text of every open file.
    pub options: Options,
    pub folders: Vec<PathBuf>,
    /// Windows show these effects, so they are ours whatever their text.
    pub shown: Vec<PathBuf>,
}

pub struct Findings {
    /// Each is in a file that an editor can open.
    pub problems: Vec<Diagnostic>,
    /// This has the effect of each open file that is a part of one.
    pub effects: HashMap<PathBuf, PathBuf>,
    /// The outcomes of these are wanted in [`Checker::note_asset`]. Each is asked for once.
    pub assets_to_load: Vec<AssetRequest>,
}

struct OpenFile {
    text: Arc<str>,
    identity: PathBuf,
    is_effect: bool,
    /// This is filled in once the disk has been searched for an effect that the file is a part of.
    owner_on_disk: Option<Option<PathBuf>>,
}

/// This is the outcome for one effect, or for one file of WGSL that belongs to none.
struct Checked {
    problems: Vec<Diagnostic>,
    /// These are the identities of the files that were read or looked for.
    dependencies: HashSet<PathBuf>,
    preset_folder: Option<PathBuf>,
    assets: Vec<AssetRequest>,
}

impl Checked {
    fn depends_on(&self, identity: &Path) -> bool {
        self.dependencies.contains(identity)
            || self.preset_folder.as_deref().is_some_and(|folder| is_preset_in(folder, identity))
    }
}

fn is_preset_in(folder: &Path, identity: &Path) -> bool {
    identity.parent() == Some(folder) && disk::has_ending(identity, "json")
}

#[derive(Clone, PartialEq, Eq, Hash)]
enum Subject {
    Effect(PathBuf),
    /// This is WGSL with no pass that no known effect includes.
    Lone(PathBuf),
}

#[derive(Default)]
pub struct Checker {
    workspace: Workspace,
    open: HashMap<PathBuf, OpenFile>,
    checked: HashMap<Subject, Checked>,
    /// An asset has `None` while it is being loaded.
    assets: HashMap<AssetRequest, Option<AssetOutcome>>,
    assets_to_load: Vec<AssetRequest>,
}

impl Checker {
    /// Notes that a file has been written, made or removed.
    pub fn note_disk_change(&mut self, path: &Path) {
        let identity = disk::identity(path);
        self.checked.retain(|_, checked| !checked.depends_on(&identity));
        for file in self.open.values_mut().filter(|file| file.identity != identity) {
            file.owner_on_disk = None;
        }
    }

    pub fn note_asset(&mut self, request: AssetRequest, outcome: AssetOutcome) {
        self.checked.retain(|_, checked| !checked.assets.contains(&request));
        self.assets.insert(request, Some(outcome));
    }

    pub fn set_workspace(&mut self, workspace: Workspace) {
        let mut old = std::mem::take(&mut self.open);
        if workspace.options.include_dirs != self.workspace.options.include_dirs {
            self.checked.clear();
            old.clear();
        }
        let mut changed = Vec::new();
        for (path, text) in &workspace.options.unsaved {
            let file = match old.remove(path) {
                Some(file) if Arc::ptr_eq(&file.text, text) => file,
                earlier => {
                    let identity = disk::identity(path);
                    changed.push(identity.clone());
                    let is_effect = owner::is_effect(&File::new(path, &**text));
                    let owner_on_disk = earlier.and_then(|file| file.owner_on_disk);
                    OpenFile { text: text.clone(), identity, is_effect, owner_on_disk }
                }
            };
            self.open.insert(path.clone(), file);
        }
        changed.extend(old.into_values().map(|closed| closed.identity));
        self.checked.retain(|_, checked| !changed.iter().any(|identity| checked.depends_on(identity)));
        self.workspace = workspace;
    }

    /// Call this on a thread from [`crate::stack::spawn`].
    pub fn findings(&mut self) -> Findings {
        let shown: Vec<PathBuf> = self.workspace.shown.iter().map(|path| disk::identity(path)).collect();
        let paths = self.workspace.options.unsaved.iter().map(|(path, _)| path.clone());
        let (mut effects, parts): (Vec<PathBuf>, Vec<PathBuf>) =
            paths.partition(|path| self.open[path].is_effect || shown.contains(&self.open[path].identity));
        let mut owners = HashMap::new();
        let mut lone = Vec::new();
        for part in parts {
            match self.owner_of(&part, &effects) {
                Some(owner) => {
                    if !effects.contains(&owner) {
                        effects.push(owner.clone());
                    }
                    owners.insert(part, owner);
                }
                None if disk::has_ending(&part, "wgsl") => lone.push(Subject::Lone(part)),
                None => {}
            }
        }

        let subjects: Vec<Subject> = effects.into_iter().map(Subject::Effect).chain(lone).collect();
        let mut problems: Vec<Diagnostic> =
            subjects.iter().flat_map(|subject| self.checked(subject).problems.clone()).collect();
        // Effects that share an include would each report its problems.
        let mut seen = HashSet::new();
        problems.retain(|problem| {
            let Place { file, range } = problem.place();
            seen.insert((disk::identity(&file.path), range.clone(), problem.message.clone()))
        });
        self.checked.retain(|subject, _| subjects.contains(subject));
        self.assets.retain(|request, _| self.checked.values().any(|checked| checked.assets.contains(request)));
        Findings { problems, effects: owners, assets_to_load: std::mem::take(&mut self.assets_to_load) }
    }

    /// Prefers one of `effects`, which are checked anyway, to one that is found on disk.
    fn owner_of(&mut self, part: &Path, effects: &[PathBuf]) -> Option<PathBuf> {
        let identity = self.open[part].identity.clone();
        if let Some(effect) = effects.iter().find(|effect| self.effect_reads(effect, &identity)) {
            return Some(effect.clone());
        }
        let Workspace { options, folders, .. } = &self.workspace;
        let file = self.open.get_mut(part)?;
        let on_disk = file.owner_on_disk.get_or_insert_with(|| owner::find(part, folders, options)).clone();
        on_disk.filter(|effect| self.effect_reads(effect, &identity))
    }

    fn effect_reads(&mut self, effect: &Path, identity: &Path) -> bool {
        self.checked(&Subject::Effect(effect.to_owned())).depends_on(identity)
    }

    fn checked(&mut self, subject: &Subject) -> &Checked {
        if !self.checked.contains_key(subject) {
            let checked = match subject {
                Subject::Effect(path) => self.check_effect(path),
                Subject::Lone(path) => check_lone(path, &self.workspace.options),
            };
            self.checked.insert(subject.clone(), checked);
        }
        &self.checked[subject]
    }

    fn check_effect(&mut self, path: &Path) -> Checked {
        let preset_folder = PresetFolder::of(path);
        let folder_identity = disk::identity(&preset_folder.folder);
        let mut presets = preset_folder.list();
        let never_saved = self.open.iter().filter(|(path, _)| !path.exists());
        presets.extend(
            never_saved
                .filter(|(_, file)| is_preset_in(&folder_identity, &file.identity))
                .map(|(path, _)| path.clone()),
        );

        let mut assets = Vec::new();
        let known_outcome = |request: &AssetRequest| {
            assets.push(request.clone());
            let ask = || {
                self.assets_to_load.push(request.clone());
                None
            };
            self.assets.entry(request.clone()).or_insert_with(ask).clone()
        };
        let mut report = check(path, &presets, &self.workspace.options, known_outcome);
        // The chain of backdrops is read up to the first file that has an error.
        if let Some(last) = report.sources.last().filter(|_| report.effect.is_none()) {
            report.problems.extend(further_errors(last, &report.problems));
            report.problems.extend(misspelt_annotations(last));
        }
        let read = report.sources.iter().flat_map(|source| &source.dependencies).map(PathBuf::as_path);
        let dependencies = read.chain(assets.iter().filter_map(|request| request.origin.path()));
        Checked {
            problems: in_editable_files(report.problems, path, &self.workspace.options),
            dependencies: dependencies.chain([path]).map(disk::identity).collect(),
            preset_folder: Some(folder_identity),
            assets,
        }
    }
}

/// Returns the errors of `source` that the first error among `problems` hides.
fn further_errors(source: &Source, problems: &[Diagnostic]) -> Vec<Diagnostic> {
    let is_c_like = source.dialect.is_c_like();
    let Some(first) = problems.iter().find(|problem| problem.is_error()) else { return Vec::new() };
    let length = source.text.len().max(source.root.text.len()).max(1);
    let most = (BYTES_TO_READ_AGAIN / length).clamp(*FURTHER_ERRORS.start(), *FURTHER_ERRORS.end());
    // An error of the source itself, such as a missing include, leaves its text incomplete.
    match (is_c_like, source.problems.contains(first)) {
        (true, true) => glsl_errors::after(source, first, most),
        (false, false) => wgsl_errors::after(source, first, most),
        _ => Vec::new(),
    }
}

/// Returns the warnings that need no module, so that they do not come and go with each error in the code.
fn misspelt_annotations(source: &Source) -> Vec<Diagnostic> {
    let mut problems = Vec::new();
    if let Ok(tree) = Tree::parse_within_limits(&source.text) {
        Outline::scan(source, &tree, &mut problems);
    }
    // The others may come from a declaration that is half typed.
    problems.retain(|problem| !problem.is_error() && !problem.fixes.is_empty());
    problems
}

/// An include may use the names of whichever effect includes it, so a name that is not declared is no error here.
fn check_lone(path: &Path, options: &Options) -> Checked {
    let source = Source::open(path, options);
    let mut problems = source.problems.clone();
    // A `#` that is left is a directive of some dialect, which cannot be followed without the effect.
    let has_directives = Tokens::new(&source.text).any(|token| token.kind == Kind::Symbol('#'));
    if !has_directives && !problems.iter().any(Diagnostic::is_error) {
        problems.extend(effect::code_error(&source));
        problems.extend(further_errors(&source, &problems));
        problems.retain(|problem| !effect::is_unknown_name(problem));
    }
    Checked {
        problems: in_editable_files(problems, path, options),
        dependencies: source.dependencies.iter().map(|path| disk::identity(path)).collect(),
        preset_folder: None,
        assets: Vec::new(),
    }
}

/// Moves each problem that has no file, such as one in the library or in a tab of an export, into the effect's own.
/// The first error in another file is pointed to from there too, since it is why the effect does not run.
fn in_editable_files(problems: Vec<Diagnostic>, effect: &Path, options: &Options) -> Vec<Diagnostic> {
    let Ok(root) = options.read(effect, access::check_effect) else { return problems };
    let mut has_error = problems.iter().any(|problem| problem.is_error() && problem.place().file.path == effect);
    let mut placed = Vec::new();
    for problem in problems {
        let path = &problem.place().file.path;
        if path == effect {
            placed.push(problem);
        } else if !path.exists() && options.read(path, |_| Ok(())).is_err() {
            placed.push(pointer_to(&problem, &root));
        } else {
            if !has_error && problem.is_error() && !disk::has_ending(path, "json") {
                has_error = true;
                placed.push(pointer_to(&problem, &root));
            }
            placed.push(problem);
        }
    }
    placed
}

/// Repeats a problem of another file in `root`, at a place that it explains or else where `root` names that file.
fn pointer_to(problem: &Diagnostic, root: &Arc<File>) -> Diagnostic {
    let elsewhere = problem.place();
    let name = elsewhere.file.path.file_name().unwrap_or_default().to_string_lossy();
    let own_label = problem.labels().iter().find(|label| label.place.file.path == root.path);
    let mention = || root.place(root.text.find(&*name).map_or(0..0, |at| at..at + name.len()));
    let place = own_label.map_or_else(mention, |label| label.place.clone());
    let mut pointer = place.error(format!("in {name}, line {}: {}", elsewhere.line(), problem.message));
    pointer.severity = problem.severity;
    pointer.notes.clone_from(&problem.notes);
    let can_be_opened = embedded::is_library(&elsewhere.file.path) || elsewhere.file.path.exists();
    if can_be_opened { pointer.see(elsewhere.clone(), "it is here") } else { pointer }
}
