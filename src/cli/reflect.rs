//! `shaderlive reflect`

use std::io::Write;
use std::path::PathBuf;

use anyhow::Result;
use serde_json::{Value, json};

use crate::effect::{Effect, Fill, Home, Operand, Parameter, VertexStage, Widget};

#[derive(clap::Args)]
pub struct Args {
    file: PathBuf,
}

pub fn run(args: &Args) -> Result<()> {
    let effect = super::effect_of(super::analyse(&args.file))?;
    let reflection = json!({
        "parameters": effect.parameters.values().map(parameter).collect::<Value>(),
        "builtins": builtins(&effect),
        "resources": resources(&effect),
        "passes": passes(&effect),
        "linear": effect.linear,
    });
    Ok(std::io::stdout().write_all(format!("{reflection:#}\n").as_bytes())?)
}

fn operand(operand: &Operand) -> Value {
    match operand {
        Operand::Fixed(number) => json!(number),
        Operand::Parameter(name) => json!(name),
    }
}

fn parameter(parameter: &Parameter) -> Value {
    let (uniform, offset) = match &parameter.home {
        Home::Uniform { variable, offset } => (Some(variable), Some(offset)),
        Home::Override { .. } => (None, None),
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
        "uniform": uniform,
        "widget": widget,
        "range": parameter.range.as_ref().map(|ends| ends.each_ref().map(operand)),
        "step": parameter.step.as_ref().map(operand),
        "log": parameter.logarithmic,
        "choices": choices,
        "hidden": parameter.hidden,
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
            Fill::Builtin(builtin) => builtin.name().to_owned(),
            Fill::Integral(rate) => format!("integrate({rate})"),
        };
        Some(json!({ "name": field.name, "type": field.shape.to_string(), "offset": field.offset, "uniform": uniform, "value": value }))
    });
    filled.collect()
}

fn resources(effect: &Effect) -> Value {
    let bound = effect.module.global_variables.iter().filter_map(|(_, variable)| {
        let (name, binding) = (variable.name.as_ref()?, variable.binding.as_ref()?);
        Some(json!({ "name": name, "kind": "uniform", "group": binding.group, "binding": binding.binding, "size": effect.uniforms.get(name)?.size }))
    });
    bound.collect()
}

fn passes(effect: &Effect) -> Value {
    let passes = effect.passes.iter().map(|pass| {
        let vertex = match pass.vertex {
            VertexStage::Own(index) => Some(&effect.module.entry_points[index].name),
            VertexStage::Generated(_) => None,
        };
        json!({ "name": pass.name.text(), "stage": "fragment", "vertex": vertex })
    });
    passes.collect()
}
