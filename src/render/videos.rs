//! This module keeps the textures of videos and sounds at the frame's time.

use std::collections::HashMap;
use std::sync::Arc;

use super::pace::Pace;
use super::store::{ResourceStore, Role};
use crate::compile::Program;
use crate::diagnostic::Diagnostic;
use crate::effect::Space;
use crate::gpu::Loaded;

#[derive(Default)]
pub struct VideoTextures {
    /// Each slot's texture holds these bytes.
    shown: HashMap<String, Arc<Vec<u8>>>,
}

impl VideoTextures {
    /// Uploads the pictures for `time`, and returns whether any is new. With `waits`, it waits for their decoders.
    pub fn update(
        &mut self,
        store: &mut ResourceStore,
        program: &Program,
        time: f64,
        pace: Pace,
        waits: bool,
    ) -> Result<bool, Diagnostic> {
        let mut has_changed = false;
        for (name, loaded) in &program.assets {
            let (Loaded::Video(_, spec) | Loaded::Sound(_, spec)) = loaded else { continue };
            if pace == Pace::StateOnly && !program.effect.state_reads(name) {
                continue;
            }
            let slot = &program.effect.slots[name];
            let texels = loaded.texels_at(time, waits);
            let texels =
                texels.map_err(|reason| slot.place.clone().error(format!("cannot play the video: {reason}")))?;
            let Some(bytes) = texels else { continue };
            if self.shown.get(name).is_some_and(|shown| Arc::ptr_eq(shown, &bytes)) {
                continue;
            }
            let surface = store.surface(Role::Video, name, *spec);
            if slot.bottom_up {
                let rows: Vec<&[u8]> = bytes.rchunks(bytes.len() / spec.size[1] as usize).collect();
                store.gpu.write_rows(&surface.view, 0, [0, 0], &rows.concat());
            } else {
                store.gpu.write_rows(&surface.view, 0, [0, 0], &bytes);
            }
            if spec.mips {
                store.make_mips_later(surface, slot.kind.space() == Space::Srgb);
            }
            self.shown.insert(name.clone(), bytes);
            has_changed = true;
        }
        Ok(has_changed)
    }
}
