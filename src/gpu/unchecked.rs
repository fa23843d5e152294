//! This module holds the two places where we step outside wgpu's checks, each with the reason why that is sound.

use std::borrow::Cow;
use std::sync::Arc;
use std::sync::atomic::AtomicU32;

use super::device::Gpu;

impl Gpu {
    /// Creates a module without wgpu's own count of loop iterations, which would cost as much again as ours.
    ///
    /// # Safety
    /// Every loop in `module` must end, whatever its buffers hold. Drivers take that for granted, and may drop bounds
    /// checks where it is false.
    pub unsafe fn module_whose_loops_end(&self, label: Option<&str>, module: naga::Module) -> wgpu::ShaderModule {
        let descriptor = wgpu::ShaderModuleDescriptor { label, source: wgpu::ShaderSource::Naga(Cow::Owned(module)) };
        let checks = wgpu::ShaderRuntimeChecks { force_loop_bounding: false, ..wgpu::ShaderRuntimeChecks::checked() };
        // SAFETY: the caller vouches for the loops, and every other check stays.
        unsafe { self.device.create_shader_module_trusted(descriptor, checks) }
    }
}

/// A storage buffer that the processor can read and write while shaders use it, which is how a running frame is
/// stopped. It starts as zeros.
///
/// The memory is ours, and wgpu only borrows it. So nothing that is done to the buffer or the device frees it early,
/// and reading it takes none of wgpu's locks, which could be held behind the very frame that is to be stopped.
pub struct SharedWords {
    gpu: Gpu,
    pub buffer: wgpu::Buffer,
    memory: Arc<dyn AsRef<[AtomicU32]> + Send + Sync>,
}

impl SharedWords {
    /// Returns `None` unless the device is a Vulkan one of our own. We do not know when a host's frames run.
    pub fn new(gpu: &Gpu, label: &str, bytes: usize) -> Option<Self> {
        if gpu.is_borrowed() || !gpu.device.features().contains(wgpu::Features::MAPPABLE_PRIMARY_BUFFERS) {
            return None;
        }
        Self::allocate(gpu, label, bytes)
    }

    #[cfg(all(feature = "app", not(target_vendor = "apple")))]
    fn allocate(gpu: &Gpu, label: &str, bytes: usize) -> Option<Self> {
        let memory = Arc::new(vulkan::MappedMemory::new(gpu.creating(), label, bytes / 4)?);
        Some(Self { gpu: gpu.clone(), buffer: memory.lend_to_wgpu(label)?, memory })
    }

    #[cfg(not(all(feature = "app", not(target_vendor = "apple"))))]
    fn allocate(_: &Gpu, _: &str, _: usize) -> Option<Self> {
        None
    }

    /// Runs `work` on the words. Returns `None` once the device is known to be lost, since they then mean nothing.
    pub fn with<T>(&self, work: impl FnOnce(&[AtomicU32]) -> T) -> Option<T> {
        self.gpu.loss().is_none().then(|| work((*self.memory).as_ref()))
    }
}

#[cfg(all(feature = "app", not(target_vendor = "apple")))]
mod vulkan {
    use std::ptr::NonNull;
    use std::sync::Arc;
    use std::sync::atomic::AtomicU32;

    use wgpu::hal::api::Vulkan;
    use wgpu::hal::{self, Device as _};
    use wgpu::{BufferUsages, BufferUses};

    /// A Vulkan buffer that stays mapped until this is dropped.
    pub struct MappedMemory {
        /// This keeps the Vulkan device and its allocator alive, also after `Device::destroy`.
        device: wgpu::Device,
        /// Only `drop` takes this.
        buffer: Option<hal::vulkan::Buffer>,
        words: NonNull<[AtomicU32]>,
    }

    // SAFETY: the pointer is only ever used as atomics, and its memory is tied to no thread.
    unsafe impl Send for MappedMemory {}
    // SAFETY: the same holds for shared use.
    unsafe impl Sync for MappedMemory {}

    impl MappedMemory {
        pub fn new(device: &wgpu::Device, label: &str, word_count: usize) -> Option<Self> {
            let size = u64::try_from(word_count).ok()?.checked_mul(4)?;
            if size == 0 || size > device.limits().max_buffer_size {
                return None;
            }
            // SAFETY: the device is not destroyed through this.
            let raw_device = unsafe { device.as_hal::<Vulkan>() }?;
            let usage = BufferUses::MAP_WRITE | BufferUses::STORAGE_READ_WRITE | BufferUses::COPY_DST;
            let descriptor =
                hal::BufferDescriptor { label: Some(label), size, usage, memory_flags: hal::MemoryFlags::empty() };
            // SAFETY: the size is within the device's limits, and every device has these uses.
            let buffer = unsafe { raw_device.create_buffer(&descriptor) }.ok()?;
            // SAFETY: the buffer is mappable, and the range is all of it.
            let mapping = unsafe { raw_device.map_buffer(&buffer, 0..size) };
            let words = NonNull::slice_from_raw_parts(NonNull::dangling(), 0);
            let mut memory = Self { device: device.clone(), buffer: Some(buffer), words };
            let start: NonNull<AtomicU32> = mapping.ok().filter(|mapping| mapping.is_coherent)?.ptr.cast();
            // SAFETY: the mapping has this many words, and a storage buffer is aligned to 4 bytes or more.
            unsafe { start.write_bytes(0, word_count) };
            memory.words = NonNull::slice_from_raw_parts(start, word_count);
            Some(memory)
        }

        /// Returns a wgpu buffer over this memory, which keeps it alive for as long as wgpu or the GPU uses that.
        pub fn lend_to_wgpu(self: &Arc<Self>, label: &str) -> Option<wgpu::Buffer> {
            let descriptor = wgpu::BufferDescriptor {
                label: Some(label),
                size: 4 * self.words.len() as u64,
                usage: BufferUsages::STORAGE | BufferUsages::COPY_DST,
                mapped_at_creation: false,
            };
            let share = Arc::clone(self);
            // SAFETY: wgpu does not destroy an externally owned buffer, and this one outlives its use there through
            // `share`. It is from this device, initialised and not empty. It has the size and the uses of the
            // descriptor, which does not let wgpu map it.
            unsafe {
                let handle = self.buffer.as_ref()?.raw_handle();
                let lent = hal::vulkan::Buffer::from_raw_externally_owned(handle, Box::new(move || drop(share)));
                Some(self.device.create_buffer_from_hal::<Vulkan>(lent, &descriptor))
            }
        }
    }

    impl AsRef<[AtomicU32]> for MappedMemory {
        fn as_ref(&self) -> &[AtomicU32] {
            // SAFETY: only `drop` frees the memory, and Vulkan keeps a mapping valid when its device is lost. Any bits
            // are a valid word, so a race with the GPU can at worst give a stale one.
            unsafe { self.words.as_ref() }
        }
    }

    impl Drop for MappedMemory {
        fn drop(&mut self) {
            // SAFETY: the device is not destroyed through this.
            let raw_device = unsafe { self.device.as_hal::<Vulkan>() };
            if let Some((raw_device, buffer)) = raw_device.zip(self.buffer.take()) {
                // SAFETY: the buffer is from this device. wgpu has dropped its share, so no submission uses it.
                unsafe { raw_device.destroy_buffer(buffer) };
            }
        }
    }
}
