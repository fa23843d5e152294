//! This module keeps the posed vertices of each model and animation that is drawn, and poses each once in a frame.

use std::collections::HashMap;
use std::sync::Arc;

use crate::assets::Pose;
use crate::gpu::{Gpu, PoseInputs, Poser};

/// A model as it is in this frame.
#[derive(Clone)]
pub struct PosedModel {
    pub vertices: wgpu::Buffer,
    pub pose: Arc<Pose>,
}

/// This names a model by its serial, and one of its animations.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct PoseKey {
    pub model: u64,
    pub animation: usize,
}

struct Entry {
    vertices: wgpu::Buffer,
    /// Each set of uniforms has its own.
    inputs: HashMap<usize, PoseInputs>,
    /// The vertices have this pose, once this frame has asked for them.
    pose: Option<Arc<Pose>>,
}

#[derive(Default)]
pub struct Poses {
    entries: HashMap<PoseKey, Entry>,
    uniform_set: usize,
}

impl Poses {
    pub fn begin_frame(&mut self, uniform_set: usize) {
        self.uniform_set = uniform_set;
        self.entries.values_mut().for_each(|entry| entry.pose = None);
    }

    /// Drops what the last frame did not draw.
    pub fn sweep(&mut self) {
        self.entries.retain(|_, entry| entry.pose.is_some());
    }

    pub fn posed(
        &mut self,
        gpu: &Gpu,
        encoder: &mut wgpu::CommandEncoder,
        poser: &Poser,
        key: PoseKey,
        time: f64,
    ) -> PosedModel {
        let create = || Entry { vertices: poser.create_vertices(gpu), inputs: HashMap::new(), pose: None };
        let Entry { vertices, inputs, pose } = self.entries.entry(key).or_insert_with(create);
        let pose = pose.get_or_insert_with(|| {
            let pose = poser.rig.pose(key.animation, time);
            let inputs = inputs.entry(self.uniform_set).or_insert_with(|| poser.create_inputs(gpu, vertices));
            poser.record(gpu, encoder, inputs, &pose);
            Arc::new(pose)
        });
        PosedModel { vertices: vertices.clone(), pose: pose.clone() }
    }
}
