//! This module holds what only our own window, panel, tests and benchmarks need of a [`LiveEffect`]. None of it is
//! part of the public library.

use std::path::Path;
use std::sync::Arc;
use std::time::Instant;

use super::error::Error;
use super::live_effect::LiveEffect;
use super::signal::ChangeSignal;
use crate::diagnostic::Diagnostic;
use crate::gpu::Gpu;
use crate::live::{FrameRequest, Player, Session};
use crate::params::state::StateFile;
use crate::params::{Edit, ParameterStore};
use crate::render::HostInputs;

#[doc(hidden)]
impl LiveEffect {
    /// Opens an effect on a device of our own. `wake` is called whenever [`Self::update`] has something to do.
    /// Unlike a host's effect, this one waits for its builds when it is dropped.
    pub fn start(
        gpu: &Gpu,
        path: &Path,
        store: ParameterStore,
        state: Option<StateFile>,
        wake: impl Fn() + Send + Sync + 'static,
    ) -> Result<Self, Error> {
        let signal = Arc::<ChangeSignal>::default();
        signal.set_callback(Arc::new(wake));
        Self::with_session(gpu, path, store, state, signal)
    }

    /// Returns a number that no other effect has while this one lives.
    pub fn id(&self) -> u64 {
        Arc::as_ptr(&self.signal).addr() as u64
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn session(&self) -> &Session {
        &self.session
    }

    pub fn session_mut(&mut self) -> &mut Session {
        &mut self.session
    }

    pub fn player(&self) -> &Player {
        &self.player
    }

    pub fn player_mut(&mut self) -> &mut Player {
        &mut self.player
    }

    pub fn parts_mut(&mut self) -> (&mut Session, &mut Player) {
        (&mut self.session, &mut self.player)
    }

    pub fn parameter_store(&self) -> &ParameterStore {
        self.session.parameter_store()
    }

    /// Returns the textures and the camera that the host has handed in.
    pub fn host_inputs(&self) -> &HostInputs {
        &self.host
    }

    /// Returns what to tell the user, if the result is not plain to see.
    pub fn edit(&mut self, edit: Edit) -> Result<Option<String>, Diagnostic> {
        self.session.edit(edit)
    }

    pub fn diagnostics(&self) -> impl Iterator<Item = &Diagnostic> {
        let is_filled = |slot: &str| self.host.textures.contains_key(slot);
        let of_files = self.session.problems().filter(move |problem| !problem.stand_in_slot().is_some_and(is_filled));
        of_files
            .chain(self.player.problem())
            .chain(&self.target_problem)
            .chain(&self.misfits)
            .chain(&self.unused_textures)
    }

    /// Starts the frame that is due by the effect's own clock. Unlike [`Self::draw`], it draws in slices, and keeps a
    /// spoilt frame off the screen.
    pub fn play(&mut self, request: FrameRequest) {
        self.session.resize(request.size);
        self.player.draw(&self.session, request);
        // A save that came meanwhile has cut the wait short, and can still make this display frame.
        if self.session.has_new_code() {
            self.update();
            self.player.draw(&self.session, FrameRequest { now: Instant::now(), ..request });
        }
        self.session.seek(self.player.clock.time());
    }

    /// Goes on with a new device in place of a lost one.
    pub fn move_to(&mut self, gpu: &Gpu) -> Result<(), Error> {
        self.session.move_to(gpu, &self.path, self.signal.raiser())?;
        self.player.move_to(gpu.clone());
        Ok(())
    }
}
