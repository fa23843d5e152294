//! The passes of an effect, as data.

use naga::{AddressSpace, Module, ShaderStage};

use super::outline::Outline;
use super::shape::Shape;
use super::vertex::{self, Geometry, VertexStage};
use crate::diagnostic::{Diagnostic, Place};

#[derive(Clone, Debug)]
pub struct Pass {
    pub name: Place,
    /// The index of its entry point.
    pub fragment: usize,
    pub vertex: VertexStage,
    pub geometry: Geometry,
    /// Whether `mouse` runs from -1 to 1 with y up, as `coord` does.
    pub centered: bool,
}

pub fn plan(
    module: &Module,
    info: &naga::valid::ModuleInfo,
    outline: &Outline,
    file: &Place,
) -> Result<Vec<Pass>, Diagnostic> {
    let name_of = |name: &str| {
        outline.find("", name).map_or_else(|| file.clone(), |index| outline.declarations[index].name.clone())
    };
    let mut entries: Vec<_> = module.entry_points.iter().enumerate().collect();
    entries.sort_by_key(|(_, entry)| outline.find("", &entry.name));
    for (handle, variable) in module.global_variables.iter() {
        let used = entries.iter().any(|&(index, _)| !info.get_entry_point(index)[handle].is_empty());
        if used && !matches!(variable.space, AddressSpace::Uniform | AddressSpace::Private) {
            return Err(name_of(variable.name.as_deref().unwrap_or_default())
                .error("textures, samplers and storage buffers are not supported yet"));
        }
    }
    let staged = |stage| entries.iter().filter(move |(_, entry)| entry.stage == stage);
    if let Some((_, entry)) = staged(ShaderStage::Compute).next() {
        return Err(name_of(&entry.name).error("compute passes are not supported yet"));
    }
    if let Some((_, entry)) = staged(ShaderStage::Vertex).nth(1) {
        return Err(name_of(&entry.name).error("a full-screen effect has one vertex stage at most"));
    }
    let mut passes = Vec::new();
    for &(fragment, entry) in staged(ShaderStage::Fragment) {
        let name = name_of(&entry.name);
        let output = vertex::outputs(module, &entry.function).into_iter().find(|output| output.location == 0);
        if !output
            .and_then(|output| Shape::of(&module.types[output.ty].inner))
            .is_some_and(|shape| shape.is_float() && shape.rows == 4)
        {
            return Err(name
                .error(format!("`{}` must return a colour", entry.name))
                .note("write `-> @location(0) vec4f`"));
        }
        let (vertex, geometry) = match staged(ShaderStage::Vertex).next() {
            Some(&(index, own)) => {
                vertex::check_match(module, &own.function, &entry.function, [&name_of(&own.name), &name])?;
                (VertexStage::Own(index), vertex::geometry_for(module, &own.function, &name_of(&own.name))?)
            }
            None => vertex::generate(module, &entry.function),
        };
        let centered = matches!(vertex, VertexStage::Generated(_)) && vertex::is_centered(module, &entry.function);
        passes.push(Pass { name, fragment, vertex, geometry, centered });
    }
    if passes.is_empty() {
        let example = "@fragment fn main(@location(0) uv: vec2f) -> @location(0) vec4f { return vec4f(uv, 0, 1); }";
        return Err(file
            .clone()
            .error("there is no `@fragment` function to draw")
            .note(format!("for example: {example}")));
    }
    Ok(passes)
}
