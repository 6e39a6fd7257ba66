// A quad for each splat, from far to near. It is the square about the footprint in (u, v), which
// on the screen is as small as the ellipse's own rectangle, and needs no eigenvectors.
uniform usampler2D order, footprints, rests;
uniform int count, batch;
uniform vec2 size;

flat out vec2 place;
flat out vec4 shape; // a, b, c, log2_opacity
flat out vec3 colour;

const float LOG2_MIN_ALPHA = -7.9943534;

void main() {
    gl_Position = vec4(2.0, 2.0, 2.0, 1.0); // clipped
    int rank = gl_InstanceID * batch + gl_VertexID / 4, columns = textureSize(order, 0).x;
    if (rank >= count)
        return;
    int index = int(texelFetch(order, ivec2(rank % columns, rank / columns), 0).r);
    ivec2 splat = ivec2(index % columns, index / columns);
    vec4 footprint = uintBitsToFloat(texelFetch(footprints, splat, 0));
    if (footprint.z == 0.0)
        return;
    uvec4 rest = texelFetch(rests, splat, 0);
    place = footprint.xy;
    shape = vec4(footprint.zw, uintBitsToFloat(rest.xy));
    colour = vec3(unpackHalf2x16(rest.z), unpackHalf2x16(rest.w).x);

    float reach = sqrt(max(shape.w - LOG2_MIN_ALPHA, 0.0));
    vec2 corner = reach * (vec2(gl_VertexID & 1, gl_VertexID >> 1 & 1) * 2.0 - 1.0);
    float dx = corner.x / shape.x, dy = (corner.y - shape.y * dx) / shape.z;
    gl_Position = vec4(2.0 * (place + vec2(dx, dy)) / size - 1.0, 0.0, 1.0);
}
