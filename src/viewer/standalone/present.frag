// Stretches the drawn corner of the blended picture over the canvas, whose rows run upwards.
uniform sampler2D blended;
uniform vec2 size; // of that corner
uniform vec3 background;

out vec4 pixel;

void main() {
    vec2 whole = vec2(textureSize(blended, 0));
    vec2 place = vec2(gl_FragCoord.x, whole.y - gl_FragCoord.y) * size / whole;
    vec4 splats = texture(blended, min(place, size - 0.5) / whole);
    pixel = vec4(splats.rgb + (1.0 - splats.a) * background, 1.0);
}
