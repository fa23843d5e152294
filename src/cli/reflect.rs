//! `shaderlive reflect`

use std::io::Write;
use std::path::PathBuf;

use anyhow::Result;
use serde_json::{Value, json};

use super::reading::{self, Chosen, Reading};
use crate::effect::{Content, Effect, Fill, Geometry, Home, Kind, Operand, Parameter, Resource, VertexStage, Widget};
use crate::engine;
use crate::params::Values;

#[derive(clap::Args)]
pub struct Args {
    /// An effect, or another tool's shader
    file: PathBuf,
    /// What to print
    #[arg(long, value_enum, default_value = "json")]
    format: Format,
    #[command(flatten)]
    chosen: Chosen,
    #[command(flatten)]
    reading: Reading,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Format {
    /// Parameters, resources and passes
    Json,
    /// A #[repr(C)] struct for each uniform, with its values
    Rust,
}

pub fn run(args: &Args) -> Result<()> {
    let effect = super::effect_of(reading::analyse(&args.file, &args.reading.options()))?;
    let values = args.chosen.values(&effect)?;
    if args.format == Format::Rust {
        return Ok(std::io::stdout().write_all(engine::rust::structs(&effect, &values).as_bytes())?);
    }
    let reflection = json!({
        "parameters": effect.parameters.values().map(|each| parameter(each, &values)).collect::<Value>(),
        "builtins": builtins(&effect),
        "resources": resources(&effect, &values),
        "passes": passes(&effect),
        "slots": effect.slots.keys().collect::<Vec<_>>(),
        "linear": effect.linear,
        "dialect": effect.source.dialect.name(),
    });
    Ok(std::io::stdout().write_all(format!("{reflection:#}\n").as_bytes())?)
}

fn operand(operand: &Operand) -> Value {
    match operand {
        Operand::Fixed(number) => json!(number),
        named => json!(named.to_string()),
    }
}

fn parameter(parameter: &Parameter, values: &Values) -> Value {
    let (uniform, offset) = match &parameter.home {
        Home::Uniform { variable, offset } => (Some(variable), Some(offset)),
        Home::Override { .. } | Home::Backdrop | Home::Scene => (None, None),
    };
    let (widget, choices) = match &parameter.widget {
        Widget::Number if parameter.range.is_some() => ("slider", None),
        Widget::Number => ("number", None),
        Widget::Color { hdr: false } => ("color", None),
        Widget::Color { hdr: true } => ("hdr_color", None),
        Widget::Toggle => ("toggle", None),
        Widget::Choice(labels) => ("choice", Some(&labels[..])),
        Widget::Angle => ("angle", None),
        Widget::Pad => ("pad", None),
        Widget::Direction => ("direction", None),
    };
    json!({
        "name": parameter.name,
        "type": parameter.shape.to_string(),
        "offset": offset,
        "default": parameter.to_json(&parameter.default),
        "value": parameter.to_json(values.of(parameter)),
        "uniform": uniform,
        "widget": widget,
        "range": parameter.range.as_ref().map(|ends| ends.each_ref().map(operand)),
        "step": parameter.step.as_ref().map(operand),
        "log": parameter.logarithmic,
        "choices": choices,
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
        let (name, binding) = (variable.name.as_ref()?, variable.binding.as_ref()?);
        let mut entry = match effect.resources.get(name) {
            Some(resource) => resource_json(effect, resource, values),
            None => json!({ "kind": "uniform", "size": effect.uniforms.get(name)?.size }),
        };
        (entry["name"], entry["group"], entry["binding"]) = (json!(name), json!(binding.group), json!(binding.binding));
        Some(entry)
    });
    bound.collect()
}

fn resource_json(effect: &Effect, resource: &Resource, values: &Values) -> Value {
    match &resource.kind {
        Kind::Sampler { filter, wrap, .. } => {
            json!({ "kind": "sampler", "filter": values.word(filter), "wrap": values.word(wrap) })
        }
        Kind::Storage(storage) => {
            json!({ "kind": "storage", "size": values.bytes_of(storage), "resource": resource.id })
        }
        Kind::Texture(content) => {
            let origin = effect.slots.get(&resource.id).and_then(|slot| slot.default.as_ref());
            let source = match content {
                Content::Slot => origin.map(|origin| origin.label()).unwrap_or_default(),
                Content::Buffer(_) => "buffer".into(),
                Content::Screen => "screen".into(),
                Content::SceneDepth => "scene_depth".into(),
                Content::PreviousFrame => "previous_frame".into(),
                Content::Keyboard => "keyboard".into(),
                Content::ShadowMaps => "shadow_maps".into(),
            };
            let kind = if resource.is_storage_texture() { "storage_texture" } else { "texture" };
            json!({ "kind": kind, "source": source, "format": resource.format().map(|format| format.name()), "resource": resource.id })
        }
    }
}

fn passes(effect: &Effect) -> Value {
    let passes = effect.passes.iter().map(|pass| {
        let draws = pass
            .raster()
            .iter()
            .flat_map(|raster| &raster.draws)
            .map(|draw| {
                let vertex = if let VertexStage::Own(index) = draw.vertex {
                    Some(&effect.module.entry_points[index].name)
                } else {
                    None
                };
                let mesh = if let Geometry::Mesh { slot, .. } = &draw.geometry { Some(slot) } else { None };
                json!({ "vertex": vertex, "mesh": mesh })
            })
            .collect::<Value>();
        json!({
            "name": pass.name.text(),
            "stage": if pass.raster().is_some() { "fragment" } else { "compute" },
            "draws": draws,
            "reads": pass.usage.reads,
            "writes": pass.writes,
            "writes_screen": pass.writes_screen,
        })
    });
    passes.collect()
}
