// A SOG's pictures as textures. The shaders decode them, except for the means.
import { createFramebuffer, createTexture } from "./gl.js";

/**
 * @typedef {object} Splats
 * @property {number} count
 * @property {{width: number, height: number}} size Of a texture with a texel for each.
 * @property {Float32Array} means Three for each texel.
 * @property {import("./gl.js").Uniforms} uniforms
 */

const CODEBOOK_SIZE = 256;
const MEAN_LEVELS = 1 << 16;

/**
 * The bytes are data, so the browser must not treat them as colours.
 * @param {WebGL2RenderingContext} gl
 * @param {Blob} file
 */
async function uploadPicture(gl, file) {
    const picture = await createImageBitmap(file, {
        premultiplyAlpha: "none",
        colorSpaceConversion: "none",
    }).catch(() => {
        throw new Error("This file is damaged. Copy or download it again.");
    });
    const size = { width: picture.width, height: picture.height };
    if (Math.max(size.width, size.height) > gl.getParameter(gl.MAX_TEXTURE_SIZE))
        throw new Error("This scene is too large for this device. Open it on another.");
    const texture = createTexture(gl, gl.RGBA8, size);
    gl.texSubImage2D(gl.TEXTURE_2D, 0, 0, 0, gl.RGBA, gl.UNSIGNED_BYTE, picture);
    picture.close();
    return { texture, size };
}

/**
 * By way of WebGL, since browsers may add noise to what is read from a 2D canvas.
 * @param {WebGL2RenderingContext} gl
 * @param {Blob} file
 */
async function readPicture(gl, file) {
    const { texture, size } = await uploadPicture(gl, file);
    const bytes = new Uint8Array(4 * size.width * size.height);
    const framebuffer = createFramebuffer(gl, texture);
    gl.readPixels(0, 0, size.width, size.height, gl.RGBA, gl.UNSIGNED_BYTE, bytes);
    gl.deleteFramebuffer(framebuffer);
    gl.deleteTexture(texture);
    return bytes;
}

/**
 * Each coordinate is 16 bits of a signed logarithm, which a shader's exp() would blur.
 * @param {{mins: number[], maxs: number[]}} range
 * @param {Uint8Array} low
 * @param {Uint8Array} high
 */
function decodeMeans({ mins, maxs }, low, high) {
    const count = low.length / 4;
    const means = new Float32Array(3 * count);
    for (const axis of [0, 1, 2]) {
        const values = Float32Array.from({ length: MEAN_LEVELS }, (_, level) => {
            const logarithm = mins[axis] + ((maxs[axis] - mins[axis]) * level) / (MEAN_LEVELS - 1);
            return Math.sign(logarithm) * Math.expm1(Math.abs(logarithm));
        });
        for (let i = 0; i < count; i++)
            means[3 * i + axis] = values[low[4 * i + axis] | (high[4 * i + axis] << 8)];
    }
    return means;
}

/**
 * @param {WebGL2RenderingContext} gl
 * @param {{width: number, height: number}} size
 * @param {Float32Array} values Three for each texel.
 */
function uploadTriples(gl, size, values) {
    const texture = createTexture(gl, gl.RGB32F, size);
    gl.texSubImage2D(gl.TEXTURE_2D, 0, 0, 0, size.width, size.height, gl.RGB, gl.FLOAT, values);
    return texture;
}

/**
 * @param {WebGL2RenderingContext} gl
 * @param {Map<string, Blob>} files
 * @returns {Promise<Splats>}
 */
export async function loadSog(gl, files) {
    /** @param {string} name */
    const file = (name) => files.get(name) ?? new Blob();
    const meta = JSON.parse(await file("meta.json").text());
    const groups = [meta.quats, meta.scales, meta.sh0, meta.shN];
    const [[low, high], pictures] = await Promise.all([
        Promise.all([0, 1].map((i) => readPicture(gl, file(meta.means.files[i])))),
        Promise.all(
            groups
                .flatMap((group) => group?.files ?? [])
                .map((name) => uploadPicture(gl, file(name))),
        ),
    ]);
    const [{ size }] = pictures;
    // Without higher harmonics, any texture will do for the two that hold them.
    const [rotations, scales, colours, palette = colours, labels = colours] = pictures.map(
        ({ texture }) => texture,
    );
    const means = decodeMeans(meta.means, low, high);
    const codes = Float32Array.from(
        { length: 3 * CODEBOOK_SIZE },
        (_, i) => groups[1 + (i % 3)]?.codebook[Math.floor(i / 3)] ?? 0,
    );
    const uniforms = {
        means: uploadTriples(gl, size, means),
        codebooks: uploadTriples(gl, { width: CODEBOOK_SIZE, height: 1 }, codes),
        rotations,
        scales,
        colours,
        palette,
        labels,
        higher_harmonics: ((meta.shN?.bands ?? 0) + 1) ** 2 - 1,
    };
    return { count: meta.count, size, means, uniforms };
}
