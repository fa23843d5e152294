//! Owns one effect's values and presets, and applies the user's edits to them.

mod blending;
mod carrying;
mod keying;
mod saving;

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use super::assignment::{Assignment, spell_file};
use super::defaults;
use super::edit::{Edit, Selection};
use super::history::{FileChange, History, contents};
use super::keys::Ease;
use super::preset::Preset;
use super::preset_folder::PresetFolder;
use super::user_values::UserValues;
use super::values::Values;
use crate::diagnostic::{Diagnostic, File, Place};
use crate::dialect::{Material, materials_of};
use crate::effect::{BACKDROP, Effect, ParameterLocation, SlotKind, Widget};
use crate::files::{access, disk};
use crate::source::Options;

/// A crossfade to a preset.
/// The user's values are the preset's from the start, and only those that are shown lag behind.
#[derive(Debug)]
struct Fade {
    from: Values,
    to: Values,
    length: Duration,
    started: Option<Instant>,
    share: f64,
}

/// One of the two presets of a blend.
#[derive(Debug)]
struct BlendEnd {
    user_values: UserValues,
    values: Values,
}

#[derive(Debug)]
pub struct ParameterStore {
    /// This is the effect's file, as the user named it.
    path: PathBuf,
    pub preset_folder: PresetFolder,
    /// The effect's file is read with these options.
    pub options: Options,
    effect: Option<Arc<Effect>>,
    user_values: UserValues,
    history: History,
    in_gesture: bool,
    played: Values,
    /// These are the values at `time`.
    present: Values,
    time: f64,
    fade: Option<Fade>,
    /// These are the values as the preset has them.
    untweaked: Values,
    modified: bool,
    /// The two presets are kept while a blend is dragged, so that they are not read at each move.
    blend_ends: Option<[BlendEnd; 2]>,
    presets: Vec<PathBuf>,
    /// These Unity materials used the shader when it was opened. Finding them reads the whole project.
    materials: Vec<PathBuf>,
    /// A host gave these presets as text, and their paths are on no disk.
    embedded_presets: Vec<Arc<File>>,
    readings: u64,
    /// This is the current preset's file, as it was last read.
    preset: Option<Result<Preset, Diagnostic>>,
    preset_problems: Vec<Diagnostic>,
    assignment_problems: Vec<Diagnostic>,
}

impl ParameterStore {
    pub fn new(effect: &Path, user_values: UserValues) -> Self {
        Self::with_options(effect, user_values, Options::default())
    }

    pub fn with_options(effect: &Path, user_values: UserValues, options: Options) -> Self {
        let mut parameter_store = Self {
            path: effect.to_owned(),
            preset_folder: PresetFolder::of(effect),
            materials: if options.embedded { Vec::new() } else { materials_of(effect) },
            options,
            effect: None,
            user_values,
            history: History::default(),
            in_gesture: false,
            played: Values::default(),
            present: Values::default(),
            time: 0.0,
            fade: None,
            untweaked: Values::default(),
            modified: false,
            blend_ends: None,
            presets: Vec::new(),
            embedded_presets: Vec::new(),
            readings: 0,
            preset: None,
            preset_problems: Vec::new(),
            assignment_problems: Vec::new(),
        };
        parameter_store.reread_presets();
        parameter_store
    }

    /// Applies `--preset` and `--set`. With `fixed`, they hold through every later edit to a default.
    pub fn start_with(
        &mut self,
        preset: Option<&Path>,
        assignments: &[Assignment],
        fixed: bool,
    ) -> Result<(), Diagnostic> {
        if let Some(preset) = preset {
            let is_meant = |path: &&PathBuf| path.file_stem().is_some_and(|stem| stem.eq_ignore_ascii_case(preset));
            let material = |problem| self.materials.iter().find(is_meant).cloned().ok_or(problem);
            self.apply(Edit::LoadPreset(self.preset_folder.find(preset).or_else(material)?))?;
            // The preset outranks any default that was edited while the window was closed.
            self.user_values.defaults.clear();
        }
        self.user_values.assignments = assignments.to_vec();
        self.user_values.fixed = fixed;
        Ok(())
    }

    /// Applies `--over`, which is needed before there is an effect.
    pub fn start_over(&mut self, backdrop: &Path, effect: &Path) {
        let spelled = spell_file(SlotKind::Backdrop, backdrop, effect.parent().unwrap_or(Path::new("")));
        self.user_values.give(BACKDROP.into(), spelled.into());
        self.user_values.defaults.swap_remove(BACKDROP);
    }

    /// Moves to a new version of the effect.
    pub fn adopt(&mut self, effect: Arc<Effect>) {
        self.follow_preset(Some(&effect));
        let mut before = self.user_values.clone();
        self.user_values.follow_defaults(&effect);
        // An edited default that changes the picture is a step to undo.
        if before.tweaks != self.user_values.tweaks && before.values(&effect) != self.user_values.values(&effect) {
            before.assign(&effect);
            self.history.remember(before);
        }
        self.assignment_problems = self.user_values.assign(&effect);
        self.effect = Some(effect);
        self.blend_ends = None;
        self.check_preset();
    }

    pub fn effect(&self) -> Option<&Arc<Effect>> {
        self.effect.as_ref()
    }

    pub fn user_values(&self) -> &UserValues {
        &self.user_values
    }

    /// Returns the values at the clock's time.
    pub fn values(&self) -> &Values {
        &self.present
    }

    /// Returns the values to play. Unlike [`Self::values`], they do not change as the clock runs.
    pub fn played_values(&self) -> &Values {
        &self.played
    }

    /// Returns the values as they will be once a crossfade is over.
    pub fn settled_values(&self) -> &Values {
        self.fade.as_ref().map_or(&self.played, |fade| &fade.to)
    }

    pub fn presets(&self) -> &[PathBuf] {
        &self.presets
    }

    /// Returns the preset of a number key, if it has one. 0 stands for the defaults, which have no file.
    pub fn numbered_preset(&self, number: usize) -> Option<Option<PathBuf>> {
        number.checked_sub(1).map_or(Some(None), |index| self.presets.get(index).cloned().map(Some))
    }

    /// Returns a count that grows whenever the presets may have changed.
    pub fn readings(&self) -> u64 {
        self.readings
    }

    pub fn current_preset(&self) -> Option<&Path> {
        self.user_values.preset.as_deref()
    }

    /// Tells whether any value differs from the current preset's, or without one, from its default.
    pub fn is_modified(&self) -> bool {
        self.modified
    }

    /// Tells whether writing the values into the source would change it.
    pub fn has_defaults_to_write(&self, selection: Selection) -> bool {
        let mut changed = self.effect.iter().flat_map(|effect| defaults::changed(effect, &self.played, selection));
        changed.any(|parameter| defaults::site_of(parameter).is_some())
    }

    pub fn can_undo(&self) -> bool {
        self.history.can_undo()
    }

    pub fn can_redo(&self) -> bool {
        self.history.can_redo()
    }

    /// Returns what does not fit in the assignments and the current preset.
    pub fn problems(&self) -> impl Iterator<Item = &Diagnostic> {
        self.assignment_problems.iter().chain(&self.preset_problems)
    }

    /// Follows changes on disk. Tweaks stay, and so do the values of a preset that broke or vanished.
    pub fn reread_presets(&mut self) {
        // A path from the current folder stays good when that folder is renamed, and the preset folder's does not.
        let preset_folder = PresetFolder::of(&self.path);
        self.user_values.move_preset(&self.preset_folder, &preset_folder);
        self.preset_folder = preset_folder;
        self.presets = if self.options.embedded { Vec::new() } else { self.preset_folder.list() };
        self.presets.extend(self.materials.iter().filter(|path| path.exists()).cloned());
        self.presets.extend(self.embedded_presets.iter().map(|file| file.path.clone()));
        self.readings += 1;
        self.blend_ends = None;
        let current = self.current_preset().filter(|path| self.embedded_preset(path).is_some() || path.exists());
        self.preset = current.map(|path| self.read_preset(path));
        self.follow_preset(self.effect.clone().as_deref());
        self.check_preset();
    }

    /// A preset with a key that the effect cannot take counts as broken, and leaves the values as they are.
    fn follow_preset(&mut self, effect: Option<&Effect>) {
        if let Some(Ok(preset)) = &self.preset
            && effect.is_none_or(|effect| preset.check_keys(effect).is_ok())
        {
            self.user_values.follow_preset(preset, effect);
        }
    }

    /// Adds a preset that is on no disk, in place of an earlier one with the same path.
    fn embed_preset(&mut self, file: Arc<File>) -> Result<(), Diagnostic> {
        Preset::parse(&file)?;
        self.embedded_presets.retain(|known| known.path != file.path);
        self.embedded_presets.push(file);
        self.reread_presets();
        Ok(())
    }

    fn embedded_preset(&self, path: &Path) -> Option<&Arc<File>> {
        self.embedded_presets.iter().find(|file| file.path == path)
    }

    fn read_preset(&self, path: &Path) -> Result<Preset, Diagnostic> {
        self.embedded_preset(path).map_or_else(|| Preset::read(path), Preset::parse)
    }

    /// Reads a preset that is to be shown. Without a `path`, it is an empty one.
    fn load_preset(&self, path: Option<&Path>) -> Result<Preset, Diagnostic> {
        let preset = path.map(|path| self.read_preset(path)).transpose()?.unwrap_or_default();
        self.effect.iter().try_for_each(|effect| preset.check_keys(effect))?;
        Ok(preset)
    }

    fn check_preset(&mut self) {
        self.preset_problems = match (&self.preset, &self.effect) {
            (Some(Err(problem)), _) => vec![problem.clone()],
            (Some(Ok(preset)), Some(effect)) => preset.misfits_over(effect, self.user_values.backdrop().is_some()),
            _ => Vec::new(),
        };
        self.untweaked =
            self.effect.as_ref().map(|effect| self.user_values.untweaked().values(effect)).unwrap_or_default();
        self.resolve();
    }

    fn resolve(&mut self) {
        let Some(effect) = &self.effect else { return };
        let is_unchanged = self.user_values.tweaks.is_empty() && self.user_values.keys.is_empty();
        self.played = if is_unchanged { self.untweaked.clone() } else { self.user_values.values(effect) };
        self.modified = self.played != self.untweaked;
        if let Some(fade) = &mut self.fade {
            fade.to = std::mem::take(&mut self.played);
            self.played = fade.from.blend_at(&fade.to, fade.share, effect, self.time);
        }
        self.follow_time();
    }

    pub fn is_fading(&self) -> bool {
        self.fade.is_some()
    }

    /// Moves a crossfade on to `now`.
    pub fn advance(&mut self, now: Instant) {
        let (Some(fade), Some(effect)) = (&mut self.fade, &self.effect) else { return };
        let passed = (now - *fade.started.get_or_insert(now)).div_duration_f64(fade.length).min(1.0);
        fade.share = Ease::Smooth.apply(passed);
        self.played = fade.from.blend_at(&fade.to, fade.share, effect, self.time);
        if let Some(fade) = self.fade.take_if(|_| passed == 1.0) {
            self.played = fade.to;
        }
        self.follow_time();
    }

    /// Returns what to tell the user, if the result is not plain to see.
    pub fn apply(&mut self, edit: Edit) -> Result<Option<String>, Diagnostic> {
        if self.options.embedded && edit.writes_files() {
            return Err(Place::whole(&self.path).error("an embedded effect has no files to write to"));
        }
        let in_gesture = std::mem::take(&mut self.in_gesture);
        let mut user_values = self.user_values.clone();
        // A value that is set meanwhile leaves the fade to the others.
        if self.fade.take_if(|_| !matches!(edit, Edit::Set(..) | Edit::EndGesture | Edit::Recall(..))).is_some() {
            self.resolve();
        }
        let mut files = Vec::new();
        let mut notice = None;
        match edit {
            Edit::Set(name, components) => {
                self.set(&name, &components, in_gesture);
                return Ok(None);
            }
            Edit::Keys(lists) => return self.set_keys(lists, in_gesture).map(|()| None),
            Edit::EndGesture => return Ok(None),
            Edit::EmbedPreset(path, text) => return self.embed_preset(File::new(path, text)).map(|()| None),
            Edit::HostBackdrop(is_given) => {
                self.user_values.has_host_backdrop = is_given;
                self.check_preset();
                return Ok(None);
            }
            Edit::Undo | Edit::Redo => {
                if edit == Edit::Undo {
                    self.history.undo(&mut self.user_values)?;
                } else {
                    self.history.redo(&mut self.user_values)?;
                }
                self.user_values.has_host_backdrop = user_values.has_host_backdrop;
                self.reread_presets();
                return Ok(None);
            }
            Edit::SetFile(name, file) => {
                if let Some(effect) = &self.effect
                    && let Some(slot) = effect.slots.get(&name)
                {
                    user_values.tweaks.insert(name, spell_file(slot.kind, &file, effect.folder()).into());
                }
            }
            Edit::Reset(name) => user_values.reset(&name),
            Edit::ResetAll => {
                user_values.preset = None;
                user_values.follow_preset(&Preset::default(), None);
                user_values.drop_changes();
            }
            Edit::LoadPreset(path) => {
                user_values.follow_preset(&self.load_preset(Some(&path))?, self.effect.as_deref());
                user_values.drop_changes();
                user_values.preset = Some(path);
            }
            Edit::Recall(preset, length) => {
                let from = self.played.clone();
                self.apply(preset.map_or(Edit::ResetAll, Edit::LoadPreset))?;
                let fade = Fade { from, to: Values::default(), length, started: None, share: 0.0 };
                self.fade = Some(fade).filter(|_| !length.is_zero() && self.effect.is_some());
                self.resolve();
                return Ok(None);
            }
            Edit::Blend(presets, share) => return self.blend(&presets, share, in_gesture).map(|()| None),
            Edit::Randomise(seed) => {
                for (parameter, components) in
                    self.effect.iter().flat_map(|effect| self.played.randomised(effect, seed))
                {
                    user_values.set(parameter, &components);
                }
                if user_values == self.user_values {
                    notice = Some("Nothing here has a range to randomise within".into());
                }
            }
            Edit::Learn(name, component, controller) => {
                notice = controller.map(|controller| format!("{controller} now moves {name}"));
                user_values.learn(name, component, controller);
            }
            Edit::SavePreset(name) => {
                access::check_folders(&self.preset_folder.base, &self.preset_folder.path_for(&name)?)?;
                files.push(self.save(&name, &mut user_values)?);
                notice = Some(format!("Saved the preset “{}”", name.trim()));
            }
            Edit::RenamePreset(path, _) | Edit::DeletePreset(path) if Material::is_named(&path) => {
                return Err(Place::whole(&path).error("a material is left as it is; change it in Unity"));
            }
            Edit::RenamePreset(from, name) => {
                access::check_folders(&self.preset_folder.base, &from)?;
                files = self.rename(from, &name, &mut user_values)?;
            }
            Edit::DeletePreset(path) => {
                access::check_folders(&self.preset_folder.base, &path)?;
                notice = Some(format!("Deleted “{}”. Undo brings it back.", disk::stem(&path)));
                if user_values.preset.as_ref() == Some(&path) {
                    user_values.leave_preset();
                }
                files.push(FileChange::Content { from: contents(&path)?, path, to: None });
            }
            Edit::CarryOver(pairs) => notice = Some(self.carry_over(&pairs, &mut user_values, &mut files)?),
            Edit::Inherit(former) => notice = Some(self.inherit(*former, &mut user_values, &mut files)?),
            Edit::WriteDefaults(selection) => {
                let Some(effect) = &self.effect else { return Ok(None) };
                let (changes, summary) =
                    defaults::changes(effect, &self.played, selection, self.user_values.backdrop())?;
                files = changes;
                notice = Some(summary);
            }
        }
        if user_values != self.user_values || !files.is_empty() {
            self.history.record(self.user_values.clone(), files)?;
            self.user_values = user_values;
            self.reread_presets();
        }
        Ok(notice)
    }

    fn set(&mut self, name: &str, components: &[f64], in_gesture: bool) {
        let Some(parameter) = self.effect.as_ref().and_then(|effect| effect.parameter(name)) else {
            return;
        };
        // A button springs back, which leaves nothing to undo.
        let is_step = parameter.widget != Widget::Button;
        if is_step && !in_gesture {
            self.history.remember(self.user_values.clone());
        }
        self.user_values.set(parameter, components);
        if let Some(fade) = &mut self.fade {
            fade.from.tracks.shift_remove(name);
            fade.from.set(parameter, components.to_vec());
        }
        self.in_gesture = in_gesture || is_step;
        let is_override = matches!(parameter.location, ParameterLocation::Override { .. });
        if self.fade.is_some() || is_override || self.played.playing_track(name).is_some() {
            self.resolve();
        } else {
            self.played.set(parameter, self.user_values.value_of(parameter));
            self.modified = self.played != self.untweaked;
            self.follow_time();
        }
    }
}
