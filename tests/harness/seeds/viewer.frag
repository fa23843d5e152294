#ifdef GL_ES
precision mediump float;
#endif
uniform vec2 u_resolution;
uniform float u_time, speed; // @range(0, 4)
uniform bool on;
uniform mat3 turns[2];
uniform sampler2D u_tex0;
varying vec2 v_texcoord;
void main() {
    if (!on) discard;
    gl_FragColor = texture2D(u_tex0, v_texcoord) * atan(gl_FragCoord.y, u_time * speed) + turns[1][0].x;
}
