// A licence.
/*{
  "DESCRIPTION": "Every kind of input", "CREDIT": "nobody", "ISFVSN": "2",
  "INPUTS": [
    { "NAME": "inputImage", "TYPE": "image" },
    { "NAME": "mask", "TYPE": "image", "LABEL": "The mask" },
    { "NAME": "quality", "TYPE": "float", "MIN": 0.1, "MAX": 1, "DEFAULT": 0.5 },
    { "NAME": "on", "TYPE": "bool", "DEFAULT": 1 },
    { "NAME": "reset", "TYPE": "event" },
    { "NAME": "mode", "TYPE": "long", "VALUES": [0, 5], "LABELS": ["Soft", "Very hard"], "DEFAULT": 5 },
    { "NAME": "spot", "TYPE": "point2D", "MIN": [0, 0], "MAX": [1, 1], "DEFAULT": [0.5, 0.5] },
    { "NAME": "ink", "TYPE": "color", "DEFAULT": [1, 0.5, 0, 1] },
    { "NAME": "fft", "TYPE": "audioFFT", "MAX": 16 },
  ],
  "IMPORTED": { "paper": { "PATH": "paper.png" } },
  "PASSES": [
    { "TARGET": "small", "WIDTH": "max(floor($WIDTH * $quality), 1)", "HEIGHT": 8 },
    { "TARGET": "trail", "PERSISTENT": true, "FLOAT": true }
  ]
}*/
void main() {
    if (PASSINDEX == 0 || (PASSINDEX > 1 && on)) {
        gl_FragColor = IMG_THIS_PIXEL(inputImage) * IMG_PIXEL(mask, spot * IMG_SIZE(mask));
    } else {
        vec4 last = reset ? ink : IMG_NORM_PIXEL(trail, vv_FragNormCoord);
        gl_FragColor = mix(last, IMG_THIS_PIXEL(small) + IMG_THIS_PIXEL(fft), TIMEDELTA * float(mode));
    }
}
