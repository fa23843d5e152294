//! This module lists what the slots of an effect need loaded, and reports problems at the slot's declaration.

use super::request::AssetRequest;
use crate::diagnostic::{Diagnostic, Place};
use crate::effect::{Effect, Raster, SOUND, Slot, SlotKind, SlotSource, Space};
use crate::params::Values;

/// Says which asset one slot needs.
#[derive(Clone, Debug, PartialEq)]
pub struct SlotRequest {
    pub slot: String,
    pub request: AssetRequest,
    /// This is set if the user swapped the file in. It holds the slot's default, if the slot has one.
    pub unswapped: Option<Option<AssetRequest>>,
    place: Place,
}

impl SlotRequest {
    /// Returns a request for each slot that is not empty. A backdrop that is an effect, or an animation, is no asset.
    pub fn all(effect: &Effect, values: &Values) -> Vec<Self> {
        let slots =
            effect.slots.iter().filter(|(_, slot)| !matches!(slot.kind, SlotKind::Backdrop | SlotKind::Animation));
        slots.filter_map(|(name, slot)| Self::of(name, slot, effect, values)).collect()
    }

    fn of(name: &str, slot: &Slot, effect: &Effect, values: &Values) -> Option<Self> {
        let is_data = matches!(slot.kind, SlotKind::Texture { space: Space::Data, .. });
        let is_unfiltered = is_data && effect.never_filters(name);
        // With no sound of its own, an effect has that of the video behind it.
        let video_behind =
            effect.picture_behind().filter(|origin| name == SOUND && matches!(origin, SlotSource::Video(_)));
        let shaded_in = space_of_materials(name, effect);
        let default = slot.default.as_ref().or(video_behind).map(|origin| {
            let mut request = AssetRequest::new(origin.clone(), slot.kind, slot.fits);
            request.shaded_in = shaded_in;
            request.is_unfiltered = is_unfiltered;
            request
        });
        let (request, unswapped) = match values.swapped(name) {
            None => (default?, None),
            Some(origin) => {
                let mut request = AssetRequest::new(origin.clone(), slot.kind, true);
                let keeps_own_size = slot.kind == SlotKind::Mesh && !slot.fits;
                request.replaces =
                    slot.default.as_ref().and_then(SlotSource::path).filter(|_| keeps_own_size).map(Into::into);
                request.shaded_in = shaded_in;
                request.is_unfiltered = is_unfiltered;
                request.bottom_up = slot.bottom_up;
                (request, Some(default))
            }
        };
        Some(Self { slot: name.into(), request, unswapped, place: slot.place.clone() })
    }

    pub fn failure(&self, request: &AssetRequest, reason: &str) -> Diagnostic {
        self.place.clone().error(format!("cannot load `{}`: {reason}", name_of(&request.origin)))
    }

    /// Turns the `warnings` of the asset that `request` has loaded into diagnostics.
    pub fn warnings(&self, request: &AssetRequest, warnings: &[String]) -> Vec<Diagnostic> {
        let name = name_of(&request.origin);
        warnings.iter().map(|warning| self.place.clone().warning(format!("`{name}` {warning}"))).collect()
    }
}

/// Returns the colour space of the file whose passes read the materials of the mesh in `slot`, if any do.
fn space_of_materials(slot: &str, effect: &Effect) -> Option<Space> {
    let shades =
        |raster: &Raster| raster.material.is_some() && raster.draws.iter().any(|draw| draw.mesh() == Some(slot));
    let (layer, _) = effect.all_passes().find(|(_, pass)| pass.raster().is_some_and(shades))?;
    Some(if layer.linear { Space::Linear } else { Space::Srgb })
}

fn name_of(origin: &SlotSource) -> String {
    origin.path().map_or_else(|| origin.label(), |path| path.display().to_string())
}
