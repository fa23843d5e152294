//! Writes the vertex stage of a full-screen pass, and finds what a file's own vertex stage expects.

use std::fmt::Write;

use naga::common::wgsl::{ToWgsl, TypeContext};
use naga::{Binding, Expression, Function, Handle, Literal, Module, Statement, TypeInner};

use crate::diagnostic::{Diagnostic, Place};
use crate::effect::shape::{Scalar, Shape};

/// What a value passed to or between stages holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Attribute {
    Position,
    Uv,
    Normal,
    Tangent,
    Color,
    Uv2,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct VertexInput {
    pub location: u32,
    pub attribute: Attribute,
}

#[derive(Clone, Debug, PartialEq)]
pub enum VertexStage {
    /// This is WGSL with one entry point.
    Generated(String),
    /// This is the index of an entry point of the effect.
    Own(usize),
}

/// An input or output of an entry point that has a `@location`.
pub struct Varying<'a> {
    pub name: &'a str,
    pub ty: Handle<naga::Type>,
    pub location: u32,
    binding: &'a Binding,
}

/// A value that is passed whole to or from a stage, or a member of a struct that is.
#[derive(Clone, Copy)]
struct StageValue<'a> {
    name: &'a Option<String>,
    ty: Handle<naga::Type>,
    binding: &'a Option<Binding>,
}

fn members<'a>(module: &'a Module, value: StageValue<'a>) -> Vec<StageValue<'a>> {
    let TypeInner::Struct { members, .. } = &module.types[value.ty].inner else { return vec![value] };
    members.iter().map(|member| StageValue { name: &member.name, ty: member.ty, binding: &member.binding }).collect()
}

fn results<'a>(module: &'a Module, stage: &'a Function) -> Vec<StageValue<'a>> {
    let Some(result) = &stage.result else { return Vec::new() };
    members(module, StageValue { name: &None, ty: result.ty, binding: &result.binding })
}

fn varying(StageValue { name, ty, binding }: StageValue<'_>) -> Option<Varying<'_>> {
    let binding @ &Binding::Location { location, .. } = binding.as_ref()? else { return None };
    Some(Varying { name: name.as_deref().unwrap_or_default(), ty, location, binding })
}

fn inputs<'a>(module: &'a Module, stage: &'a Function) -> Vec<Varying<'a>> {
    let values =
        stage.arguments.iter().map(|input| StageValue { name: &input.name, ty: input.ty, binding: &input.binding });
    values.flat_map(|value| members(module, value)).filter_map(varying).collect()
}

pub fn outputs<'a>(module: &'a Module, stage: &'a Function) -> Vec<Varying<'a>> {
    results(module, stage).into_iter().filter_map(varying).collect()
}

pub fn returns_builtin(module: &Module, stage: &Function, builtin: naga::BuiltIn) -> bool {
    results(module, stage).into_iter().any(|value| *value.binding == Some(Binding::BuiltIn(builtin)))
}

/// Guesses an attribute from a part of its name.
fn attribute_named(name: &str) -> Option<Attribute> {
    const PARTS: [(&str, Attribute); 6] = [
        ("uv", Attribute::Uv),
        ("tex", Attribute::Uv),
        ("col", Attribute::Color),
        ("norm", Attribute::Normal),
        ("tan", Attribute::Tangent),
        ("pos", Attribute::Position),
    ];
    // The word `vertex` means a position, although it holds `tex`.
    let name = name.to_lowercase().replace("vertex", "pos");
    PARTS.into_iter().find(|(part, _)| name.contains(part)).map(|(_, attribute)| attribute)
}

/// Tells whether the pass follows wgsl-playground, where `coord` and `mouse` run from -1 to 1 with y up.
pub fn is_centered(module: &Module, fragment: &Function) -> bool {
    matches!(&inputs(module, fragment)[..], [only] if only.name == "coord")
}

/// What an input of a pass that covers its target is given.
#[derive(Clone, Copy)]
pub enum CoverInput {
    Uv,
    /// This is the position in clip space.
    Clip,
    Normal,
    One,
    Zero,
}

/// Returns the location of each input of such a pass, with what it gets.
pub fn cover_inputs(module: &Module, fragment: &Function) -> Vec<(u32, CoverInput)> {
    let inputs = inputs(module, fragment);
    let is_pair = |input: &Varying| {
        Shape::of(&module.types[input.ty].inner).is_some_and(|shape| shape.is_float() && shape.rows == 2)
    };
    let pairs = inputs.iter().filter(|input| is_pair(input)).count();
    let given = |input: &Varying| match attribute_named(input.name) {
        _ if input.name == "coord" => CoverInput::Clip,
        _ if is_pair(input) && pairs == 1 => CoverInput::Uv,
        Some(Attribute::Position) => CoverInput::Clip,
        Some(Attribute::Normal) => CoverInput::Normal,
        Some(Attribute::Color) => CoverInput::One,
        _ if is_pair(input) => CoverInput::Uv,
        _ => CoverInput::Zero,
    };
    inputs.iter().map(|input| (input.location, given(input))).collect()
}

/// Writes a stage whose triangle covers the target, with outputs that mirror the inputs of `fragment`.
pub fn generate(module: &Module, fragment: &Function) -> VertexStage {
    let mut members = String::new();
    let mut values = String::new();
    for (input, (_, given)) in inputs(module, fragment).iter().zip(cover_inputs(module, fragment)) {
        let Binding::Location { location, interpolation, sampling, .. } = *input.binding else { continue };
        let ty = module.to_ctx().type_to_string(input.ty);
        let mode = interpolation.map(ToWgsl::to_wgsl).into_iter().chain(sampling.map(ToWgsl::to_wgsl));
        let _ = writeln!(
            members,
            "    @location({location}) @interpolate({}) at{location}: {ty},",
            mode.collect::<Vec<_>>().join(",")
        );
        let value = match given {
            CoverInput::Uv => "vec4f(uv, 0, 1)",
            CoverInput::Clip => "clip",
            CoverInput::Normal => "vec4f(0, 0, 1, 0)",
            CoverInput::One => "vec4f(1)",
            CoverInput::Zero => "vec4f(0)",
        };
        let components = Shape::of(&module.types[input.ty].inner).map_or(1, Shape::components);
        let _ = write!(values, ", {ty}({value}.{})", &"xyzw"[..components]);
    }
    let enable = if members.contains("f16") { "enable f16;" } else { "" };
    let text = format!(
        "{enable}struct Outputs {{
    @builtin(position) clip: vec4f,
{members}}}

@vertex
fn cover(@builtin(vertex_index) index: u32) -> Outputs {{
    let uv = vec2f(vec2u(index, index << 1) & vec2u(2));
    let clip = vec4f(uv.x * 2 - 1, 1 - uv.y * 2, 0, 1);
    return Outputs(clip{values});
}}"
    );
    VertexStage::Generated(text)
}

/// How the inputs of a vertex stage are matched to a mesh's attributes.
#[derive(Clone, Copy, PartialEq)]
pub enum InputNames {
    Exact,
    /// A part of the name, or the order of the inputs, is enough. This serves full-screen shaders from other tools.
    Loose,
}

/// Returns what a vertex stage reads from a mesh.
pub fn inputs_of(
    module: &Module,
    vertex: &Function,
    place: &Place,
    names: InputNames,
) -> Result<Vec<VertexInput>, Diagnostic> {
    use Attribute::*;
    let mut wanted = Vec::new();
    for input in inputs(module, vertex) {
        let named = [Position, Uv, Normal, Tangent, Color, Uv2]
            .into_iter()
            .find(|known| format!("{known:?}").eq_ignore_ascii_case(input.name));
        let guessed = attribute_named(input.name)
            .or([Position, Uv].get(wanted.len()).copied())
            .filter(|_| names == InputNames::Loose);
        let floats = Shape::of(&module.types[input.ty].inner).is_some_and(|shape| shape.scalar == Scalar::F32);
        let Some(attribute) = named.or(guessed).filter(|_| floats) else {
            let problem = place.clone().error(format!(
                "nothing can fill the vertex input `{}: {}`",
                input.name,
                module.to_ctx().type_to_string(input.ty)
            ));
            return Err(
                problem.note("a mesh has `position`, `normal`, `uv`, `uv2`, `tangent` and `color`, all of `f32`s")
            );
        };
        wanted.push(VertexInput { location: input.location, attribute });
    }
    Ok(wanted)
}

/// Returns how many vertices a full-screen stage without inputs expects.
pub fn count_for(module: &Module, vertex: &Function) -> u32 {
    // A strip of four also suits the usual formulas for one big triangle: its second triangle is off screen.
    vertices_named(module, vertex).unwrap_or(if is_centered_on_second(vertex) { 3 } else { 4 })
}

/// `i32(index) - 1` is how tutorials draw one triangle.
fn is_centered_on_second(vertex: &Function) -> bool {
    let is_cast_argument = |handle: Handle<Expression>| match vertex.expressions[handle] {
        Expression::As { expr, .. } => matches!(vertex.expressions[expr], Expression::FunctionArgument(_)),
        _ => false,
    };
    let is_one = |handle: Handle<Expression>| vertex.expressions[handle] == Expression::Literal(Literal::I32(1));
    vertex.expressions.iter().any(|(_, expression)| {
        let Expression::Binary { op: naga::BinaryOperator::Subtract, left, right } = *expression else { return false };
        is_cast_argument(left) && is_one(right) || is_one(left) && is_cast_argument(right)
    })
}

/// Returns how many vertices the stage's tables, `switch`es and comparisons provide for.
fn vertices_named(module: &Module, vertex: &Function) -> Option<u32> {
    let array_length = |ty: Handle<naga::Type>| match module.types[ty].inner {
        TypeInner::Array { size: naga::ArraySize::Constant(length), .. } => Some(length.get()),
        _ => None,
    };
    let table = vertex.expressions.iter().filter_map(|(_, expression)| match *expression {
        Expression::Access { base, .. } => array_length(match vertex.expressions[base] {
            Expression::LocalVariable(local) => vertex.local_variables[local].ty,
            Expression::GlobalVariable(global) => module.global_variables[global].ty,
            Expression::Constant(constant) => module.constants[constant].ty,
            Expression::Compose { ty, .. } => ty,
            _ => return None,
        }),
        _ => None,
    });
    let compared = vertex.expressions.iter().filter_map(|(_, expression)| match *expression {
        Expression::Binary { op: naga::BinaryOperator::Equal, right, .. } => match vertex.expressions[right] {
            Expression::Literal(Literal::U32(index)) => Some(index),
            Expression::Literal(Literal::I32(index)) => index.try_into().ok(),
            _ => None,
        },
        _ => None,
    });
    let cases = vertex.body.iter().filter_map(|statement| match statement {
        Statement::Switch { cases, .. } => u32::try_from(cases.len()).ok()?.checked_sub(2),
        _ => None,
    });
    // A stage that tells a fifth vertex from the others draws two triangles.
    let singled_out = compared.chain(cases).max().filter(|&index| index >= 4).map(|_| 6);
    table.max().filter(|length| (3..=1024).contains(length)).or(singled_out)
}

/// Checks that `vertex` gives `fragment` every input, with the same type.
pub fn check_match(
    module: &Module,
    vertex: &Function,
    vertex_name: &Place,
    fragment: &Function,
    fragment_name: &Place,
) -> Result<(), Diagnostic> {
    let given = outputs(module, vertex);
    for input in inputs(module, fragment) {
        let output = given.iter().find(|output| output.location == input.location);
        let complaint = match output {
            None => "gives nothing there".to_owned(),
            Some(output) if module.types[output.ty].inner != module.types[input.ty].inner => {
                format!("gives `{}` there", module.to_ctx().type_to_string(output.ty))
            }
            Some(output) if output.binding != input.binding => "has another `@interpolate` there".to_owned(),
            Some(_) => continue,
        };
        let ty = module.to_ctx().type_to_string(input.ty);
        let message =
            format!("`{}: {ty}` at `@location({})` does not match the vertex stage", input.name, input.location);
        return Err(fragment_name.clone().error(message).see(vertex_name.clone(), complaint));
    }
    Ok(())
}
