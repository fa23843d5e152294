//! This module holds `shaderlive reflect`, which prints what an effect declares.

use std::io::Write;
use std::path::PathBuf;

use anyhow::Result;
use serde_json::{Value, json};

use super::reading::{self, SourceArgs, ValueArgs};
use crate::bundle;
use crate::diagnostic::printable_json;
use crate::effect::{
    Blend, BlendEquation, Buffer, Content, Draw, Effect, Extent, Fill, Geometry, MaterialInput, Operand, Parameter,
    ParameterLocation, Pass, Raster, Resource, ResourceKind, StencilFace, Threads, VertexStage, Widget, Work,
};
use crate::params::Values;

#[derive(clap::Args)]
pub struct Args {
    /// An effect, or another tool's shader
    file: PathBuf,
    /// What to print
    #[arg(long, value_enum, default_value = "json")]
    format: ReflectFormat,
    #[command(flatten)]
    chosen: ValueArgs,
    #[command(flatten)]
    reading: SourceArgs,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum ReflectFormat {
    /// Parameters, resources and passes
    Json,
    /// A #[repr(C)] struct for each uniform, with its values
    Rust,
}

pub fn run(args: &Args) -> Result<()> {
    let effect = reading::effect_of(reading::analyse(&args.file, &args.reading.options()))?;
    let values = args.chosen.values(&effect)?;
    if args.format == ReflectFormat::Rust {
        return Ok(std::io::stdout().write_all(bundle::rust::structs(&effect, &values).as_bytes())?);
    }
    let reflection = json!({
        "parameters": effect.parameters.values().map(|each| parameter(each, &values)).collect::<Value>(),
        "settings": effect.settings.values().map(|it| (&it.name, it.to_json(values.of(it)))).collect::<Value>(),
        "builtins": builtins(&effect),
        "resources": resources(&effect, &values),
        "passes": passes(&effect, &values),
        "slots": effect.slots.keys().collect::<Vec<_>>(),
        "linear": effect.linear,
        "dialect": effect.source.dialect.name(),
    });
    Ok(writeln!(std::io::stdout(), "{}", printable_json(&reflection))?)
}

fn operand(operand: &Operand) -> Value {
    match operand {
        Operand::Fixed(number) => json!(number),
        named => json!(named.to_string()),
    }
}

fn parameter(parameter: &Parameter, values: &Values) -> Value {
    let (uniform, offset) = match &parameter.location {
        ParameterLocation::Uniform { variable, offset } => (Some(variable), Some(offset)),
        ParameterLocation::Override { .. }
        | ParameterLocation::Texture
        | ParameterLocation::Backdrop
        | ParameterLocation::Scene => (None, None),
    };
    let widget = match &parameter.widget {
        Widget::Number if parameter.range.is_some() => "slider",
        other => other.name(),
    };
    let choices = if let Widget::Choice(labels) = &parameter.widget { Some(labels) } else { None };
    json!({
        "name": parameter.name,
        "type": parameter.type_name(),
        "offset": offset,
        "default": parameter.to_json(&parameter.default),
        "value": parameter.to_json(values.of(parameter)),
        "uniform": uniform,
        "widget": widget,
        "range": parameter.range.as_ref().map(|ends| ends.each_ref().map(operand)),
        "step": parameter.step.as_ref().map(operand),
        "log": parameter.logarithmic,
        "choices": choices.map(|labels| &labels[..]),
        "choice_values": choices.map(|choices| &choices.values[..]),
        "label": parameter.title(),
        "hidden": parameter.hidden,
        "midi": parameter.midi,
        "groups": parameter.groups.iter().map(|title| &**title).collect::<Vec<_>>(),
        "tooltip": &*parameter.tooltip,
    })
}

fn builtins(effect: &Effect) -> Value {
    let fields =
        effect.uniforms.iter().flat_map(|(name, uniform)| uniform.fields.iter().map(move |field| (name, field)));
    let filled = fields.filter_map(|(uniform, field)| {
        let value = match &field.fill {
            Fill::Parameter => return None,
            Fill::Builtin(builtin) if builtin.is_lighting() && field.element.is_some_and(|index| index > 0) => return None,
            Fill::Builtin(builtin) => builtin.name().to_owned(),
            Fill::Integral(rate) => format!("integrate({rate})"),
        };
        Some(json!({ "name": field.name, "type": field.shape.to_string(), "offset": field.offset, "uniform": uniform, "value": value }))
    });
    filled.collect()
}

fn resources(effect: &Effect, values: &Values) -> Value {
    let bound = effect.module.global_variables.iter().filter_map(|(_, variable)| {
        let name = variable.name.as_ref()?;
        let binding = variable.binding.as_ref()?;
        let mut entry = match effect.resources.get(name) {
            Some(resource) => resource_json(effect, resource, values),
            None => json!({ "kind": "uniform", "size": effect.uniforms.get(name)?.size }),
        };
        entry["name"] = json!(name);
        entry["group"] = json!(binding.group);
        entry["binding"] = json!(binding.binding);
        Some(entry)
    });
    bound.collect()
}

fn resource_json(effect: &Effect, resource: &Resource, values: &Values) -> Value {
    match &resource.kind {
        ResourceKind::Sampler { filter, wrap, .. } => {
            json!({ "kind": "sampler", "filter": values.word(filter), "wrap": values.word(wrap) })
        }
        ResourceKind::Storage(storage) => {
            json!({ "kind": "storage", "size": values.bytes_of(storage), "resource": resource.id })
        }
        ResourceKind::Material(input) => {
            let kind = match input {
                MaterialInput::Texture(_) => "texture",
                MaterialInput::Sampler(_) => "sampler",
            };
            json!({ "kind": kind, "source": input.word() })
        }
        ResourceKind::Texture(content) => {
            let origin = values.swapped(&resource.id).or_else(|| effect.slots.get(&resource.id)?.default.as_ref());
            let source = match content {
                Content::Slot => origin.map(|origin| origin.label()).unwrap_or_default(),
                Content::Buffer(_) => "buffer".into(),
                Content::Ramp => effect.parameters[&resource.id].type_name(),
                Content::Screen => "screen".into(),
                Content::SceneDepth => "scene_depth".into(),
                Content::PreviousFrame => "previous_frame".into(),
                Content::Keyboard => "keyboard".into(),
                Content::Blank => "blank".into(),
                Content::ShadowMaps => "shadow_maps".into(),
            };
            let kind = if resource.is_storage_texture() { "storage_texture" } else { "texture" };
            let format = resource.format().map(|format| format.name());
            let mut entry = json!({ "kind": kind, "source": source, "format": format, "resource": resource.id });
            if let Content::Buffer(buffer) = content {
                add_buffer(&mut entry, effect, buffer, values);
            }
            entry
        }
    }
}

fn add_buffer(entry: &mut Value, effect: &Effect, buffer: &Buffer, values: &Values) {
    let (size, scale) = match &buffer.extent {
        Extent::Formulas(_) if buffer.extent.follows_screen() => (None, None),
        Extent::Pixels(_) | Extent::Formulas(_) => (Some(values.size_of(buffer, [0; 2])), None),
        Extent::Scale(scale) => (None, Some(values.operand(scale))),
    };
    entry["size"] = json!(size);
    entry["scale"] = json!(scale);
    entry["layers"] = json!(buffer.layers);
    entry["mips"] = json!(buffer.mips);
    entry["start"] = json!(color(effect, &buffer.start, values));
}

fn passes(effect: &Effect, values: &Values) -> Value {
    let vertex_names = bundle::vertex_names(effect);
    let passes = effect.passes.iter().map(|pass| {
        let draws = pass.raster().into_iter().flat_map(|raster| &raster.draws);
        let draws = draws.filter(|draw| values.is_chosen(draw)).map(|draw| {
            let vertex = match draw.vertex {
                VertexStage::Own(index) => &effect.module.entry_points[index].name,
                VertexStage::Generated(_) => &vertex_names[pass.name.text()],
            };
            draw_json(effect, draw, vertex, values)
        });
        let schedule = &pass.schedule;
        let mut entry = json!({
            "name": pass.name.text(),
            "stage": if pass.raster().is_some() { "fragment" } else { "compute" },
            "draws": draws.collect::<Value>(),
            "reads": pass.usage.reads,
            "writes": pass.writes,
            "writes_screen": pass.writes_screen,
            "enabled": values.operand(&schedule.enabled) != 0.0,
            "every": values.count(&schedule.every).max(1),
            "repeat": values.count(&schedule.repeat),
            "once": schedule.once,
            "per_light": schedule.per_light.as_ref().map(|skip| json!({ "skip": values.count(skip) })),
        });
        match &pass.work {
            Work::Raster(raster) => add_raster(&mut entry, effect, raster, values),
            Work::Compute(threads) => {
                entry["threads"] = match threads {
                    Threads::Given(counts) => json!(counts.each_ref().map(|count| values.count(count))),
                    Threads::Over(resource) => json!(resource),
                };
                entry["workgroup_size"] = json!(workgroup_size(effect, pass, values));
            }
        }
        entry
    });
    passes.collect()
}

/// Returns `None` if the overrides that the size depends on have values that do not work.
fn workgroup_size(effect: &Effect, pass: &Pass, values: &Values) -> Option<[u32; 3]> {
    let entry = &effect.module.entry_points[pass.entry];
    if entry.workgroup_size_overrides.is_none() {
        return Some(entry.workgroup_size);
    }
    let (module, _) = effect.with_overrides(&values.overrides(effect)).ok()?;
    Some(module.entry_points[pass.entry].workgroup_size)
}

fn draw_json(effect: &Effect, draw: &Draw, vertex: &str, values: &Values) -> Value {
    let vector = |operands: &[Operand; 3]| operands.each_ref().map(|operand| values.operand(operand));
    let (mesh, vertices, topology) = match &draw.geometry {
        Geometry::Mesh { slot, .. } => (Some(slot), None, "triangle_list"),
        Geometry::Vertices { count, topology } => (None, Some(values.count(count)), values.word(topology)),
    };
    let animation = draw.model.animation_slot.as_ref();
    let animation =
        animation.and_then(|slot| values.swapped(slot).or(effect.slots[slot].default.as_ref())?.animation());
    json!({
        "vertex": vertex,
        "mesh": mesh,
        "fit": mesh.is_some_and(|slot| effect.slots[slot].fits),
        "animation": animation,
        "parts": draw.model.parts.iter().map(|name| name.spelling()).collect::<Vec<_>>(),
        "vertices": vertices,
        "topology": topology,
        "instances": values.count(&draw.instances),
        "position": vector(&draw.position),
        "rotation": vector(&draw.rotation),
        "scale": vector(&draw.scale),
        "shadows": values.operand(&draw.shadows) != 0.0,
    })
}

fn add_raster(entry: &mut Value, effect: &Effect, raster: &Raster, values: &Values) {
    let state = &raster.state;
    entry["targets"] = json!(raster.targets);
    entry["clear"] = json!(raster.clear.as_ref().map(|clear| color(effect, clear, values)));
    entry["samples"] = json!(effect.samples_of(raster));
    entry["blend"] = blend_json(&state.blend, values);
    entry["cull"] = json!(values.word(&state.cull));
    entry["color_mask"] = json!(values.word(&state.color_mask));
    let depth = state.depth.as_ref();
    entry["depth"] = json!(depth.map(|depth| {
        json!({
            "test": values.word(&depth.test),
            "write": values.writes_depth(state),
            "bias": values.operand(&depth.bias),
            "slope_bias": values.operand(&depth.slope_bias),
        })
    }));
    entry["stencil"] = json!(state.stencil.as_ref().map(|stencil| {
        let mut entry = face_json(&stencil.front, values);
        entry["back"] = face_json(&stencil.back, values);
        entry["ref"] = json!(values.count(&stencil.reference).min(255));
        entry["read_mask"] = json!(values.count(&stencil.read_mask));
        entry["write_mask"] = json!(values.count(&stencil.write_mask));
        entry
    }));
}

fn face_json(face: &StencilFace, values: &Values) -> Value {
    json!({
        "compare": values.word(&face.compare),
        "pass": values.word(&face.pass),
        "fail": values.word(&face.fail),
        "depth_fail": values.word(&face.depth_fail),
    })
}

fn blend_json(blend: &Blend, values: &Values) -> Value {
    let equation = |BlendEquation { source, destination, operation }: &BlendEquation| json!({ "src": values.word(source), "dst": values.word(destination), "op": values.word(operation) });
    match blend {
        Blend::Mode(mode) => json!(values.word(mode)),
        Blend::Equations(both) => json!({ "color": equation(&both[0]), "alpha": equation(&both[1]) }),
    }
}

fn color(effect: &Effect, operands: &[Operand; 4], values: &Values) -> [f64; 4] {
    operands.each_ref().map(|operand| values.as_shaded(effect, operand))
}
