// The offset is taken from the pixel, since a rasteriser rounds the corners of small quads.
flat in vec2 place;
flat in vec4 shape;
flat in vec3 colour;

out vec4 premultiplied;

const float MIN_ALPHA = 1.0 / 255.0;
const float MAX_ALPHA = 0.999;

void main() {
    vec2 offset = gl_FragCoord.xy - place;
    float u = shape.x * offset.x, v = dot(shape.yz, offset);
    float alpha = min(exp2(shape.w - u * u - v * v), MAX_ALPHA);
    if (alpha < MIN_ALPHA)
        discard;
    premultiplied = alpha * vec4(colour, 1.0);
}
