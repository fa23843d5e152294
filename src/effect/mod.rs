//! Turns text into an [`Effect`]: plain data that says what to draw and what can be tuned.
//!
//! `chain.rs` is the entry point, and `read_file.rs` shows the order of the steps. Each folder imports only from those
//! before it: `errors`, `annotations`, `module`, `parameters`, `resources`, `passes`.

mod annotations;
mod canvas;
mod chain;
mod color;
mod definition;
mod errors;
mod module;
mod parameters;
mod passes;
mod ramp;
mod read_file;
mod resources;
mod scene;
mod shape;
#[cfg(test)]
pub(crate) mod testing;

pub use annotations::annotation::Annotation;
pub use annotations::choices::Choices;
pub use annotations::comments::Comments;
pub use annotations::keyword::{
    BlendFactor, BlendMode, BlendOperation, ColorMask, CompareFunction, CullMode, FilterMode, Keyword, LightKind,
    StencilOperation, Topology, WrapMode,
};
pub use annotations::operand::{KeywordOperand, Operand};
pub use annotations::outline::Outline;
pub use annotations::reference::{Annotations, FileAnnotation, ReferenceKind};
pub use annotations::widget::{WIDGET_ANNOTATIONS, Widget};
pub use annotations::{argument, known, usage};
pub use canvas::{Canvas, CanvasShape};
pub use chain::Report;
pub use color::{decode_srgb, encode_srgb, intensity};
pub use definition::Effect;
pub use errors::advice::is_unknown_name;
pub use errors::explain::{innermost, plain, undeclared};
pub use module::parse::{code_error, portable_capabilities};
pub use module::value_parts::{ValuePart, parts_of};
pub use parameters::builtin::{Builtin, LightValue};
pub use parameters::describe::is_named_as_color;
pub use parameters::parameter::{DefaultSite, Parameter, ParameterLocation, Parameters};
pub use parameters::uniforms::{Field, Fill, Uniform, Uniforms};
pub use passes::blend::{Blend, BlendEquation};
pub use passes::draw::{Draw, Geometry};
pub use passes::frame_memory::FrameMemory;
pub use passes::model::ModelOptions;
pub use passes::pass::{MaterialUse, Pass, Raster, Threads, Work};
pub use passes::render_state::{RenderState, StencilFace};
pub use passes::vertex::{Attribute, VertexStage, returns_builtin};
#[cfg(feature = "app")]
pub use passes::vertex::{CoverInput, cover_inputs};
pub use ramp::Ramp;
pub use resources::buffer::{Buffer, Extent, SizeTerm};
pub use resources::format::TexelFormat;
pub use resources::material::{MaterialInput, MaterialMap};
pub use resources::resource::{Content, Resource, ResourceKind, Resources};
pub use resources::slot::{BACKDROP, BEAT, CAMERA, MICROPHONE, SOUND, Slot, SlotKind, SlotSource, Slots, Space};
pub use resources::storage::Storage;
pub use resources::texture::HostTexture;
pub use resources::texture_type::TextureType;
pub use scene::Scene;
pub use shape::{Scalar, Shape};
