//! This module picks the back end and the adapter that the program draws with.

use std::sync::atomic::{AtomicBool, Ordering};

use anyhow::{Context, Result, anyhow};
use wgpu::Backends;

use super::device::Gpu;

const BROKEN_GL: &str = "OpenGL cannot draw here; on Linux, install a Vulkan driver such as mesa-vulkan-drivers";

#[derive(Clone, Copy, Debug, PartialEq, clap::ValueEnum)]
pub enum Backend {
    Vulkan,
    Metal,
    Dx12,
    #[value(alias = "opengl")]
    Gl,
}

#[derive(Clone, Debug, Default, clap::Args)]
pub struct Choice {
    /// The graphics API [default: the platform's own, or gl if that has no adapter]
    #[arg(long, ignore_case = true, help_heading = Choice::HEADING)]
    pub backend: Option<Backend>,
    /// The graphics adapter: part of its name, or its number. One that matches none lists them
    #[arg(long, value_name = "NAME|N", help_heading = Choice::HEADING)]
    pub adapter: Option<String>,
}

/// This is a window to draw into, which also knows the display that it is on.
pub trait WindowHandle: wgpu::DisplayAndWindowHandle + std::fmt::Debug + Clone + 'static {}
impl<T: wgpu::DisplayAndWindowHandle + std::fmt::Debug + Clone + 'static> WindowHandle for T {}

impl Gpu {
    /// Opens a device on the best adapter, without a window.
    pub fn headless() -> Result<Self> {
        Choice::default().headless()
    }

    /// Returns a device for long work on another thread, under the same limits. Where all devices would share one
    /// lock anyway, it is this one.
    pub fn aside(&self) -> Result<Self> {
        if self.driver.quirks.single_threaded {
            return Ok(self.clone());
        }
        Ok(Self { limits: self.limits, ..self.sibling()? })
    }
}

impl Choice {
    pub const HEADING: &str = "The device and its limits";

    pub fn headless(&self) -> Result<Gpu> {
        self.first_that_works(|descriptor| {
            let instance = wgpu::Instance::new(descriptor);
            let adapter = self.pick_adapter(&instance, None)?;
            Ok(Gpu::open(instance, adapter)?)
        })
    }

    pub fn for_window(&self, window: &impl WindowHandle) -> Result<(Gpu, wgpu::Surface<'static>)> {
        self.first_that_works(|descriptor| {
            let instance = wgpu::Instance::new(descriptor.with_display_handle(Box::new(window.clone())));
            let surface = instance.create_surface(window.clone()).map_err(|_| self.none_found())?;
            let adapter = self.pick_adapter(&instance, Some(&surface))?;
            let gpu = Gpu::open(instance, adapter.clone())?;
            let configuration = surface.get_default_config(&adapter, 1, 1);
            let configuration = configuration.ok_or_else(|| cannot_present(&adapter))?;
            if gpu.driver.quirks.accepts_any_surface {
                gpu.catch(|| surface.configure(&gpu.device, &configuration)).map_err(|_| cannot_present(&adapter))?;
            }
            Ok((gpu, surface))
        })
    }

    /// OpenGL is tried last and apart, since merely starting it takes tens of milliseconds.
    fn first_that_works<T>(&self, open: impl Fn(wgpu::InstanceDescriptor) -> Result<T>) -> Result<T> {
        let with = |backends| {
            let mut descriptor = wgpu::InstanceDescriptor::new_without_display_handle();
            descriptor.flags = wgpu::InstanceFlags::empty();
            open(wgpu::InstanceDescriptor { backends, ..descriptor.with_env() })
        };
        let with_gl = || without_panic(|| with(Backends::GL)).context(BROKEN_GL)?;
        match self.backend {
            Some(Backend::Vulkan) => with(Backends::VULKAN),
            Some(Backend::Metal) => with(Backends::METAL),
            Some(Backend::Dx12) => with(Backends::DX12),
            Some(Backend::Gl) => with_gl(),
            None => with(Backends::PRIMARY.with_env()).or_else(|error| with_gl().map_err(|_| error)),
        }
    }

    fn pick_adapter(&self, instance: &wgpu::Instance, surface: Option<&wgpu::Surface>) -> Result<wgpu::Adapter> {
        match &self.adapter {
            Some(wanted) => self.named(instance, wanted),
            None => {
                let power_preference =
                    wgpu::PowerPreference::from_env().unwrap_or(wgpu::PowerPreference::HighPerformance);
                let options =
                    wgpu::RequestAdapterOptions { power_preference, compatible_surface: surface, ..Default::default() };
                pollster::block_on(instance.request_adapter(&options)).map_err(|_| {
                    let adapters = pollster::block_on(instance.enumerate_adapters(Backends::all()));
                    adapters.first().filter(|_| surface.is_some()).map_or_else(|| self.none_found(), cannot_present)
                })
            }
        }
    }

    fn named(&self, instance: &wgpu::Instance, wanted: &str) -> Result<wgpu::Adapter> {
        let adapters = pollster::block_on(instance.enumerate_adapters(Backends::all()));
        anyhow::ensure!(!adapters.is_empty(), self.none_found());
        let names: Vec<_> = adapters.iter().map(wgpu::Adapter::get_info).collect();
        let names: Vec<_> = names.iter().map(|info| format!("{} on {}", info.name, info.backend)).collect();
        let by_name = || names.iter().position(|name| name.to_lowercase().contains(&wanted.to_lowercase()));
        let index = wanted.parse().ok().filter(|index| *index < names.len().max(10)).or_else(by_name);
        index.and_then(|index: usize| adapters.get(index).cloned()).with_context(|| {
            let list: Vec<_> = (0..).zip(&names).map(|(number, name)| format!("{number} for {name}")).collect();
            format!("no adapter matches `{wanted}`; give part of a name, or {}", list.join(", "))
        })
    }

    fn none_found(&self) -> anyhow::Error {
        match self.backend {
            Some(backend) => anyhow!("found no graphics adapter for {}", format!("{backend:?}").to_lowercase()),
            None => anyhow!("found no graphics adapter; on Linux, install a Vulkan driver such as mesa-vulkan-drivers"),
        }
    }
}

fn cannot_present(adapter: &wgpu::Adapter) -> anyhow::Error {
    let name = adapter.get_info().name;
    anyhow!("the graphics adapter {name} cannot show a window on this display; `shaderlive render` needs none")
}

/// wgpu panics where EGL refuses a context. That is no crash of ours, so it is not printed as one.
fn without_panic<T>(work: impl FnOnce() -> T) -> Option<T> {
    let hook = std::panic::take_hook();
    let has_panicked = AtomicBool::new(false);
    std::panic::set_hook(Box::new(move |_| {
        // Dropping a device panics again, and that would abort the program without a word.
        if has_panicked.swap(true, Ordering::Relaxed) {
            crate::diagnostic::say(format_args!("error: {BROKEN_GL}"));
            std::process::exit(1);
        }
    }));
    let outcome = crate::stack::catch_panic(work);
    std::panic::set_hook(hook);
    outcome.ok()
}
