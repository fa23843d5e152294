//! This module writes a bundle as readable HLSL: its registers, and an entry point around each of the author's.

use anyhow::{Context, Result, bail};
use naga::{Binding, BuiltIn, EntryPoint, Interpolation, Module, Sampling, ShaderStage};

use super::module::renamed_entry_points;
use super::naga_hlsl::{COUNT, count_comment, count_register};
use super::readable::{Host, Role, StageValue, Target, Writer, indented};
use crate::semantics::Type;
use crate::syntax::{Declaration, Tree};

struct Registers;

impl Host for Registers {
    fn declare<'t>(&self, writer: &mut Writer<'t>, declaration: &'t Declaration) -> Result<Option<String>> {
        let Some((variable, naga::ResourceBinding { group, binding })) = writer.bound(declaration) else {
            return Ok(None);
        };
        let name = writer.name_of(declaration);
        let space = if group == 0 { String::new() } else { format!(", space{group}") };
        let register = |letter: char| format!("register({letter}{binding}{space})");
        let ty = writer.type_of_variable(variable)?;
        Ok(Some(match (&ty, writer.address_space(variable)) {
            (Type::Handle { name: kind, texel, .. }, _) => {
                let letter = match texel {
                    None => 's',
                    Some(_) if kind.starts_with("texture_storage") => 'u',
                    Some(_) => 't',
                };
                format!("{} : {};", writer.declarator(&ty, &name)?, register(letter))
            }
            (_, "storage") if writer.is_writable(variable) => {
                format!("RWByteAddressBuffer {name} : {};", register('u'))
            }
            (_, "storage") => format!("ByteAddressBuffer {name} : {};", register('t')),
            _ => format!(
                "cbuffer {name} : {} {{ {}{}; }}",
                register('b'),
                writer.matrix_order(&ty),
                writer.declarator(&ty, &name)?
            ),
        }))
    }
}

/// `module` is what naga makes of the tree, and `finished` the same with its overrides filled in. The entry points get
/// these `names`.
pub fn write(tree: &Tree, module: &Module, finished: &Module, names: &[String]) -> Result<String> {
    let mut writer = Writer::new(tree, module, Target::Hlsl, &Registers, |_, _| false)?;
    writer.keep_layouts()?;
    for entry in &module.entry_points {
        let body = writer.identifiers.fresh(&format!("{}_body", entry.name));
        writer.identifiers.rename(&entry.name, body);
    }
    let count = count_register(finished);
    let mut roots = Vec::new();
    for ((entry, finished), name) in module.entry_points.iter().zip(&finished.entry_points).zip(names) {
        let key = format!("entry {name}");
        roots.push(writer.piece(&key, |writer| entry_point(writer, entry, name, finished.workgroup_size, count))?);
    }
    let notes = count.map(count_comment).unwrap_or_default() + &renamed_entry_points(module, names);
    Ok(format!("{notes}{}\n{}", writer.stray_credits(), writer.joined(&writer.needed_by(&roots))))
}

fn entry_point(
    writer: &mut Writer,
    entry: &EntryPoint,
    name: &str,
    size: [u32; 3],
    count: Option<u32>,
) -> Result<String> {
    writer.place_last();
    let stage = writer.stage(entry)?;
    let thread = writer.identifiers.of(Role::Generated, "thread");
    let mut body = writer.startup(&format!("{thread} == 0u"));
    let mut inputs = Vec::new();
    let thread_index = Binding::BuiltIn(BuiltIn::LocalInvocationIndex);
    let has_thread = body.contains("GroupSync");
    body += &stage.call(|input| {
        if input.binding == Binding::BuiltIn(BuiltIn::NumWorkGroups) {
            let register = count.context("`num_workgroups`")?;
            let is_free = writer.semantics.names.global(COUNT).is_none();
            let name = if is_free { COUNT.into() } else { writer.identifiers.of(Role::Generated, COUNT) };
            writer.piece("the count", |_| Ok(format!("cbuffer {name} : register(b{register}) {{ uint3 {name}; }}")))?;
            return Ok(name);
        } else if has_thread && input.binding == thread_index {
            return Ok(thread.clone());
        }
        let name = writer.identifiers.of(Role::Generated, &format!("in_{}", input.place.replace('.', "_")));
        inputs.push((order(input), parameter(input, &name, "LOC")?));
        // Direct3D gives the w of clip space, and WGSL its inverse.
        Ok(if input.is_position() { format!("float4({name}.xyz, 1.0 / {name}.w)") } else { name })
    })?;
    let mut outputs = Vec::new();
    for output in stage.outputs() {
        let name = writer.identifiers.of(Role::Generated, &format!("out_{}", output.name));
        let stem = if entry.stage == ShaderStage::Fragment { "SV_Target" } else { "LOC" };
        let is_invariant = output.binding == Binding::BuiltIn(BuiltIn::Position { invariant: true });
        let precise = if is_invariant { "precise " } else { "" };
        outputs.push((order(output), format!("out {precise}{}", parameter(output, &name, stem)?)));
        body += &format!("{name} = {};\n", output.place);
    }
    inputs.sort();
    outputs.sort();
    let mut parameters: Vec<_> = inputs.into_iter().chain(outputs).map(|(_, parameter)| parameter).collect();
    parameters.extend(has_thread.then(|| format!("uint {thread} : SV_GroupIndex")));
    let parameters = match parameters.len() {
        ..=2 => parameters.join(", "),
        _ => format!("\n{}", indented(&parameters.join(",\n"), 1)),
    };
    let [x, y, z] = size;
    let threads =
        if entry.stage == ShaderStage::Compute { format!("[numthreads({x}, {y}, {z})]\n") } else { String::new() };
    Ok(format!("{threads}void {name}({parameters}) {{\n{}}}", indented(&body, 1)))
}

/// Direct3D matches two stages by the order of their values: locations first, and then the position.
fn order(value: &StageValue) -> u32 {
    value.location().unwrap_or(u32::MAX - u32::from(value.is_position()))
}

/// Returns a value's declaration, with its semantic. That of a location starts with `stem`.
pub fn parameter(value: &StageValue, name: &str, stem: &str) -> Result<String> {
    let mut modifiers = String::new();
    let semantic = match value.binding {
        Binding::Location { location, interpolation, sampling, .. } => {
            modifiers += match interpolation {
                _ if stem == "SV_Target" => "",
                Some(Interpolation::Flat) => "nointerpolation ",
                Some(Interpolation::Linear) => "noperspective ",
                _ => "",
            };
            modifiers += match sampling {
                Some(Sampling::Centroid) => "centroid ",
                Some(Sampling::Sample) => "sample ",
                _ => "",
            };
            format!("{stem}{location}")
        }
        Binding::BuiltIn(builtin) => match builtin {
            BuiltIn::Position { .. } => "SV_Position",
            BuiltIn::VertexIndex => "SV_VertexID",
            BuiltIn::InstanceIndex => "SV_InstanceID",
            BuiltIn::FragDepth => "SV_Depth",
            BuiltIn::FrontFacing => "SV_IsFrontFace",
            BuiltIn::SampleIndex => "SV_SampleIndex",
            BuiltIn::SampleMask => "SV_Coverage",
            BuiltIn::GlobalInvocationId => "SV_DispatchThreadID",
            BuiltIn::LocalInvocationId => "SV_GroupThreadID",
            BuiltIn::LocalInvocationIndex => "SV_GroupIndex",
            BuiltIn::WorkGroupId => "SV_GroupID",
            _ => bail!("the built-in value `{}`", value.name),
        }
        .into(),
    };
    Ok(format!("{modifiers}{} {name} : {semantic}", Target::Hlsl.numeric(value.shape, value.scalar)))
}
