#version 330 core
// One triangle that covers the viewport.

uniform vec2 reach; // the share of the picture that the viewport shows, along each side
out vec2 place;     // in the picture, whose first row is its top

void main() {
    vec2 corner = vec2(gl_VertexID == 1 ? 3.0 : -1.0, gl_VertexID == 2 ? 3.0 : -1.0);
    place = 0.5 + 0.5 * reach * vec2(corner.x, -corner.y);
    gl_Position = vec4(corner, 0.0, 1.0);
}
