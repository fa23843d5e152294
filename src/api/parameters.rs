//! This module lets a host set, read and list an effect's parameters.

use super::error::Error;
use super::live_effect::LiveEffect;
use super::value::Value;
use crate::effect::SlotKind;
use crate::params::Edit;

/// This describes one of an effect's parameters, for a host that has controls of its own.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Parameter {
    /// This is the name that [`LiveEffect::set`] takes, such as `speed` or `waves[2].height`.
    pub name: String,
    /// This is the comment beside it in the shader.
    pub description: String,
    /// It has this value now.
    pub value: Value,
    /// It has this value when nothing sets it.
    pub default: Value,
    /// These are the ends of its `@range`. Values outside it can be set too.
    pub range: Option<[f64; 2]>,
}

impl LiveEffect {
    /// Sets a parameter. The value outlives saves, until a preset is loaded or the parameter's default is edited.
    /// It wins over the parameter's keys.
    ///
    /// ```no_run
    /// # fn game(effect: &mut shaderlive::LiveEffect) -> Result<(), shaderlive::Error> {
    /// effect.set("curvature", 0.4)?;
    /// effect.set("tint", [1.0, 0.5, 0.0])?;
    /// effect.set("scanlines", true)?;
    /// effect.set("mask", "aperture")?;
    /// effect.set("mesh.fox.animation", "Run")?;
    /// # Ok(()) }
    /// ```
    ///
    /// # Errors
    /// It fails with [`Error::UnknownParameter`] or [`Error::InvalidValue`]. Before the first build nothing is known of
    /// the parameters, so the value waits, and one that turns out not to fit is listed by [`problems`](Self::problems).
    pub fn set(&mut self, name: &str, value: impl Into<Value>) -> Result<(), Error> {
        let value = value.into();
        let store = self.session.parameter_store();
        let Some(effect) = store.effect() else {
            self.early_edits.values.insert(name.to_owned(), value);
            return Ok(());
        };
        if effect.slots.get(name).is_some_and(|slot| slot.kind == SlotKind::Animation) {
            return self.set_animation(name, value);
        }
        let parameter = effect.parameter(name).ok_or_else(|| Error::UnknownParameter(name.to_owned()))?;
        let components = parameter.read_json(&value.to_json()).map_err(Error::InvalidValue)?;
        // An early value that did not fit must not come back over this one.
        self.early_edits.values.shift_remove(name);
        let may_move = store.is_fading() || store.values().playing_track(name).is_some();
        if may_move || store.values().of(parameter) != components {
            self.session.edit(Edit::Set(name.to_owned(), components)).map_err(|it| Error::InvalidValue(it.message))?;
        }
        Ok(())
    }

    /// A name that the model lacks becomes one of the problems, since the model may still be loading.
    fn set_animation(&mut self, slot: &str, value: Value) -> Result<(), Error> {
        let Value::Text(animation) = value else {
            return Err(Error::InvalidValue(format!("`{slot}` must be the name of an animation, or none")));
        };
        self.early_edits.values.shift_remove(slot);
        let edit = Edit::SetFile(slot.to_owned(), animation.into());
        self.session.edit(edit).map(drop).map_err(|problem| Error::InvalidValue(problem.message))
    }

    /// Returns a parameter's value, or `None` if the effect has no such parameter or has not been built yet. One
    /// that has keys is as it was last drawn.
    pub fn get(&self, name: &str) -> Option<Value> {
        let store = self.session.parameter_store();
        let parameter = store.effect()?.parameter(name)?;
        Some(Value::of(parameter, store.values().of(parameter)))
    }

    /// Returns all parameters, in the order of the shader. There are none before the first build.
    pub fn parameters(&self) -> Vec<Parameter> {
        let store = self.session.parameter_store();
        let values = store.values();
        let describe = |parameter: &crate::effect::Parameter| Parameter {
            name: parameter.name.clone(),
            description: parameter.tooltip.to_string(),
            value: Value::of(parameter, values.of(parameter)),
            default: Value::of(parameter, &parameter.default),
            range: parameter.range.as_ref().map(|ends| ends.each_ref().map(|end| values.operand(end))),
        };
        store.effect().iter().flat_map(|effect| effect.parameters.values()).map(describe).collect()
    }

    /// Applies the edits that waited for the first build. Their warnings last until a save brings such a parameter.
    pub(super) fn apply_early_edits(&mut self) {
        if self.session.parameter_store().effect().is_none() {
            return;
        }
        self.misfits.clear();
        if let Some(blend) = self.early_edits.blend.take() {
            self.misfits.extend(self.session.edit(blend).err());
        }
        for (name, value) in std::mem::take(&mut self.early_edits.values) {
            if let Err(error) = self.set(&name, value.clone()) {
                self.misfits.push(self.whole_file().warning(error.to_string()));
                self.early_edits.values.insert(name, value);
            }
        }
    }

    /// Call this when a preset takes the place of all values.
    pub(super) fn forget_early_edits(&mut self) {
        self.early_edits = Default::default();
        self.misfits.clear();
    }
}
