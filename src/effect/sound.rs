//! Which slot is an effect's sound.

use super::annotation::Notes;
use super::slot::{Origin, SOUND, Slot, SlotKind};
use super::{Builtin, Effect, Fill};
use crate::diagnostic::{Diagnostic, Place};

fn slot(default: Option<Origin>, place: Place) -> (String, Slot) {
    (SOUND.into(), Slot::new("audio", "Sound", SlotKind::Sound, default, place))
}

/// The slot for a `//! @audio`.
pub(super) fn of_file(notes: &Notes) -> Result<Option<(String, Slot)>, Diagnostic> {
    let Some(annotation) = notes.get("audio")? else { return Ok(None) };
    Ok(Some(slot(Some(SlotKind::Sound.read(&annotation.exactly::<1>()?[0])?), annotation.place.clone())))
}

impl Effect {
    /// Any effect can be given a sound track, so one that names none gets an empty slot.
    pub(super) fn complete_sound(&mut self) {
        if self.slots.values().all(|slot| slot.kind != SlotKind::Sound) {
            let (name, slot) = slot(None, Place::whole(&self.source.root.path));
            self.slots.insert(name, Slot { hidden: !self.listens(), ..slot });
        }
    }

    /// The first `@audio` of the outermost file that has one.
    pub fn sound_slot(&self) -> &str {
        self.slots.iter().find(|(_, slot)| slot.kind == SlotKind::Sound).map_or(SOUND, |(name, _)| name)
    }

    /// Whether the chain has `audio_level` or one of its bands.
    pub fn listens(&self) -> bool {
        let mut fields = self.layers().into_iter().flat_map(Self::fields);
        fields.any(|field| matches!(field.fill, Fill::Builtin(Builtin::Audio(_))))
    }
}
