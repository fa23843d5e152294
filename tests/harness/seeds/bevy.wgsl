#import bevy_sprite::{mesh2d_view_bindings::globals, mesh2d_vertex_output::VertexOutput}
#ifdef NEVER
#endif
@group(#{MATERIAL_BIND_GROUP}) @binding(1) var texture: texture_2d<f32>;
@fragment fn fragment(in: VertexOutput) -> @location(0) vec4f { return vec4f(in.uv, globals.time, 1.0); }
