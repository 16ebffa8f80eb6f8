#version 330 core
// The overlay over the picture, over a chequerboard that shows where both are transparent.

uniform sampler2D picture, overlay; // straight alpha
uniform bool has_overlay;
in vec2 place;
out vec4 color;

vec3 over(vec4 front, vec3 back) {
    return mix(back, front.rgb, front.a);
}

void main() {
    ivec2 square = ivec2(gl_FragCoord.xy) >> 4;
    vec3 rgb = over(texture(picture, place), vec3(((square.x ^ square.y) & 1) == 0 ? 0.20 : 0.25));
    color = vec4(has_overlay ? over(texture(overlay, place), rgb) : rgb, 1.0);
}
