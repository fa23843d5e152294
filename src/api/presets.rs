//! This module lets a host list, add, load and blend an effect's presets.

use std::path::PathBuf;
use std::time::Duration;

use super::error::Error;
use super::live_effect::LiveEffect;
use super::problem::Problem;
use crate::files::disk;
use crate::params::{Edit, PresetFolder};

impl LiveEffect {
    /// Returns the names of the effect's presets: those in its `presets` folder, then those that were added as text.
    pub fn presets(&self) -> Vec<String> {
        self.session.parameter_store().presets().iter().map(|path| disk::stem(path)).collect()
    }

    /// Adds a preset from the text of its file, for an effect that is [embedded](Self::embed). It does not load it.
    ///
    /// ```no_run
    /// # fn game(effect: &mut shaderlive::LiveEffect) -> Result<(), shaderlive::Error> {
    /// effect.add_preset("green", r##"{"version": 1, "values": {"tint": "#40ff60"}}"##)?;
    /// effect.load_preset("green")?;
    /// # Ok(()) }
    /// ```
    ///
    /// # Errors
    /// It fails with [`Error::InvalidPreset`] if the text is no preset, or if no preset's file could have this name.
    pub fn add_preset(&mut self, name: &str, text: &str) -> Result<(), Error> {
        let refusal = |reason| Error::InvalidPreset(Problem::new(self.whole_file().error(reason)));
        PresetFolder::check_name(name).map_err(refusal)?;
        self.edit_presets(Edit::EmbedPreset(format!("{name}.json").into(), disk::decode(text.as_bytes())))
    }

    /// Gives every parameter the preset's value, or its default where the preset has none. If the preset's file is
    /// saved later, the values follow it.
    ///
    /// # Errors
    /// It fails with [`Error::UnknownPreset`] or [`Error::InvalidPreset`].
    pub fn load_preset(&mut self, name: &str) -> Result<(), Error> {
        self.fade_to_preset(name, Duration::ZERO)
    }

    /// Loads a preset, and glides to its values over `duration` of real time.
    ///
    /// # Errors
    /// It fails with [`Error::UnknownPreset`] or [`Error::InvalidPreset`].
    pub fn fade_to_preset(&mut self, name: &str, duration: Duration) -> Result<(), Error> {
        self.edit_presets(Edit::Recall(Some(self.find_preset(name)?), duration))?;
        self.forget_early_edits();
        Ok(())
    }

    /// Gives every parameter a value between those of two presets: `from`'s at an `amount` of 0, and `to`'s at 1.
    /// Toggles, choices and files switch halfway.
    ///
    /// ```no_run
    /// # fn game(effect: &mut shaderlive::LiveEffect, wind: f32) -> Result<(), shaderlive::Error> {
    /// effect.blend_presets("breeze", "gale", wind)?;
    /// # Ok(()) }
    /// ```
    ///
    /// # Errors
    /// It fails with [`Error::UnknownPreset`] or [`Error::InvalidPreset`], and with [`Error::InvalidValue`] if `amount`
    /// is not a number.
    pub fn blend_presets(&mut self, from: &str, to: &str, amount: f32) -> Result<(), Error> {
        if amount.is_nan() {
            return Err(Error::InvalidValue("the amount of a blend must be a number from 0 to 1".into()));
        }
        let ends = [Some(self.find_preset(from)?), Some(self.find_preset(to)?)];
        let blend = Edit::Blend(ends, amount.clamp(0.0, 1.0).into());
        self.forget_early_edits();
        if self.session.parameter_store().effect().is_none() {
            self.early_edits.blend = Some(blend);
            return Ok(());
        }
        self.edit_presets(blend)
    }

    /// Names that differ only in letter case are one, as on most disks.
    fn find_preset(&self, name: &str) -> Result<PathBuf, Error> {
        let presets = self.session.parameter_store().presets();
        let exact = presets.iter().rfind(|path| disk::stem(path) == name);
        let found =
            exact.or_else(|| presets.iter().rfind(|path| disk::stem(path).to_lowercase() == name.to_lowercase()));
        found.cloned().ok_or_else(|| Error::UnknownPreset(name.to_owned()))
    }

    fn edit_presets(&mut self, edit: Edit) -> Result<(), Error> {
        self.session.edit(edit).map(drop).map_err(|problem| Error::InvalidPreset(Problem::new(problem)))
    }
}
