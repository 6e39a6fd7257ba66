// Draws splats in three passes: project each once, blend their quads, and show the result.
import { frameParameters } from "../page/camera.js";
import { createFramebuffer, createTexture, Program } from "./gl.js";

/** @typedef {import("../page/camera.js").Camera} Camera */

/** Quads in an instance. With one each, most of a GPU's lanes would idle. */
const BATCH = 1024;
/** As in paint.c: a pixel with less is empty. */
const SOLID_ALPHA = 0.25;

export class Renderer {
    #gl;
    #splats;
    #programs;
    #uniforms;
    #projected;
    /** Eight bits would be rounded at every blend, and lose the faint splats. */
    #blendsFloats;
    /** @type {{texture: WebGLTexture, framebuffer: WebGLFramebuffer | null} | undefined} */
    #blended;
    #size = { width: 0, height: 0 };

    /**
     * @param {WebGL2RenderingContext} gl
     * @param {import("./sog.js").Splats} splats
     * @param {import("./receive.js").Look} look
     */
    constructor(gl, splats, look) {
        this.#gl = gl;
        this.#splats = { count: splats.count, ...splats.size };
        this.#programs = {
            project: new Program(gl, "cover.vert", "project.frag"),
            blend: new Program(gl, "blend.vert", "blend.frag"),
            present: new Program(gl, "cover.vert", "present.frag"),
        };
        this.#uniforms = {
            ...splats.uniforms,
            order: createTexture(gl, gl.R32UI, splats.size),
            footprints: createTexture(gl, gl.RGBA32UI, splats.size),
            rests: createTexture(gl, gl.RGBA32UI, splats.size),
            count: splats.count,
            batch: BATCH,
            near_plane: look.near_plane,
            filter_variance: look.filter,
            background: look.background,
        };
        this.#projected = createFramebuffer(gl, this.#uniforms.footprints, this.#uniforms.rests);
        this.#blendsFloats = ["EXT_color_buffer_float", "EXT_color_buffer_half_float"].some(
            (name) => gl.getExtension(name),
        );

        const corners = Uint16Array.from(
            { length: 6 * BATCH },
            (_, i) => 4 * Math.floor(i / 6) + [0, 1, 2, 2, 1, 3][i % 6],
        );
        gl.bindBuffer(gl.ELEMENT_ARRAY_BUFFER, gl.createBuffer());
        gl.bufferData(gl.ELEMENT_ARRAY_BUFFER, corners, gl.STATIC_DRAW);
        gl.blendFunc(gl.ONE, gl.ONE_MINUS_SRC_ALPHA);
        gl.disable(gl.DITHER);
    }

    /** @param {Uint32Array} order From far to near, padded to a whole texture. */
    setOrder(order) {
        const gl = this.#gl;
        const { width, height } = this.#splats;
        gl.bindTexture(gl.TEXTURE_2D, this.#uniforms.order);
        gl.texSubImage2D(
            gl.TEXTURE_2D,
            0,
            0,
            0,
            width,
            height,
            gl.RED_INTEGER,
            gl.UNSIGNED_INT,
            order,
        );
    }

    /**
     * @param {Camera} cam
     * @param {number} sharpness The share of the canvas's width and height to draw, and enlarge.
     */
    draw(cam, sharpness) {
        const gl = this.#gl;
        const size = this.#project(cam, sharpness, 0);
        const blended = this.#blend(size);
        gl.bindFramebuffer(gl.FRAMEBUFFER, null);
        gl.viewport(0, 0, gl.drawingBufferWidth, gl.drawingBufferHeight);
        this.#programs.present.use({ ...this.#uniforms, blended, size });
        gl.drawArrays(gl.TRIANGLES, 0, 3);
    }

    /**
     * The depth of what is drawn at a pixel of the camera, or null.
     * @param {Camera} cam
     * @param {number[]} pixel
     * @param {number} unit A typical depth.
     */
    depthAt(cam, pixel, unit) {
        const gl = this.#gl;
        const size = this.#project(cam, 1, unit);
        const [x, y] = [cam.width, cam.height].map((side, i) => (pixel[i] * size[i]) / side);
        gl.scissor(x, y, 1, 1);
        gl.enable(gl.SCISSOR_TEST);
        this.#blend(size);
        gl.disable(gl.SCISSOR_TEST);
        const found = this.#blendsFloats ? new Float32Array(4) : new Uint8Array(4);
        gl.readPixels(x, y, 1, 1, gl.RGBA, this.#blendsFloats ? gl.FLOAT : gl.UNSIGNED_BYTE, found);
        const [share, , , alpha] = found;
        const isSolid = alpha >= SOLID_ALPHA * (this.#blendsFloats ? 1 : 255) && share < alpha;
        return isSolid ? (unit * share) / (alpha - share) : null;
    }

    /**
     * Returns the size of the picture.
     * @param {Camera} cam
     * @param {number} sharpness
     * @param {number} depthUnit
     */
    #project(cam, sharpness, depthUnit) {
        const gl = this.#gl;
        const { right, down, forward, position } = cam.pose;
        const size = [gl.drawingBufferWidth, gl.drawingBufferHeight].map((side) =>
            Math.ceil(side * sharpness),
        );
        gl.bindFramebuffer(gl.FRAMEBUFFER, this.#projected);
        gl.viewport(0, 0, this.#splats.width, this.#splats.height);
        this.#programs.project.use({
            ...this.#uniforms,
            eye: position,
            to_camera: [...right, ...down, ...forward],
            lens: frameParameters(cam, size[0], size[1]).lens,
            size,
            depth_unit: depthUnit,
        });
        gl.drawArrays(gl.TRIANGLES, 0, 3);
        return size;
    }

    /**
     * Returns the texture that it has drawn a corner of, and leaves its framebuffer bound.
     * @param {number[]} size
     */
    #blend(size) {
        const gl = this.#gl;
        const { texture, framebuffer } = this.#fitCanvas();
        const batches = Math.ceil(this.#splats.count / BATCH);
        gl.bindFramebuffer(gl.FRAMEBUFFER, framebuffer);
        gl.viewport(0, 0, size[0], size[1]);
        gl.clear(gl.COLOR_BUFFER_BIT);
        this.#programs.blend.use({ ...this.#uniforms, size });
        gl.enable(gl.BLEND);
        gl.drawElementsInstanced(gl.TRIANGLES, 6 * BATCH, gl.UNSIGNED_SHORT, 0, batches);
        gl.disable(gl.BLEND);
        return texture;
    }

    /** What splats are blended into, at the canvas's present size. */
    #fitCanvas() {
        const gl = this.#gl;
        const { drawingBufferWidth: width, drawingBufferHeight: height } = gl;
        if (this.#blended && this.#size.width === width && this.#size.height === height)
            return this.#blended;
        gl.deleteFramebuffer(this.#blended?.framebuffer ?? null);
        gl.deleteTexture(this.#blended?.texture ?? null);
        this.#size = { width, height };
        const texture = createTexture(gl, this.#blendsFloats ? gl.RGBA16F : gl.RGBA8, this.#size);
        gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_MAG_FILTER, gl.LINEAR);
        gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_WRAP_S, gl.CLAMP_TO_EDGE);
        gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_WRAP_T, gl.CLAMP_TO_EDGE);
        this.#blended = { texture, framebuffer: createFramebuffer(gl, texture) };
        return this.#blended;
    }
}
