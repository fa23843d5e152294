//! This module writes a bundle as readable GLSL: its bindings, and a `main` around each of the author's entry points.

use std::collections::HashSet;

use anyhow::{Context, Result, bail, ensure};
use naga::back::glsl::Version;
use naga::{Binding, BuiltIn, EntryPoint, Interpolation, Module, Sampling, ShaderStage};

use super::bindings::{BindingKind, NumberedBinding};
use super::readable::{Host, PieceId, Role, StageValue, Target, Writer, indented};
use crate::semantics::Type;
use crate::syntax::{Declaration, Tree};

/// What one file of GLSL holds.
pub struct GlslFile<'a> {
    pub version: Version,
    pub bindings: Vec<NumberedBinding<'a>>,
    /// The last is the one that is compiled when no macro picks another.
    pub entries: Vec<&'a EntryPoint>,
}

impl GlslFile<'_> {
    fn is_es(&self) -> bool {
        matches!(self.version, Version::Embedded { .. })
    }

    /// Tells whether the version can give bindings, and the locations between two stages.
    fn has_layouts(&self) -> bool {
        matches!(self.version, Version::Desktop(420..) | Version::Embedded { version: 310.., .. })
    }
}

impl Host for GlslFile<'_> {
    fn declare<'t>(&self, writer: &mut Writer<'t>, declaration: &'t Declaration) -> Result<Option<String>> {
        let Some((variable, _)) = writer.bound(declaration) else { return Ok(None) };
        let own_name = writer.tree.text_of(declaration.name);
        let numbered = self.bindings.iter().find(|numbered| numbered.variable.name.as_deref() == Some(own_name));
        let numbered = numbered.with_context(|| format!("the binding of `{own_name}`"))?;
        let name = writer.name_of(declaration);
        let layout = |first: Option<&str>| {
            let binding = self.has_layouts().then(|| format!("binding = {}", numbered.number));
            let all: Vec<_> = first.map(String::from).into_iter().chain(binding).collect();
            if all.is_empty() { String::new() } else { format!("layout({}) ", all.join(", ")) }
        };
        let ty = writer.type_of_variable(variable)?;
        let block = writer.identifiers.of(Role::Generated, &format!("{name}_block"));
        Ok(Some(match (&ty, numbered.kind) {
            (_, BindingKind::Sampler) => String::new(),
            (Type::Handle { name: kind, written, .. }, _) => {
                ensure!(!self.is_es() || !kind.ends_with("1d"), "`{kind}`");
                let declared = writer.declarator(&ty, &name)?;
                match written.split(['<', ',', '>']).map(str::trim).collect::<Vec<_>>()[..] {
                    [_, format, access, ..] if kind.starts_with("texture_storage") => {
                        writer.bind_to_stage();
                        let access = if access == "read_write" { String::new() } else { format!("{access}only ") };
                        format!("{}{access}uniform {declared};", layout(Some(&image_format(format)?)))
                    }
                    _ => format!("{}uniform {declared};", layout(None)),
                }
            }
            (_, BindingKind::UniformBlock) => {
                format!("{}uniform {block} {{ {}; }};", layout(Some("std140")), writer.declarator(&ty, &name)?)
            }
            _ => {
                writer.bind_to_stage();
                let access = if writer.is_writable(variable) { "" } else { "readonly " };
                let head = format!("{}{access}buffer {block}", layout(Some("std430")));
                let last = if let Type::Struct { members, .. } = ty { members.last() } else { None };
                match (&ty, last.map(|last| writer.type_of_variable(last)).transpose()?) {
                    // Only a block can end in an array of any length.
                    (Type::Struct { name: structure, members }, Some(Type::Array(_, None))) => {
                        format!("{head} {{\n{}}} {name};", writer.members_of(structure, members)?)
                    }
                    _ => format!("{head} {{ {}; }};", writer.declarator(&ty, &name)?),
                }
            }
        }))
    }
}

/// Turns WGSL's `rgba8snorm` into `rgba8_snorm`.
fn image_format(format: &str) -> Result<String> {
    let endings = [("unorm", ""), ("snorm", "_snorm"), ("uint", "ui"), ("sint", "i"), ("float", "f")];
    let spelled = endings.iter().find_map(|(own, other)| Some(format.strip_suffix(own)?.to_owned() + other));
    let is_plain =
        |name: &String| ["r8", "r16", "r32"].iter().any(|it| name.replace(['g', 'b', 'a'], "").starts_with(it));
    spelled.filter(is_plain).with_context(|| format!("the format `{format}`"))
}

/// Returns the code that follows the `#version` and the opening comments. `module` is what naga makes of the tree.
pub fn write(tree: &Tree, module: &Module, file: &GlslFile, extensions: &str) -> Result<String> {
    let mut writer = Writer::new(tree, module, Target::Glsl, file, |_, _| false)?;
    writer.keep_layouts()?;
    let body = writer.identifiers.fresh("main_body");
    writer.identifiers.rename("main", body);
    let mut roots = Vec::new();
    for finished in &file.entries {
        let entry = module.entry_points.iter().find(|entry| entry.name == finished.name).context("an entry point")?;
        let key = format!("entry {}", entry.name);
        roots.push(writer.piece(&key, |writer| entry_point(writer, file, entry, finished.workgroup_size))?);
    }
    let mut text = writer.stray_credits();
    for NumberedBinding { variable, kind, number, .. } in &file.bindings {
        let Some(name) = variable.name.as_deref().filter(|name| writer.is_written(name)) else { continue };
        let own = writer.identifiers.of(Role::Global, name);
        let declared = match kind {
            BindingKind::Sampler => continue,
            BindingKind::Texture => own,
            _ => writer.identifiers.of(Role::Generated, &format!("{own}_block")),
        };
        text += &format!("// {name}: {kind} {number}, in {declared}\n");
    }
    text += extensions;
    if file.is_es() {
        text += "precision highp float;\nprecision highp int;\n";
    }
    Ok(text + &guarded(&writer, file, &roots))
}

/// Writes each piece once. GLSL compiles one entry point at a time, so macros hide the pieces of the other stages.
fn guarded(writer: &Writer, file: &GlslFile, roots: &[PieceId]) -> String {
    let tests: Vec<_> = file.entries.iter().map(|entry| format!("defined(ENTRY_{})", entry.name)).collect();
    let needed: Vec<HashSet<_>> = roots.iter().map(|&root| writer.needed_by(&[root]).into_iter().collect()).collect();
    let condition = |id: &PieceId| {
        let users: Vec<_> =
            tests.iter().zip(&needed).filter(|(_, all)| all.contains(id)).map(|(test, _)| &**test).collect();
        (writer.get(*id).traits.is_stage_bound && users.len() < roots.len()).then(|| users.join(" || "))
    };
    let mut text = String::new();
    if let [_, .., last] = file.entries[..] {
        text += &format!("\n#if !({})\n#define ENTRY_{}\n#endif\n", tests.join(" || "), last.name);
    }
    let pieces: Vec<_> = writer.needed_by(roots).into_iter().map(|id| (condition(&id), id)).collect();
    for run in pieces.chunk_by(|a, b| a.0 == b.0) {
        let code = writer.joined(&run.iter().map(|(_, id)| *id).collect::<Vec<_>>());
        text +=
            &run[0].0.as_ref().map_or(format!("\n{code}"), |condition| format!("\n#if {condition}\n{code}#endif\n"));
    }
    text
}

fn entry_point(writer: &mut Writer, file: &GlslFile, entry: &EntryPoint, [x, y, z]: [u32; 3]) -> Result<String> {
    writer.place_last();
    writer.bind_to_stage();
    let stage = writer.stage(entry)?;
    let [input_link, output_link] = match entry.stage {
        ShaderStage::Vertex => [Link::Engine, Link::Stage],
        _ => [Link::Stage, Link::Engine],
    };
    let mut head = String::new();
    if entry.stage == ShaderStage::Compute {
        head += &format!("layout(local_size_x = {x}, local_size_y = {y}, local_size_z = {z}) in;\n");
    }
    let mut body = writer.startup("gl_LocalInvocationIndex == 0u");
    body += &stage.call(|input| match input.binding {
        Binding::Location { .. } => Ok(declare(writer, file, input, "in", input_link, &mut head)),
        Binding::BuiltIn(builtin) => {
            if input.is_position() && !file.is_es() {
                head.insert_str(0, "layout(origin_upper_left) in vec4 gl_FragCoord;\n");
            }
            builtin_input(builtin).map(String::from).with_context(|| format!("the built-in value `{}`", input.name))
        }
    })?;
    for output in stage.outputs() {
        let name = match output.binding {
            Binding::Location { .. } => declare(writer, file, output, "out", output_link, &mut head),
            Binding::BuiltIn(BuiltIn::Position { invariant }) => {
                head += if invariant { "invariant gl_Position;\n" } else { "" };
                "gl_Position".into()
            }
            Binding::BuiltIn(BuiltIn::FragDepth) => "gl_FragDepth".into(),
            Binding::BuiltIn(_) => bail!("the built-in value `{}`", output.name),
        };
        body += &format!("{name} = {};\n", output.place);
    }
    Ok(format!("{head}\nvoid main() {{\n{}}}", indented(&body, 1)).trim_start().into())
}

/// What is at the other end of an `in` or an `out`.
#[derive(Clone, Copy, PartialEq)]
enum Link {
    Engine,
    /// Older versions match these by name.
    Stage,
}

/// Declares an `in` or an `out`, and returns its name.
fn declare(
    writer: &mut Writer,
    file: &GlslFile,
    value: &StageValue,
    way: &str,
    link: Link,
    head: &mut String,
) -> String {
    let Binding::Location { location, interpolation, sampling, .. } = value.binding else { return String::new() };
    let is_outer = link == Link::Engine;
    let name = if is_outer { format!("{way}_{}", value.name) } else { format!("_vs2fs_location{location}") };
    let name = writer.identifiers.of(Role::Generated, &name);
    if is_outer || file.has_layouts() {
        *head += &format!("layout(location = {location}) ");
    }
    if !is_outer {
        *head += match interpolation {
            Some(Interpolation::Flat) => "flat ",
            Some(Interpolation::Linear) => "noperspective ",
            _ => "",
        };
        *head += match sampling {
            Some(Sampling::Centroid) => "centroid ",
            Some(Sampling::Sample) => "sample ",
            _ => "",
        };
    }
    *head += &format!("{way} {} {name};\n", Target::Glsl.numeric(value.shape, value.scalar));
    name
}

fn builtin_input(builtin: BuiltIn) -> Option<&'static str> {
    Some(match builtin {
        BuiltIn::Position { .. } => "gl_FragCoord",
        BuiltIn::VertexIndex => "uint(gl_VertexID)",
        BuiltIn::InstanceIndex => "uint(gl_InstanceID)",
        BuiltIn::FrontFacing => "gl_FrontFacing",
        BuiltIn::SampleIndex => "uint(gl_SampleID)",
        BuiltIn::GlobalInvocationId => "gl_GlobalInvocationID",
        BuiltIn::LocalInvocationId => "gl_LocalInvocationID",
        BuiltIn::LocalInvocationIndex => "gl_LocalInvocationIndex",
        BuiltIn::WorkGroupId => "gl_WorkGroupID",
        BuiltIn::NumWorkGroups => "gl_NumWorkGroups",
        _ => return None,
    })
}
