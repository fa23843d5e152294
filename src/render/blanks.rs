//! This module fills an interpreter's bindings, and keeps the blank textures and samplers for the slots that are not read.

use wgpu::BindingResource;

use crate::gpu::{Bound, Gpu};
use crate::pipeline::BindingSource;

#[derive(Default)]
pub struct Blanks(Vec<(BindingSource, Bound)>);

impl Blanks {
    /// Returns what each of `sources` stands for, where the exact build would bind `exact`.
    pub fn fill<'a>(
        &'a mut self,
        gpu: &Gpu,
        sources: &[BindingSource],
        exact: &[BindingResource<'a>],
        code: &BindingResource<'a>,
    ) -> Vec<BindingResource<'a>> {
        for &source in sources {
            let blank = match source {
                _ if self.find(source).is_some() => continue,
                BindingSource::Exact(_) | BindingSource::Code => continue,
                BindingSource::BlankTexture(spec) => Bound::Texture(gpu.texture("blank", &spec)),
                BindingSource::BlankSampler(spec) => Bound::Sampler(gpu.sampler(spec)),
            };
            self.0.push((source, blank));
        }
        let blanks = &*self;
        let resource = |&source: &BindingSource| match source {
            BindingSource::Exact(binding) => exact.get(binding).cloned(),
            BindingSource::Code => Some(code.clone()),
            blank => blanks.find(blank).map(Bound::resource),
        };
        sources.iter().filter_map(resource).collect()
    }

    fn find(&self, source: BindingSource) -> Option<&Bound> {
        self.0.iter().find(|(known, _)| *known == source).map(|(_, blank)| blank)
    }
}
