//! This module reads an effect's uniforms with the chosen values, for the code that spells those out.

use crate::effect::{Effect, Fill, Uniform};
use crate::params::Values;

/// Returns what the uniform holds with these values. What the host fills is zero.
pub fn bytes_of(effect: &Effect, uniform: &Uniform, values: &Values) -> Vec<u8> {
    let mut bytes = vec![0; uniform.padded_size()];
    for field in uniform.fields.iter().filter(|field| field.fill == Fill::Parameter) {
        let parameter = &effect.parameters[&field.name];
        field.shape.write(&parameter.to_shader(values.of(parameter), effect.linear), &mut bytes[field.offset..]);
    }
    bytes
}

/// Returns the scalar that `bytes` start with, in digits that both WGSL and Rust read.
pub fn number_in(bytes: &[u8], scalar: naga::Scalar) -> String {
    let word = || [bytes[0], bytes[1], bytes[2], bytes[3]];
    match scalar {
        naga::Scalar::F16 => format!("{:?}", half::f16::from_le_bytes([bytes[0], bytes[1]]).to_f32()),
        naga::Scalar::I32 => i32::from_le_bytes(word()).to_string(),
        naga::Scalar::U32 => u32::from_le_bytes(word()).to_string(),
        _ => format!("{:?}", f32::from_le_bytes(word())),
    }
}

/// Returns a type as WGSL spells it.
pub fn type_name(module: &naga::Module, ty: naga::Handle<naga::Type>) -> String {
    naga::common::wgsl::TypeContext::type_to_string(&module.to_ctx(), ty)
}

/// Returns each uniform with its variable.
pub fn uniforms_of(
    effect: &Effect,
) -> impl Iterator<Item = (naga::Handle<naga::GlobalVariable>, &naga::GlobalVariable, &Uniform)> {
    let variables = effect.module.global_variables.iter();
    variables.filter_map(|(handle, variable)| Some((handle, variable, effect.uniforms.get(variable.name.as_ref()?)?)))
}
