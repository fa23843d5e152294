//! The three places where we step outside wgpu's checks, each with the reason why that holds.

use std::borrow::Cow;
use std::ptr::NonNull;
use std::sync::atomic::AtomicU32;

use super::device::Gpu;

impl Gpu {
    /// A module without wgpu's own count of loop rounds, which would cost as much again as ours.
    ///
    /// # Safety
    /// Every loop in `module` must end: drivers take that for granted, and may drop bounds checks where it is false.
    pub unsafe fn module_whose_loops_end(&self, label: Option<&str>, module: naga::Module) -> wgpu::ShaderModule {
        let descriptor = wgpu::ShaderModuleDescriptor { label, source: wgpu::ShaderSource::Naga(Cow::Owned(module)) };
        let checks = wgpu::ShaderRuntimeChecks { force_loop_bounding: false, ..wgpu::ShaderRuntimeChecks::checked() };
        // SAFETY: the caller vouches for the loops, and every other check stays.
        unsafe { self.device.create_shader_module_trusted(descriptor, checks) }
    }

    /// SPIR-V that wgpu hands to the driver unread.
    ///
    /// # Safety
    /// `words` must be naga's output, with bounds checks, for a valid module whose loops end, whose one entry point
    /// is `main` and whose bindings count from 0 in each group (Vulkan layouts are numbered so). It may only go
    /// into a pipeline that wgpu has accepted with a module of the same inputs, outputs and uses of resources.
    pub unsafe fn passthrough(&self, label: Option<&str>, words: Vec<u32>, [x, y, z]: [u32; 3]) -> wgpu::ShaderModule {
        let entry = wgpu::PassthroughShaderEntryPoint { name: "main".into(), workgroup_size: (x, y, z) };
        let (entry_points, spirv) = (vec![entry].into(), Some(words.into()));
        let descriptor = wgpu::ShaderModuleDescriptorPassthrough { label, entry_points, spirv, ..Default::default() };
        // SAFETY: the caller vouches for all that wgpu would have checked.
        unsafe { self.device.create_shader_module_passthrough(descriptor) }
    }
}

/// A storage buffer that the host can read and write while shaders use it, which is how a running frame is stopped.
pub struct SharedWords {
    gpu: Gpu,
    pub buffer: wgpu::Buffer,
    words: NonNull<AtomicU32>,
}

// SAFETY: the pointer is only ever used as atomics.
unsafe impl Send for SharedWords {}
// SAFETY: as above.
unsafe impl Sync for SharedWords {}

impl SharedWords {
    /// `None` unless the back end is Vulkan, where wgpu keeps such memory mapped for as long as the buffer lives.
    pub fn new(gpu: &Gpu, label: &str, bytes: usize) -> Option<Self> {
        // The memory is freed when the device is lost, and only the host hears of that on its own device.
        if gpu.is_borrowed() || !gpu.device.features().contains(wgpu::Features::MAPPABLE_PRIMARY_BUFFERS) {
            return None;
        }
        let buffer = gpu.buffer(label, bytes, wgpu::BufferUsages::STORAGE | wgpu::BufferUsages::MAP_WRITE);
        Some(Self { words: Self::address(gpu, &buffer)?, gpu: gpu.clone(), buffer })
    }

    #[cfg(not(target_vendor = "apple"))]
    fn address(gpu: &Gpu, buffer: &wgpu::Buffer) -> Option<NonNull<AtomicU32>> {
        use wgpu::hal::{Device, api::Vulkan};
        // SAFETY: nothing is destroyed through these, and mapping only looks up the address of a mappable buffer.
        let mapping =
            unsafe { gpu.device.as_hal::<Vulkan>()?.map_buffer(&*buffer.as_hal::<Vulkan>()?, 0..buffer.size()) };
        mapping.ok().filter(|mapping| mapping.is_coherent).map(|mapping| mapping.ptr.cast())
    }

    #[cfg(target_vendor = "apple")]
    fn address(_: &Gpu, _: &wgpu::Buffer) -> Option<NonNull<AtomicU32>> {
        None
    }

    /// `None` once the device is lost. `work` must not call wgpu.
    pub fn with<T>(&self, work: impl FnOnce(&[AtomicU32]) -> T) -> Option<T> {
        let loss = self.gpu.loss.lock();
        // SAFETY: we hold the buffer, so only the loss of the device frees its memory, and that is noted under this
        // lock first. Storage buffers are aligned to 4 or more. Any bits are a valid word, so a race with the GPU
        // can at worst give a stale one.
        let words = || unsafe { std::slice::from_raw_parts(self.words.as_ptr(), self.buffer.size() as usize / 4) };
        loss.is_none().then(|| work(words()))
    }
}
