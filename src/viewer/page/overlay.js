// Lines drawn over the frame, by the frame's own camera so that they stay fixed to the scene.
import { project, toCamera, toPixel, unproject } from "./camera.js";
import { mix } from "./vector.js";

/**
 * @typedef {import("./camera.js").Camera} Camera
 * @typedef {import("./vector.js").Vector} Vector
 */

/** Lines are cut off this near to the camera, as a share of their far end's depth. */
const NEAR_SHARE = 1e-3;
const DOT_RADIUS = 4;

export class Overlay {
    /** @type {((cam: Camera) => void)[]} */
    #layers = [];
    #canvas;
    #frames;
    #context;

    /**
     * @param {HTMLCanvasElement} canvas
     * @param {import("./frames.js").Frames} frames
     */
    constructor(canvas, frames) {
        this.#canvas = canvas;
        this.#frames = frames;
        this.#context = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
        frames.shown.listen(() => this.redraw());
    }

    /** @param {(cam: Camera) => void} layer */
    add(layer) {
        this.#layers.push(layer);
    }

    redraw() {
        const { cam } = this.#frames;
        if (!cam) return;
        this.#canvas.width = cam.width * devicePixelRatio;
        this.#canvas.height = cam.height * devicePixelRatio;
        this.#context.scale(devicePixelRatio, devicePixelRatio);
        this.#context.lineCap = "round";
        for (const layer of this.#layers) layer(cam);
    }

    /**
     * @param {Camera} cam
     * @param {Vector[][]} lines Each of two points in the world.
     * @param {string} colour
     */
    stroke(cam, lines, colour, opacity = 1) {
        const context = this.#context;
        context.beginPath();
        for (const ends of lines) {
            const [near, far] = ends
                .map((end) => toCamera(cam.pose, end))
                .sort((a, b) => a[2] - b[2]);
            if (far[2] <= 0) continue;
            const hidden = Math.max((far[2] * NEAR_SHARE - near[2]) / (far[2] - near[2]), 0);
            const [x0, y0] = toPixel(cam, mix(near, far, hidden));
            const [x1, y1] = toPixel(cam, far);
            context.moveTo(x0, y0);
            context.lineTo(x1, y1);
        }
        // A dark edge keeps a line in sight on a light scene.
        context.globalAlpha = opacity;
        for (const pass of [
            { strokeStyle: "#0005", lineWidth: 3 },
            { strokeStyle: colour, lineWidth: 1.25 },
        ]) {
            Object.assign(context, pass);
            context.stroke();
        }
    }

    /**
     * @param {Camera} cam
     * @param {Vector} point
     * @param {string} colour
     */
    dot(cam, point, colour) {
        const context = this.#context;
        const seen = project(cam, point);
        if (!seen) return;
        Object.assign(context, {
            globalAlpha: 1,
            fillStyle: colour,
            strokeStyle: "#000",
            lineWidth: 1,
        });
        context.beginPath();
        context.arc(seen[0], seen[1], DOT_RADIUS, 0, 2 * Math.PI);
        context.fill();
        context.stroke();
    }
}

/**
 * The lines of a camera's frustum.
 * @param {Camera} camera
 * @param {number} depth
 */
export function frustumLines(camera, depth) {
    const { width, height, pose } = camera;
    const pixels = [
        [0, 0],
        [width, 0],
        [width, height],
        [0, height],
    ];
    const corners = pixels.map(([x, y]) => unproject(camera, x, y, depth));
    return corners.flatMap((corner, i) => [
        [pose.position, corner],
        [corner, corners[(i + 1) % 4]],
    ]);
}
