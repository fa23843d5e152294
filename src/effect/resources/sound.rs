//! Makes the slot for the sound of an effect that has no `@audio` texture.

use super::slot::{Slot, SlotKind, SlotSource};
use crate::diagnostic::{Diagnostic, Place};
use crate::effect::annotations::comments::Comments;

pub fn slot(default: Option<SlotSource>, place: Place) -> Slot {
    Slot::new("audio", "Sound", SlotKind::Sound, default, place)
}

/// Returns the slot for a `//! @audio` among the file's comments.
pub fn of_file(comments: &Comments) -> Result<Option<Slot>, Diagnostic> {
    let Some(annotation) = comments.get("audio")? else { return Ok(None) };
    let origin = SlotKind::Sound.read(annotation.only_argument()?)?;
    Ok(Some(slot(Some(origin), annotation.place.clone())))
}
