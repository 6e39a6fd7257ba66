// Projects and shades one splat of a SOG in each fragment, as cl/raster/projection.h and
// cl/methods/splat/shade.cl do. A footprint is as in cl/raster/footprint.h: at the offset (dx, dy),
//
//     u = a dx,   v = b dx + c dy,   alpha = 2^(log2_opacity - u^2 - v^2).
uniform sampler2D means, rotations, scales, colours, labels, palette;
uniform sampler2D codebooks; // for scales, colours and the palette, in that order of channels
uniform int higher_harmonics; // for each channel

uniform vec3 eye;
uniform mat3 to_camera;
uniform vec4 lens; // fx, fy, cx, cy
uniform vec2 size;
uniform float near_plane;
uniform float filter_variance; // zero unless the model is antialiased
uniform float depth_unit; // if positive, z / (z + depth_unit) takes the place of colour

layout(location = 0) out uvec4 footprint; // x, y, a, b; zero if it is culled
layout(location = 1) out uvec4 rest; // c, log2_opacity, and the colour in halves

const float JACOBIAN_MARGIN = 0.15;
const float CLASSIC_DILATION = 0.3;
const float MIN_COMPENSATION = 0.005;
const float MIN_ALPHA = 1.0 / 255.0;
const float WHITENING = 0.8493218; // sqrt(log2(e) / 2)
const int PALETTE_COLUMNS = 64;
const int FIRST_ROTATION_TAG = 252;

ivec4 bytes_at(sampler2D picture, ivec2 texel) {
    return ivec4(texelFetch(picture, texel, 0) * 255.0 + 0.5);
}

vec3 decode(ivec4 codes, int book) {
    return vec3(texelFetch(codebooks, ivec2(codes.r, 0), 0)[book],
                texelFetch(codebooks, ivec2(codes.g, 0), 0)[book],
                texelFetch(codebooks, ivec2(codes.b, 0), 0)[book]);
}

// The texel holds the three smallest of w, x, y and z, and which is the largest.
mat3 rotation_at(ivec2 splat) {
    ivec4 codes = bytes_at(rotations, splat);
    vec3 s = (vec3(codes.rgb) / 127.5 - 1.0) * sqrt(0.5);
    float largest = sqrt(max(1.0 - dot(s, s), 0.0));
    int tag = codes.a - FIRST_ROTATION_TAG;
    vec4 q = tag == 0 ? vec4(largest, s)
           : tag == 1 ? vec4(s.x, largest, s.yz)
           : tag == 2 ? vec4(s.xy, largest, s.z)
                      : vec4(s, largest);
    float w = q[0], x = q[1], y = q[2], z = q[3];
    return 2.0 * mat3(0.5 - y * y - z * z, x * y + w * z, x * z - w * y,
                      x * y - w * z, 0.5 - x * x - z * z, y * z + w * x,
                      x * z + w * y, y * z - w * x, 0.5 - x * x - y * y);
}

vec3 shade(ivec2 splat, ivec4 base, vec3 direction) {
    float x = direction.x, y = direction.y, z = direction.z;
    float xx = x * x, yy = y * y, zz = z * z, lobe = 5.0 * zz - 1.0;
    float basis[15] = float[](
        -0.4886025 * y, 0.4886025 * z, -0.4886025 * x,
        1.0925484 * x * y, -1.0925484 * y * z, 0.3153916 * (3.0 * zz - 1.0), -1.0925484 * x * z,
        0.5462742 * (xx - yy),
        -0.5900436 * y * (3.0 * xx - yy), 2.8906114 * x * y * z, -0.4570458 * y * lobe,
        0.3731763 * z * (lobe - 2.0), -0.4570458 * x * lobe, 1.4453057 * z * (xx - yy),
        -0.5900436 * x * (xx - 3.0 * yy));
    vec3 colour = 0.5 + 0.2820948 * decode(base, 1);
    ivec4 label = bytes_at(labels, splat);
    int entry = label.r + 256 * label.g;
    ivec2 first = ivec2(entry % PALETTE_COLUMNS * higher_harmonics, entry / PALETTE_COLUMNS);
    for (int i = 0; i < 15; i++)
        if (i < higher_harmonics)
            colour += basis[i] * decode(bytes_at(palette, first + ivec2(i, 0)), 2);
    return max(colour, 0.0);
}

void main() {
    footprint = rest = uvec4(0);
    ivec2 splat = ivec2(gl_FragCoord.xy);
    vec3 offset = texelFetch(means, splat, 0).xyz - eye;
    vec3 centre = to_camera * offset;
    if (centre.z < near_plane)
        return;

    // The two rows of J W R S (Kerbl et al. 2023, eqs. 5 and 6).
    vec2 tangent = centre.xy / centre.z, margin = JACOBIAN_MARGIN * size;
    vec2 clamped = clamp(tangent, -(lens.zw + margin) / lens.xy, (size - lens.zw + margin) / lens.xy);
    mat3 axes = to_camera * rotation_at(splat);
    vec3 sides = exp(decode(bytes_at(scales, splat), 0)) / centre.z;
    vec3 screen_x = vec3(1.0, 0.0, -clamped.x) * axes * sides * lens.x;
    vec3 screen_y = vec3(0.0, 1.0, -clamped.y) * axes * sides * lens.y;

    float dilation = filter_variance > 0.0 ? filter_variance : CLASSIC_DILATION;
    vec2 variance = vec2(dot(screen_x, screen_x), dot(screen_y, screen_y)) + dilation;
    vec3 area = cross(screen_x, screen_y);
    float sharp = dot(area, area), dilated = sharp + dilation * (variance.x + variance.y - dilation);

    ivec4 base = bytes_at(colours, splat);
    float opacity = float(base.a) / 255.0;
    if (filter_variance > 0.0)
        opacity *= max(sqrt(sharp / dilated), MIN_COMPENSATION);
    if (!(opacity >= MIN_ALPHA && dilated < 1e30))
        return;
    vec2 place = tangent * lens.xy + lens.zw;
    vec2 extent = sqrt(log2(opacity / MIN_ALPHA) * variance) / WHITENING;
    if (any(greaterThan(abs(place - 0.5 * size), 0.5 * size + extent)))
        return;

    float a = WHITENING * inversesqrt(variance.x), c = WHITENING * sqrt(variance.x / dilated);
    float b = -c * dot(screen_x, screen_y) / variance.x;
    vec3 colour = depth_unit > 0.0 ? vec3(centre.z / (centre.z + depth_unit))
                                   : shade(splat, base, normalize(offset));
    footprint = floatBitsToUint(vec4(place, a, b));
    rest = uvec4(floatBitsToUint(vec2(c, log2(opacity))), packHalf2x16(colour.rg),
                 packHalf2x16(colour.bb));
}
