//! Reads one file of a chain, without its backdrop, by running each step of the analysis in turn.

use std::sync::Arc;

use naga::valid::Capabilities;

use super::annotations::comments::Comments;
use super::annotations::outline::Outline;
use super::annotations::reference::Annotations;
use super::definition::Effect;
use super::module::{constants, parse};
use super::parameters::uniforms;
use super::passes::draw::DrawReader;
use super::passes::gather::Gathered;
use super::passes::{checks, frame_memory, plan};
use super::resources::slot::{BACKDROP, SOUND, Slot, SlotKind, Slots};
use super::resources::{collect, compute_screen, ramp, sound};
use super::scene::Scene;
use crate::diagnostic::{Diagnostic, Place};
use crate::source::Source;

/// More than this many problems help nobody.
pub const MAX_PROBLEMS: usize = 50;

/// `prefix` goes before each name that is seen from outside the file. An error that stops the reading is returned, and
/// all other problems are added to `problems`.
pub fn read_file(
    source: &Arc<Source>,
    prefix: String,
    capabilities: Capabilities,
    problems: &mut Vec<Diagnostic>,
) -> Result<Effect, Diagnostic> {
    let (tree, mut module, info) = parse::parse(source, capabilities)?;
    let outline = Outline::scan(source, &tree, problems);
    compute_screen::adopt_screen(&mut module, &outline);
    let constants = constants::named_in_annotations(source, &outline);
    let (uniforms, mut scope) = uniforms::reflect(&module, &info, &outline, constants, prefix, problems)?;

    let mut slots = Slots::from([(BACKDROP.to_owned(), backdrop_slot(source, &outline.file)?)]);
    let resources = collect::resources(&module, &info, &outline, &scope, &mut slots)?;
    let ramps = ramp::parameters(&resources, &outline, &scope, problems)?;
    scope.parameters.extend(ramps);
    if let Some(slot) = sound::of_file(&outline.file)? {
        slots.insert(SOUND.into(), slot);
    }

    let reader = DrawReader { module: &module, outline: &outline, scope: &scope, slots: &mut slots };
    let mut passes = plan::passes(reader, &info, &resources, &source.root.place(0..0), problems)?;
    problems.extend(checks::unconnected_textures(&resources, &passes));
    let memory = frame_memory::analyse(&mut passes, &resources);
    let scene = Scene::read(&outline.file, &scope)?;

    // After an error, annotations may be unused only because reading stopped.
    if !problems.iter().any(Diagnostic::is_error) {
        problems.extend(outline.unused_annotations().take(MAX_PROBLEMS));
    }
    Ok(Effect {
        source: source.clone(),
        module,
        info,
        annotations: Annotations::new(&outline, scope.references.take()),
        description: outline.file.tooltip,
        linear: scope.linear,
        parameters: scope.parameters,
        settings: Default::default(),
        slots,
        gathered: Gathered::of(&uniforms, &passes),
        uniforms,
        resources,
        passes,
        scene,
        memory,
        backdrop: None,
    })
}

fn backdrop_slot(source: &Source, file: &Comments) -> Result<Slot, Diagnostic> {
    let slot = |origin, place| Slot::new("over", "Backdrop", SlotKind::Backdrop, origin, place);
    Ok(match file.get("over")? {
        Some(over) => slot(Some(SlotKind::Backdrop.read(over.only_argument()?)?), over.place.clone()),
        None => slot(None, Place::whole(&source.root.path)),
    })
}
