//! The one executor that the window and exports share. It draws a program into the screen texture;
//! showing or saving that is a separate, last step.

mod resolve;

use std::sync::Arc;

pub use resolve::Resolver;

use crate::compile::{Bindings, MARKS_FORMAT, Program};
use crate::gpu::{self, Gpu, SCREEN_FORMAT};
use crate::params::Inputs;

/// A finished picture, in floating point.
#[derive(Clone, PartialEq)]
pub struct Picture {
    pub view: wgpu::TextureView,
    /// Whether it holds linear light, which must be encoded to be shown.
    pub linear: bool,
}

impl Picture {
    pub fn size(&self) -> [u32; 2] {
        [self.view.texture().width(), self.view.texture().height()]
    }
}

pub struct Executor {
    gpu: Gpu,
    picture: Option<Picture>,
    marks: Option<wgpu::TextureView>,
    program: Option<Arc<Program>>,
    bindings: Vec<Bindings>,
    /// The contents of every uniform, as last drawn.
    drawn: Vec<Vec<u8>>,
}

impl Executor {
    pub fn new(gpu: Gpu) -> Self {
        Self { gpu, picture: None, marks: None, program: None, bindings: Vec::new(), drawn: Vec::new() }
    }

    pub fn picture(&self) -> Option<&Picture> {
        self.picture.as_ref()
    }

    /// Records one frame. If it would equal the last, it records nothing.
    pub fn draw(&mut self, encoder: &mut wgpu::CommandEncoder, program: &Arc<Program>, inputs: &Inputs) -> &Picture {
        let effect = &program.effect;
        let mut stale = self.program.as_ref().is_none_or(|current| !Arc::ptr_eq(current, program));
        if stale {
            let bind = |pass: &crate::compile::BuiltPass| {
                pass.pipeline.bind(
                    &self.gpu,
                    &pass.variant.recipe.label,
                    pass.variant.numbers.as_deref().unwrap_or_default(),
                )
            };
            self.bindings = program.passes.iter().map(bind).collect();
            self.program = Some(program.clone());
        }
        stale |= self.picture.take_if(|picture| picture.size() != inputs.size).is_some();
        let picture = self.picture.get_or_insert_with(|| Picture {
            view: self.gpu.target("screen", inputs.size, SCREEN_FORMAT),
            linear: false,
        });
        picture.linear = effect.linear;

        let packed = program.passes.iter().zip(&effect.passes).flat_map(|(built, pass)| {
            built.variant.resources.iter().map(|name| inputs.pack(effect, &effect.uniforms[name], pass.centered))
        });
        let packed: Vec<_> = packed.collect();
        if stale || packed != self.drawn {
            let buffers = self.bindings.iter().flat_map(|bindings| &bindings.uniforms);
            buffers.zip(&packed).for_each(|(buffer, bytes)| self.gpu.queue.write_buffer(buffer, 0, bytes));
            self.drawn = packed;
            self.marks.take_if(|marks| marks.texture().size() != picture.view.texture().size());
            for (index, (built, bindings)) in program.passes.iter().zip(&self.bindings).enumerate() {
                let marks = built
                    .pipeline
                    .marks_pixels()
                    .then(|| &*self.marks.get_or_insert_with(|| self.gpu.target("marks", inputs.size, MARKS_FORMAT)));
                built.pipeline.draw(
                    &mut gpu::continue_pass(encoder, &built.variant.recipe.label, &picture.view, index == 0, marks),
                    bindings,
                );
            }
        }
        picture
    }
}
