//! Reads what a `@draw` says of its model, and gives meshes and their animations their slots.

use crate::diagnostic::{Diagnostic, Place};
use crate::effect::annotations::annotation::KeyedArguments;
use crate::effect::annotations::argument::{Argument, Term};
use crate::effect::resources::slot::{Slot, SlotKind, SlotSource, Slots};
use crate::files::disk;

#[derive(Clone, Debug, Default)]
pub struct ModelOptions {
    /// This slot names the animation that plays. A mesh that the user cannot swap has none.
    pub animation_slot: Option<String>,
    /// These name the parts to draw. With none, all are drawn.
    pub parts: Vec<Argument>,
}

/// Says how a mesh's slot differs from a plain one.
#[derive(Clone, Copy, PartialEq)]
pub enum MeshSlot {
    Plain,
    /// Its model is scaled to lie from -1 to 1.
    Fitted,
    /// The panel does not let the user swap it.
    Hidden,
}

impl ModelOptions {
    pub const KEYS: [&str; 3] = ["fit", "animation", "parts"];

    /// `place` is that of the `@draw`, which draws the slot `mesh`.
    pub(super) fn read(
        arguments: &KeyedArguments,
        place: &Place,
        mesh: &str,
        slots: &mut Slots,
    ) -> Result<Self, Diagnostic> {
        let parts = match arguments.get("parts") {
            Some(Argument { term: Term::List(word, names), .. }) if word.is_empty() && !names.is_empty() => {
                names.iter().map(|name| checked_name(name).cloned()).collect::<Result<_, _>>()?
            }
            Some(name) => vec![checked_name(name)?.clone()],
            None => Vec::new(),
        };
        let animation = arguments.get("animation").map(checked_name).transpose()?;
        let animation_slot = (!slots[mesh].hidden).then(|| animation_slot(animation, place, mesh, slots));
        Ok(Self { animation_slot, parts })
    }
}

fn checked_name(argument: &Argument) -> Result<&Argument, Diagnostic> {
    match argument.term {
        Term::Text(_) | Term::Word(_) | Term::Number(_) => Ok(argument),
        _ => Err(argument.place.clone().error("expected a name in quotes")),
    }
}

/// Every draw of one mesh shares a slot, so that swapping it keeps the passes together.
pub(super) fn mesh_slot(origin: SlotSource, kind: MeshSlot, place: &Place, prefix: &str, slots: &mut Slots) -> String {
    let fits = kind == MeshSlot::Fitted && origin.path().is_some();
    let is_same =
        |slot: &Slot| slot.kind == SlotKind::Mesh && slot.default.as_ref() == Some(&origin) && slot.fits == fits;
    if let Some((name, _)) = slots.iter().find(|(_, slot)| is_same(slot)) {
        return name.clone();
    }
    let start = format!("{prefix}mesh.");
    let label = free_label(&start, &disk::stem(origin.label().as_ref()), slots);
    let slot = Slot::new(&label, "Meshes", SlotKind::Mesh, Some(origin), place.clone());
    slots.insert(format!("{start}{label}"), Slot { hidden: kind == MeshSlot::Hidden, fits, ..slot });
    start + &label
}

/// The draws of one mesh that name the same animation, or none, share a slot.
fn animation_slot(animation: Option<&Argument>, place: &Place, mesh: &str, slots: &mut Slots) -> String {
    let named = animation.map(|name| SlotKind::Animation.origin(name.spelling(), "".as_ref()));
    let default = named.filter(|origin| origin.animation().is_some());
    let is_same = |name: &str, slot: &Slot| slot.animated_mesh(name) == Some(mesh) && slot.default == default;
    if let Some((name, _)) = slots.iter().find(|(name, slot)| is_same(name, slot)) {
        return name.clone();
    }
    let label = free_label(&format!("{mesh}."), "animation", slots);
    let place = animation.map_or(place, |name| &name.place).clone();
    let slot = Slot::new(&label, "Meshes", SlotKind::Animation, default, place);
    let tooltip = format!("The animation that {} plays.", slots[mesh].label);
    // The panel lists it below its mesh.
    let after_mesh = slots.iter().rposition(|(name, slot)| name == mesh || slot.animated_mesh(name) == Some(mesh));
    let name = format!("{mesh}.{label}");
    slots.shift_insert(after_mesh.map_or(slots.len(), |index| index + 1), name.clone(), Slot { tooltip, ..slot });
    name
}

/// Returns `stem`, or that with a number, so that no slot is called `start` followed by it.
fn free_label(start: &str, stem: &str, slots: &Slots) -> String {
    let mut labels = std::iter::once(stem.to_owned()).chain((2..).map(|number| format!("{stem}{number}")));
    labels.find(|label| !slots.contains_key(&format!("{start}{label}"))).unwrap_or_default()
}
