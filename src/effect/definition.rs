//! Defines [`Effect`], and the questions that the rest of the program asks of one.

use std::cell::LazyCell;
use std::collections::HashSet;
use std::path::Path;
use std::sync::Arc;

use naga::back::PipelineConstants;
use naga::valid::ModuleInfo;

use super::annotations::keyword::FilterMode;
use super::annotations::reference::Annotations;
use super::module::constants;
use super::module::prepare::{self, Prepared};
use super::parameters::builtin::Builtin;
use super::parameters::parameter::{Parameter, Parameters};
use super::parameters::uniforms::{Field, Fill, Uniform, Uniforms};
use super::passes::frame_memory::FrameMemory;
use super::passes::gather::Gathered;
use super::passes::pass::{Pass, Raster};
use super::resources::resource::{Content, Resource, ResourceKind, Resources};
use super::resources::slot::{SOUND, SlotKind, SlotSource, Slots};
use super::scene::Scene;
use crate::diagnostic::Diagnostic;
use crate::source::Source;

/// This is the name of the library effect that shows an image or a video, and of its texture.
pub const PICTURE: &str = "picture";

/// One file of a chain of backdrops. The outermost also holds the parameters, slots and scene of the whole chain.
#[derive(Debug)]
pub struct Effect {
    pub source: Arc<Source>,
    pub module: naga::Module,
    pub info: ModuleInfo,
    /// This is the prose of the file's `//!` comments.
    pub description: String,
    /// This is true if the file's shaders work in linear light.
    pub linear: bool,
    pub parameters: Parameters,
    /// Every effect has these, such as `canvas.size`. They are set, undone and kept like parameters, but no shader
    /// reads them, they never blend, and a preset holds only those that differ from their defaults.
    pub settings: Parameters,
    pub slots: Slots,
    pub uniforms: Uniforms,
    pub(super) gathered: Option<Gathered>,
    pub resources: Resources,
    pub passes: Vec<Pass>,
    pub scene: Scene,
    pub memory: FrameMemory,
    pub annotations: Annotations,
    pub backdrop: Option<Box<Effect>>,
}

impl Effect {
    /// Returns the files of the chain in the order that they are drawn, which puts this one last.
    pub fn layers(&self) -> Vec<&Self> {
        let mut layers: Vec<_> = std::iter::successors(Some(self), |layer| layer.backdrop.as_deref()).collect();
        layers.reverse();
        layers
    }

    /// Returns the parameter or the setting of this name.
    pub fn parameter(&self, name: &str) -> Option<&Parameter> {
        self.parameters.get(name).or_else(|| self.settings.get(name))
    }

    pub fn parameters_and_settings(&self) -> impl Iterator<Item = (&String, &Parameter)> {
        self.parameters.iter().chain(&self.settings)
    }

    #[cfg(feature = "app")]
    pub fn has_once_pass(&self) -> bool {
        self.all_passes().any(|(_, pass)| pass.schedule.once)
    }

    /// Returns every pass of the chain, in order, with its file.
    pub fn all_passes(&self) -> impl Iterator<Item = (&Self, &Pass)> {
        self.layers().into_iter().flat_map(|layer| layer.passes.iter().map(move |pass| (layer, pass)))
    }

    /// Returns each `@buffer` and storage buffer of the chain once, with its file.
    pub fn buffers(&self) -> impl Iterator<Item = (&Self, &Resource)> {
        let layers = self.layers().into_iter();
        let all = layers.flat_map(|layer| layer.resources.values().map(move |resource| (layer, resource)));
        let mut seen = HashSet::new();
        all.filter(|(_, resource)| resource.buffer().is_some() || resource.storage().is_some())
            .filter(move |(_, resource)| seen.insert(&resource.id))
    }

    /// Tells whether any pass of the chain reads this from the host.
    pub fn reads(&self, content: &Content) -> bool {
        self.all_passes().any(|(layer, pass)| pass.reads(&layer.resources, content))
    }

    pub fn reads_mouse(&self) -> bool {
        let layers = self.layers();
        let mut fields = layers.iter().flat_map(|layer| layer.fields());
        fields.any(|field| matches!(field.fill, Fill::Builtin(builtin) if builtin.is_pointer()))
    }

    /// Tells whether the passes that later frames depend on read this slot.
    pub fn state_reads(&self, slot: &str) -> bool {
        let mut passes =
            self.all_passes().filter(|(_, pass)| self.memory == FrameMemory::Everything || !pass.writes_screen);
        passes.any(|(layer, pass)| pass.usage.reads.iter().any(|name| layer.resources[name].id == slot))
    }

    /// Only what is tested for depth or stencil on the screen has edges to smooth.
    pub fn samples_of(&self, raster: &Raster) -> u32 {
        self.scene.samples.filter(|_| raster.targets.is_empty() && raster.state.has_depth_or_stencil()).unwrap_or(1)
    }

    /// Works out the overrides whose initialisers use other overrides, from the values `given` for some of those.
    pub fn derived_overrides(&self, given: &PipelineConstants) -> Vec<(String, Vec<f64>)> {
        let is_derived =
            |item: &&naga::Override| item.init.is_some_and(|init| constants::numbers(&self.module, init).is_none());
        let derived = self.module.overrides.iter().map(|(_, item)| item).filter(is_derived);
        let resolved = LazyCell::new(|| constants::resolved_overrides(&self.module, &self.info, given));
        let names = derived.filter_map(|item| item.name.as_ref());
        names.filter_map(|name| Some((name.clone(), resolved.get(name)?.clone()))).collect()
    }

    /// Returns the folder that paths in presets are relative to.
    pub fn folder(&self) -> &Path {
        self.source.root.path.parent().unwrap_or(Path::new(""))
    }

    /// Returns the module that pipelines are built from, with constants in place of its overrides.
    pub fn with_overrides(&self, values: &PipelineConstants) -> Result<Prepared<'_>, Diagnostic> {
        self.prepare(&self.module, &self.info, values).map_err(|reason| {
            let first =
                self.module.overrides.iter().find_map(|(handle, _)| self.module.overrides.get_span(handle).to_range());
            self.source.place(first.unwrap_or_default()).error(format!("the overrides' values do not work: {reason}"))
        })
    }

    /// Does what [`Self::with_overrides`] does, for another module that has this file's declarations.
    pub fn prepare<'a>(
        &self,
        module: &'a naga::Module,
        info: &'a ModuleInfo,
        values: &PipelineConstants,
    ) -> Result<Prepared<'a>, String> {
        let mut lowered = prepare::lower(module);
        if let Some(gathered) = &self.gathered {
            gathered.apply(lowered.to_mut());
        }
        prepare::apply_overrides(lowered, info, values)
    }

    /// Returns the uniform that a pipeline binds under this name, if it is one.
    pub fn bound_uniform(&self, name: &str) -> Option<&Uniform> {
        let gathered = self.gathered.as_ref().filter(|_| name == Gathered::NAME);
        gathered.map(|gathered| &gathered.uniform).or_else(|| self.uniforms.get(name))
    }

    /// Returns every value of every uniform of this file.
    pub fn fields(&self) -> impl Iterator<Item = &Field> {
        self.uniforms.values().flat_map(|uniform| &uniform.fields)
    }

    pub fn fields_read_by<'a>(&'a self, pass: &'a Pass) -> impl Iterator<Item = &'a Field> {
        let fields = |(name, bytes): &'a (String, std::ops::Range<usize>)| {
            self.uniforms[name].fields.iter().filter(|field| bytes.contains(&field.offset))
        };
        pass.usage.uniforms.iter().flat_map(fields)
    }

    /// Returns the slot of the image, video or camera at the bottom of the chain.
    pub fn picture_slot(&self) -> Option<&str> {
        let bottom = self.layers()[0];
        let is_picture = bottom.source.root.path == Path::new(&format!("<{PICTURE}>"));
        bottom.resources.get(PICTURE).filter(|_| is_picture).map(|resource| resource.id.as_str())
    }

    /// Returns what the [`Self::picture_slot`] holds by default.
    pub fn picture_behind(&self) -> Option<&SlotSource> {
        self.slots.get(self.picture_slot()?)?.default.as_ref()
    }

    /// Returns the slot of the first `@audio` of the outermost file that has one.
    pub fn sound_slot(&self) -> &str {
        self.slots.iter().find(|(_, slot)| slot.kind == SlotKind::Sound).map_or(SOUND, |(name, _)| name)
    }

    /// Tells whether the chain has `audio_level` or one of its bands.
    pub fn listens(&self) -> bool {
        let mut fields = self.layers().into_iter().flat_map(Self::fields);
        fields.any(|field| matches!(field.fill, Fill::Builtin(Builtin::Audio(_))))
    }

    /// Tells whether no pass reads the file in this slot together with a sampler that can filter. An adapter that
    /// cannot filter 32-bit floats can still give them to such passes.
    pub fn never_filters(&self, slot: &str) -> bool {
        let filters = |resource: &Resource| match &resource.kind {
            ResourceKind::Sampler { filter, .. } => !filter.is_always(FilterMode::Nearest),
            _ => false,
        };
        self.all_passes().all(|(layer, pass)| {
            let mut reads = pass.usage.reads.iter().map(|name| &layer.resources[name]);
            match reads.clone().find(|resource| resource.id == slot) {
                // A buffer is bound as its own format needs, whichever file takes its place.
                Some(texture) => texture.buffer().is_none() && !reads.any(filters),
                None => true,
            }
        })
    }
}
