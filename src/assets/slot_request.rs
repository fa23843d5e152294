//! This module lists what the slots of an effect need loaded, and reports problems at the slot's declaration.

use super::request::AssetRequest;
use crate::diagnostic::{Diagnostic, Place};
use crate::effect::{Effect, SOUND, Slot, SlotKind, SlotSource, Space};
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
    /// Returns a request for each slot that is not empty. A backdrop that is an effect is no asset, and gets none.
    pub fn all(effect: &Effect, values: &Values) -> Vec<Self> {
        let slots = effect.slots.iter().filter(|(_, slot)| slot.kind != SlotKind::Backdrop);
        slots.filter_map(|(name, slot)| Self::of(name, slot, effect, values)).collect()
    }

    fn of(name: &str, slot: &Slot, effect: &Effect, values: &Values) -> Option<Self> {
        let is_data = matches!(slot.kind, SlotKind::Texture { space: Space::Data, .. });
        let is_unfiltered = is_data && effect.never_filters(name);
        // With no sound of its own, an effect has that of the video behind it.
        let video_behind =
            effect.picture_behind().filter(|origin| name == SOUND && matches!(origin, SlotSource::Video(_)));
        let default = slot.default.as_ref().or(video_behind).map(|origin| {
            let mut request = AssetRequest::new(origin.clone(), slot.kind, false);
            request.is_unfiltered = is_unfiltered;
            request
        });
        let (request, unswapped) = match values.swapped(name) {
            None => (default?, None),
            Some(origin) => {
                let mut request = AssetRequest::new(origin.clone(), slot.kind, true);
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

fn name_of(origin: &SlotSource) -> String {
    origin.path().map_or_else(|| origin.label(), |path| path.display().to_string())
}
