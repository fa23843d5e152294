//! This module keeps the texture of a gradient or a curve in step with its parameter.

use std::sync::Arc;

use half::f16;

use crate::effect::{Effect, Ramp, Widget};
use crate::gpu::{SCREEN_FORMAT, TextureSpec};
use crate::params::Values;
use crate::render::store::{ResourceStore, Role, StoredTexture};

/// It is written through the queue, as uniforms are, so each set of those has a texture of its own.
pub fn texture(
    store: &mut ResourceStore,
    layer: &Effect,
    id: &str,
    values: &Values,
    uniform_set: usize,
) -> Arc<StoredTexture> {
    let parameter = &layer.parameters[id];
    let components = values.of(parameter);
    let inputs = (parameter.widget.name(), layer.linear, bytemuck::cast_slice::<f64, u64>(components));
    let texels = || {
        let Widget::Ramp(ramp) = parameter.widget else { unreachable!("`{id}` is the parameter of a ramp") };
        ramp.texels(components, layer.linear)
            .flatten()
            .flat_map(|channel| f16::from_f32(channel).to_le_bytes())
            .collect()
    };
    let spec = TextureSpec::new([Ramp::WIDTH, 1], SCREEN_FORMAT);
    store.computed(Role::Ramp, &format!("{id} {uniform_set}"), spec, inputs, texels)
}
