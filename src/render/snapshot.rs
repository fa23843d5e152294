//! This module copies an effect's state before a heavy frame, so that the frame can be dropped half way.

use std::sync::Arc;

use wgpu::{BufferUsages, CommandEncoder};

use super::store::{ResourceStore, StoredTexture};

/// More state than this takes too long to copy, so its frames are never dropped.
const MOST_BYTES: u64 = 512 << 20;

struct Copied<T> {
    original: T,
    copy: T,
}

#[derive(Default)]
pub struct Snapshot {
    textures: Vec<Copied<Arc<StoredTexture>>>,
    buffers: Vec<Copied<wgpu::Buffer>>,
}

impl Snapshot {
    /// Records copies of the state as it is now, into those of the `old` snapshot where they fit.
    pub fn take(store: &ResourceStore, encoder: &mut CommandEncoder, old: Option<Self>) -> Option<Self> {
        let texture_bytes = store.state_textures().map(|texture| {
            let spec = texture.spec;
            let texel = spec.format.block_copy_size(None).unwrap_or(0);
            [spec.size[0], spec.size[1], spec.layers, texel].map(u64::from).iter().product::<u64>()
        });
        if texture_bytes.chain(store.storage_buffers().map(wgpu::Buffer::size)).sum::<u64>() > MOST_BYTES {
            return None;
        }
        let snapshot = old.filter(|old| old.is_of(store)).unwrap_or_else(|| Self::allocate(store));
        for Copied { original, copy } in &snapshot.textures {
            original.copy_to(encoder, copy);
        }
        for Copied { original, copy } in &snapshot.buffers {
            encoder.copy_buffer_to_buffer(original, 0, copy, 0, None);
        }
        Some(snapshot)
    }

    fn allocate(store: &ResourceStore) -> Self {
        let gpu = &store.gpu;
        let textures = store.state_textures().map(|original| Copied {
            copy: Arc::new(StoredTexture::new(gpu, "snapshot", original.spec)),
            original: original.clone(),
        });
        let buffers = store.storage_buffers().map(|original| Copied {
            copy: gpu.buffer("snapshot", original.size() as usize, BufferUsages::COPY_SRC),
            original: original.clone(),
        });
        Self { textures: textures.collect(), buffers: buffers.collect() }
    }

    /// Returns whether it covers all of the state that `store` holds.
    pub fn is_of(&self, store: &ResourceStore) -> bool {
        store.state_textures().all(|texture| self.textures.iter().any(|known| Arc::ptr_eq(&known.original, texture)))
            && store.storage_buffers().all(|buffer| self.buffers.iter().any(|known| known.original == *buffer))
    }

    pub fn restore(&self, encoder: &mut CommandEncoder) {
        for Copied { original, copy } in &self.textures {
            copy.copy_to(encoder, original);
        }
        for Copied { original, copy } in &self.buffers {
            encoder.copy_buffer_to_buffer(copy, 0, original, 0, None);
        }
    }
}
