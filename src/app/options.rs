//! This module holds the choices that the application starts with. `render` shares those for the effect and the device.

use std::net::SocketAddr;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;

use crate::gpu::{Choice, Gpu};
use crate::link::LinkFolder;
use crate::params::{Assignment, ParameterStore, UserValues};
use crate::source::Options;
use crate::ui::PictureSettings;

/// These options matter only where there is a display.
#[derive(Clone, Default)]
pub struct WindowOptions {
    /// The size is in pixels.
    pub size: Option<[u32; 2]>,
    /// With a projector, it is that window which goes full screen.
    pub fullscreen: bool,
    pub projector: bool,
    pub max_fps: Option<f64>,
    pub device: DeviceOptions,
}

#[derive(Clone, Default)]
pub struct AppOptions {
    pub hides_panel: bool,
    pub picture: PictureSettings,
    pub effect: EffectOptions,
    pub controllers: ControllerOptions,
    /// Editors find the window through this folder. Without one, none can.
    pub link_folder: Option<LinkFolder>,
}

/// These options say which controllers and devices are on from the start.
#[derive(Clone, Default)]
pub struct ControllerOptions {
    pub osc: Option<SocketAddr>,
    pub midi: bool,
    pub microphone: bool,
    pub camera: bool,
    /// This is the system's name for the camera. Without one, the first camera is used.
    pub camera_name: Option<String>,
    pub mute: bool,
    /// A preset that is recalled by a key or a controller takes this long to arrive.
    pub fade: Option<Duration>,
}

/// These options say how an effect is read, and which values it starts with.
#[derive(Clone, Default)]
pub struct EffectOptions {
    pub preset: Option<PathBuf>,
    pub assignments: Vec<Assignment>,
    pub backdrop: Option<PathBuf>,
    pub source: Options,
}

impl EffectOptions {
    /// Returns the options that still hold when the window opens another file.
    pub fn for_another_effect(&self) -> Self {
        Self { source: Options { dialect: None, ..self.source.clone() }, ..Self::default() }
    }

    /// Returns values that depend on these options and the files alone, as an export needs.
    pub fn fixed_values(&self, effect: &Path) -> Result<ParameterStore> {
        self.parameter_store(effect, None)
    }

    /// Applies these options on top of the values that the last window left.
    pub fn resumed_values(&self, effect: &Path, saved: UserValues) -> Result<ParameterStore> {
        self.parameter_store(effect, Some(saved))
    }

    fn parameter_store(&self, effect: &Path, saved: Option<UserValues>) -> Result<ParameterStore> {
        let is_fixed = saved.is_none();
        let mut store = ParameterStore::new(effect, saved.unwrap_or_default());
        store.options = self.source.clone();
        store.start_with(self.preset.as_deref(), &self.assignments, is_fixed)?;
        if let Some(backdrop) = &self.backdrop {
            store.start_over(backdrop, effect);
        }
        Ok(store)
    }
}

/// These options pick the graphics device, and limit what an effect may take of it.
#[derive(Clone, Default)]
pub struct DeviceOptions {
    pub choice: Choice,
    pub max_memory: Option<u64>,
    pub loop_budget: Option<u32>,
    pub frame_seconds: Option<f64>,
}

impl DeviceOptions {
    pub fn open_headless(&self) -> Result<Gpu> {
        Ok(self.with_limits(self.choice.headless()?))
    }

    pub fn open_for(&self, window: &Arc<winit::window::Window>) -> Result<(Gpu, wgpu::Surface<'static>)> {
        let (gpu, surface) = self.choice.for_window(window)?;
        Ok((self.with_limits(gpu), surface))
    }

    fn with_limits(&self, mut gpu: Gpu) -> Gpu {
        gpu.limits.loop_rounds = self.loop_budget;
        gpu.limits.frame_seconds = self.frame_seconds;
        gpu.limits.memory = self.max_memory.unwrap_or(gpu.limits.memory);
        gpu
    }
}
