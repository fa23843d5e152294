//! Sets the user's values to a blend of two presets.

use std::path::{Path, PathBuf};

use super::{BlendEnd, ParameterStore};
use crate::diagnostic::Diagnostic;
use crate::effect::Effect;
use crate::params::mix::blendable;
use crate::params::user_values::UserValues;

impl ParameterStore {
    /// The nearer preset becomes the current one. Each value that differs from it becomes a tweak, and each that has
    /// keys in either preset gets keys that follow the blend.
    pub(super) fn blend(
        &mut self,
        presets: &[Option<PathBuf>; 2],
        share: f64,
        in_gesture: bool,
    ) -> Result<(), Diagnostic> {
        let Some(effect) = self.effect.clone() else { return Ok(()) };
        let is_same_drag =
            |ends: &[BlendEnd; 2]| in_gesture && ends.iter().map(|end| &end.user_values.preset).eq(presets);
        let known = self.blend_ends.take().filter(is_same_drag);
        let is_new = known.is_none();
        let [from, to] = match known {
            Some(ends) => ends,
            None => [self.blend_end(presets[0].as_deref(), &effect)?, self.blend_end(presets[1].as_deref(), &effect)?],
        };
        let blend = from.values.blend(&to.values, share, &effect);
        let nearer = if share >= 0.5 { &to } else { &from };
        if !in_gesture {
            self.history.remember(self.user_values.clone());
        }
        let has_crossed = self.user_values.preset != nearer.user_values.preset;
        self.user_values.preset = nearer.user_values.preset.clone();
        self.user_values.preset_values = nearer.user_values.preset_values.clone();
        self.user_values.preset_keys = nearer.user_values.preset_keys.clone();
        self.user_values.drop_changes();
        for parameter in blendable(&effect).filter(|_| 0.0 < share && share < 1.0) {
            if let Some(keys) = from.values.blended_keys(&to.values, share, parameter) {
                self.user_values.set_keys(parameter.name.clone(), keys);
            } else if blend.of(parameter) != nearer.values.of(parameter) {
                self.user_values.set(parameter, blend.of(parameter));
            }
        }
        if is_new || has_crossed {
            self.reread_presets();
        } else {
            self.resolve();
        }
        self.in_gesture = true;
        self.blend_ends = Some([from, to]);
        Ok(())
    }

    fn blend_end(&self, path: Option<&Path>, effect: &Effect) -> Result<BlendEnd, Diagnostic> {
        let preset = self.load_preset(path)?;
        let user_values = UserValues { preset: path.map(Path::to_owned), ..UserValues::with_values(&preset, effect) };
        Ok(BlendEnd { values: user_values.values(effect), user_values })
    }
}
