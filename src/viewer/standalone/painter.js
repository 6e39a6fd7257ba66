// Decides when to draw, and how large: as the device allows while the camera moves, then sharp.
import { unproject } from "../page/camera.js";
import { Signal } from "../page/dom.js";
import { clamp } from "../page/vector.js";
import { Renderer } from "./renderer.js";
import { Sorter } from "./sorter.js";

const REST_MS = 150;
const MAX_PIXELS = 4_000_000;
/** Moving frames shrink if they take longer than the first, and grow if less than the second. */
const SLOW_FRAME_MS = 45;
const QUICK_FRAME_MS = 25;
const MIN_SHARPNESS = 0.25;
/** With more, a slow device would fall ever further behind the pointer. */
const MAX_IN_FLIGHT = 2;

export class Painter {
    /** Sent when a frame has been drawn. */
    shown = new Signal();

    #canvas;
    #gl;
    #rig;
    #renderer;
    #sorter;
    #hasOrder = false;
    #isStale = true;
    #isSharp = false;
    #movedAt = -Infinity;
    #movingSharpness = 1;
    /** @type {{fence: WebGLSync, isMoving: boolean, sentAt: number}[]} */
    #inFlight = [];
    #finishedAt = 0;
    #animation = 0;

    /**
     * @param {WebGL2RenderingContext} gl
     * @param {import("../page/rig.js").Rig} rig
     * @param {import("./sog.js").Splats} splats
     * @param {import("./receive.js").Look} look
     */
    constructor(gl, rig, splats, look) {
        this.#canvas = /** @type {HTMLCanvasElement} */ (gl.canvas);
        this.#gl = gl;
        this.#rig = rig;
        this.#renderer = new Renderer(gl, splats, look);
        this.#sorter = new Sorter(splats, (order) => {
            this.#renderer.setOrder(order);
            this.#hasOrder = true;
            this.#invalidate();
        });
        this.#invalidate();
    }

    /** Call it when the rig has changed. */
    follow() {
        if (this.#hasOrder) this.#movedAt = performance.now();
        this.#invalidate();
    }

    /**
     * The point of the scene under a pixel of the stage, or null.
     * @param {import("../page/vector.js").Vector} pixel
     */
    pointAt([x, y]) {
        const { cam, viewpoint } = this.#rig;
        const depth = this.#renderer.depthAt(cam, [x, y], viewpoint.distance);
        return depth ? unproject(cam, x, y, depth) : null;
    }

    close() {
        cancelAnimationFrame(this.#animation);
        this.#sorter.close();
    }

    #invalidate() {
        this.#isStale = true;
        this.#canvas.ariaBusy = "true";
        this.#animation ||= requestAnimationFrame(() => this.#advance());
    }

    #advance() {
        const now = performance.now();
        const isSorted = this.#sorter.follow(this.#rig.viewpoint.pose);
        const isResting = isSorted && now - this.#movedAt >= REST_MS;
        this.#retireFrames(now);
        const isDue = this.#isStale || (isResting && !this.#isSharp);
        if (isDue && this.#hasOrder && this.#inFlight.length < MAX_IN_FLIGHT)
            this.#draw(isResting, now);
        const isDone = isResting && !isDue && !this.#inFlight.length;
        this.#canvas.ariaBusy = String(!isDone);
        this.#animation = isDone ? 0 : requestAnimationFrame(() => this.#advance());
    }

    /**
     * Forgets those that the device has finished, and learns from how long they took.
     * @param {number} now
     */
    #retireFrames(now) {
        const gl = this.#gl;
        for (const { fence, isMoving, sentAt } of [...this.#inFlight]) {
            if (gl.getSyncParameter(fence, gl.SYNC_STATUS) !== gl.SIGNALED) return;
            gl.deleteSync(fence);
            this.#inFlight.shift();
            const cost = now - Math.max(sentAt, this.#finishedAt);
            this.#finishedAt = now;
            if (!isMoving) continue;
            const quicker = Math.max(Math.sqrt(SLOW_FRAME_MS / cost), 0.6);
            const change = cost < QUICK_FRAME_MS ? 1.03 : Math.min(quicker, 1);
            this.#movingSharpness = clamp(this.#movingSharpness * change, MIN_SHARPNESS, 1);
        }
    }

    /**
     * @param {boolean} isResting
     * @param {number} now
     */
    #draw(isResting, now) {
        const gl = this.#gl;
        const canvas = this.#canvas;
        const { cam } = this.#rig;
        const zoom = Math.min(devicePixelRatio, Math.sqrt(MAX_PIXELS / (cam.width * cam.height)));
        const [width, height] = [cam.width, cam.height].map((side) => Math.ceil(side * zoom));
        if (canvas.width !== width || canvas.height !== height)
            Object.assign(canvas, { width, height });
        const sharpness = isResting ? 1 : this.#movingSharpness;
        this.#renderer.draw(cam, sharpness);
        const fence = gl.fenceSync(gl.SYNC_GPU_COMMANDS_COMPLETE, 0);
        if (fence) this.#inFlight.push({ fence, isMoving: !isResting, sentAt: now });
        gl.flush();
        this.#isStale = false;
        this.#isSharp = sharpness === 1;
        this.shown.send();
    }
}
