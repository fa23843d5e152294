struct VertexOutput {
    @builtin(position) position: vec4f,
    @location(0) world_position: vec4f,
    @location(1) world_normal: vec3f,
    @location(2) uv: vec2f,
}
alias MeshVertexOutput = VertexOutput;
struct FullscreenVertexOutput {
    @builtin(position) position: vec4f,
    @location(0) uv: vec2f,
}
struct Globals {
    time: f32,
    delta_time: f32,
    frame_count: u32, // @bind(frame)
}
@group(0) @binding(101) var<uniform> globals: Globals;
struct View {
    viewport: vec4f, // @bind(viewport)
}
@group(0) @binding(100) var<uniform> view: View;
const PI = 3.141592653589793;
const PI_2 = 6.283185307179586;
const HALF_PI = 1.5707963267948966;
const E = 2.718281828459045;
