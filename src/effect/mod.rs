//! From text to an [`Effect`]: plain data that says what to draw and what can be tuned.

mod advice;
mod anatomy;
mod annotation;
pub mod argument;
mod builtin;
mod chain;
mod constants;
mod draw;
mod explain;
mod gather;
mod keyword;
mod leaves;
mod mistakes;
mod operand;
mod outline;
mod parameter;
mod parse;
mod pass;
mod prepare;
mod raster;
mod reference;
mod resource;
mod scene;
mod scope;
mod shape;
mod slot;
mod sound;
mod state;
mod uniforms;
mod usage;
mod vertex;
mod widget;

use std::path::Path;
use std::sync::Arc;

use naga::back::PipelineConstants;
use naga::valid::{Capabilities, ModuleInfo};

pub use anatomy::{Part, parts_of};
pub use builtin::{Builtin, LightValue};
pub use chain::Report;
pub use draw::{Draw, Geometry};
pub use explain::{innermost, plain};
pub use keyword::{
    BlendMode, ColorMask, CompareFunction, CullMode, FilterMode, Keyword, LightKind, StencilOperation, Topology,
    WrapMode,
};
pub use operand::{KeywordOperand, Operand};
pub use parameter::{DefaultSite, Home, Parameter, Widget, decode_srgb, encode_srgb, intensity};
pub use pass::{Pass, Raster, Threads, Work};
pub use raster::RenderState;
pub use reference::{Annotations, FileAnnotation, Meaning};
pub use resource::{Buffer, Content, Extent, Format, Kind, Resource, Resources, Storage, TextureType};
pub use scene::Scene;
pub use shape::{Scalar, Shape};
pub use slot::{BACKDROP, BEAT, CAMERA, MICROPHONE, Origin, SOUND, Slot, SlotKind, Slots, Space};
pub use state::Memory;
pub use uniforms::{Field, Fill, Parameters, Uniform, Uniforms};
pub use vertex::{Attribute, VertexStage, returns_builtin};

use crate::diagnostic::{Diagnostic, Place};
use crate::source::Source;
use gather::Gathered;
use outline::Outline;
use prepare::Prepared;

/// What an effect may use when there is no device to ask.
pub fn portable_capabilities() -> Capabilities {
    Capabilities::default()
        | Capabilities::SHADER_FLOAT16
        | Capabilities::SHADER_FLOAT16_IN_FLOAT32
        | Capabilities::STORAGE_TEXTURE_16BIT_NORM_FORMATS
}

/// One file of a chain. The outermost also holds the parameters, slots and scene of the whole chain.
#[derive(Debug)]
pub struct Effect {
    pub source: Arc<Source>,
    pub module: naga::Module,
    pub info: ModuleInfo,
    /// The prose of its `//!` comments.
    pub description: String,
    /// Whether it works in linear light.
    pub linear: bool,
    pub parameters: Parameters,
    pub slots: Slots,
    pub uniforms: Uniforms,
    gathered: Option<Gathered>,
    pub resources: Resources,
    pub passes: Vec<Pass>,
    pub scene: Scene,
    pub memory: Memory,
    pub annotations: Annotations,
    pub backdrop: Option<Box<Effect>>,
}

impl Effect {
    /// One file, without its backdrop. `prefix` goes before each name that is seen from outside.
    fn read(
        source: &Arc<Source>,
        prefix: String,
        capabilities: Capabilities,
        problems: &mut Vec<Diagnostic>,
    ) -> Result<Self, Diagnostic> {
        let (tree, mut module, info) = parse::parse(source, capabilities)?;
        let outline = Outline::scan(source, &tree, problems);
        resource::adopt_canvas(&mut module, &outline);
        let start = source.root.place(0..0);
        let constants = constants::named_in_annotations(source, &outline);
        let (uniforms, scope) = uniforms::reflect(&module, &info, &outline, constants, prefix, problems)?;

        let over = outline.file.get("over")?;
        let origin = over.map(|annotation| SlotKind::Backdrop.read(&annotation.exactly::<1>()?[0])).transpose()?;
        let place = over.map_or_else(|| Place::whole(&source.root.path), |annotation| annotation.place.clone());
        let mut slots =
            Slots::from([(BACKDROP.to_owned(), Slot::new("over", "Backdrop", SlotKind::Backdrop, origin, place))]);
        let resources = resource::collect(&module, &info, &outline, &scope, &mut slots)?;
        slots.extend(sound::of_file(&outline.file)?);
        let reader = draw::Reader { module: &module, outline: &outline, scope: &scope, slots: &mut slots };
        let mut passes = pass::plan(reader, &info, &resources, &start, problems)?;
        problems.extend(resource::warnings(&resources, &passes));
        let (memory, scene) = (state::analyse(&mut passes, &resources), Scene::read(&outline.file, &scope)?);
        // After an error, annotations may be unused only because reading stopped.
        if !problems.iter().any(Diagnostic::is_error) {
            problems.extend(outline.unused_annotations());
        }
        let annotations = Annotations::new(&outline, scope.references.take());
        let (source, description, parameters) = (source.clone(), outline.file.tooltip, scope.parameters);
        Ok(Self {
            source,
            module,
            info,
            description,
            linear: scope.linear,
            parameters,
            slots,
            gathered: Gathered::of(&uniforms, &passes),
            uniforms,
            resources,
            passes,
            scene,
            memory,
            annotations,
            backdrop: None,
        })
    }

    /// The files of the chain in the order that they are drawn, this one last.
    pub fn layers(&self) -> Vec<&Self> {
        let mut layers: Vec<_> = std::iter::successors(Some(self), |layer| layer.backdrop.as_deref()).collect();
        layers.reverse();
        layers
    }

    /// Every pass of the chain, in order, with its file.
    pub fn all_passes(&self) -> impl Iterator<Item = (&Self, &Pass)> {
        self.layers().into_iter().flat_map(|layer| layer.passes.iter().map(move |pass| (layer, pass)))
    }

    /// Each `@buffer` and storage buffer of the chain once, with its file.
    pub fn buffers(&self) -> impl Iterator<Item = (&Self, &Resource)> {
        let all = self.layers().into_iter().flat_map(|layer| layer.resources.values().map(move |it| (layer, it)));
        let mut seen = std::collections::HashSet::new();
        all.filter(move |(_, it)| (it.buffer().is_some() || matches!(it.kind, Kind::Storage(_))) && seen.insert(&it.id))
    }

    /// Whether any pass of the chain reads this from the host.
    pub fn reads(&self, content: &Content) -> bool {
        self.all_passes().any(|(layer, pass)| pass.reads(&layer.resources, content))
    }

    /// Whether the passes that later frames depend on read this slot.
    pub fn state_reads(&self, slot: &str) -> bool {
        let mut passes = self.all_passes().filter(|(_, pass)| self.memory == Memory::Everything || !pass.writes_screen);
        passes.any(|(layer, pass)| pass.usage.reads.iter().any(|name| layer.resources[name].id == slot))
    }

    /// Only what is tested for depth or stencil on the screen has edges to smooth.
    pub fn samples_of(&self, raster: &Raster) -> u32 {
        self.scene.samples.filter(|_| raster.targets.is_empty() && raster.state.has_depth_or_stencil()).unwrap_or(1)
    }

    /// What the overrides whose initialisers use other overrides come to, given values for some.
    pub fn derived_overrides(&self, given: &naga::back::PipelineConstants) -> Vec<(String, Vec<f64>)> {
        let derived = self.module.overrides.iter().filter_map(|(_, item)| {
            item.name
                .as_ref()
                .filter(|_| item.init.is_some_and(|init| constants::numbers(&self.module, init).is_none()))
        });
        let resolved = std::cell::LazyCell::new(|| constants::resolved_overrides(&self.module, &self.info, given));
        derived.filter_map(|name| Some((name.clone(), resolved.get(name)?.clone()))).collect()
    }

    /// What paths in presets are relative to.
    pub fn folder(&self) -> &Path {
        self.source.root.path.parent().unwrap_or(Path::new(""))
    }

    /// The module that pipelines are built from, with constants in place of its overrides.
    pub fn with_overrides(&self, values: &PipelineConstants) -> Result<Prepared<'_>, Diagnostic> {
        self.prepare(&self.module, &self.info, values).map_err(|reason| {
            let first =
                self.module.overrides.iter().find_map(|(handle, _)| self.module.overrides.get_span(handle).to_range());
            self.source.place(first.unwrap_or_default()).error(format!("the overrides' values do not work: {reason}"))
        })
    }

    /// The same for another module that has this file's declarations.
    pub fn prepare<'a>(
        &self,
        module: &'a naga::Module,
        info: &'a ModuleInfo,
        values: &PipelineConstants,
    ) -> Result<Prepared<'a>, String> {
        prepare::for_back_ends(module, info, self.gathered.as_ref(), values)
    }

    /// The uniform that a pipeline binds under this name, if it is one.
    pub fn bound_uniform(&self, name: &str) -> Option<&Uniform> {
        let gathered = self.gathered.as_ref().filter(|_| name == Gathered::NAME);
        gathered.map(|gathered| &gathered.uniform).or_else(|| self.uniforms.get(name))
    }

    /// Every value of every uniform of this file.
    pub fn fields(&self) -> impl Iterator<Item = &Field> {
        self.uniforms.values().flat_map(|uniform| &uniform.fields)
    }

    pub fn fields_read_by<'a>(&'a self, pass: &'a Pass) -> impl Iterator<Item = &'a Field> {
        let fields = |(name, bytes): &'a (String, std::ops::Range<usize>)| {
            self.uniforms[name].fields.iter().filter(|field| bytes.contains(&field.offset))
        };
        pass.usage.uniforms.iter().flat_map(fields)
    }
}
