// Fetches frames and shows them: small while the viewpoint changes, and sharp once it rests.
import { ask, HttpError } from "./api.js";
import { frameParameters, unproject } from "./camera.js";
import { Signal, toast } from "./dom.js";
import { clamp } from "./vector.js";

/** With two, the device draws one while the other is encoded and carried. */
const MAX_IN_FLIGHT = 2;
const REST_MS = 150;
const MOVING_FRAME_MS = 50;
const MIN_MOVING_PIXELS = 100_000;
const MAX_PIXELS = 4_000_000;
const MAX_SIDE = 4096;
/** Refreshing a still picture takes at most this share of the training's time. */
const FOLLOWING_SHARE = 0.05;

/** @type {(response: Response, name: string) => number} */
const serverTime = (response, name) =>
    Number(response.headers.get("Server-Timing")?.match(`${name};dur=(\\d+)`)?.[1] ?? 0);

export class Frames {
    /** Sent when a frame is on the screen. */
    shown = new Signal();
    /**
     * The camera of that frame, which lags the rig's.
     * @type {import("./camera.js").Camera | null}
     */
    cam = null;
    /** @type {number[] | undefined} */
    depthRange;

    #canvas;
    #rig;
    /** @type {import("./api.js").Parameters} */
    #options = { client: 1 + Math.floor(Math.random() * 2 ** 48) };
    /** @type {"moving" | "sharp" | null} */
    #wanted = null;
    #movingPixels = 300_000;
    #inFlight = 0;
    #lastSent = 0;
    #lastShown = 0;
    #restTimer = 0;
    #followAt = 0;
    #isSuspended = false;

    /**
     * @param {HTMLCanvasElement} canvas
     * @param {import("./rig.js").Rig} rig
     */
    constructor(canvas, rig) {
        this.#canvas = canvas;
        this.#rig = rig;
        rig.changed.listen(() => this.#invalidate());
    }

    get isBusy() {
        return Boolean(this.#wanted || this.#inFlight || this.#restTimer);
    }

    /** @param {import("./api.js").Parameters} options */
    configure(options) {
        const before = JSON.stringify(this.#options);
        if (JSON.stringify(Object.assign(this.#options, options)) !== before) this.#invalidate();
    }

    /** @param {boolean} isSuspended */
    suspend(isSuspended) {
        this.#isSuspended = isSuspended;
        this.#send();
    }

    /**
     * Draws the same viewpoint of a model that has changed. Returns false if it is too soon.
     * @param {boolean} isTraining If so, refreshes are limited to spare the training.
     */
    refresh(isTraining) {
        if (this.isBusy || (isTraining && performance.now() < this.#followAt)) return false;
        this.#want("sharp");
        return true;
    }

    /**
     * The point of the scene under a pixel of the stage, or null.
     * @param {import("./vector.js").Vector} pixel
     */
    async pointAt([x, y]) {
        const cam = this.cam ?? this.#rig.cam;
        const [fx, fy, cx, cy] = cam.lens;
        const one = { ...cam, lens: [fx, fy, cx - x + 0.5, cy - y + 0.5], width: 1, height: 1 };
        const response = await ask("depth", {
            ...frameParameters(one, 1, 1),
            // The mean would hang in the air between an edge and what is behind it.
            median: 1,
            crop: this.#options.crop,
            max_level: this.#options.max_level,
        });
        const { depth } = await response.json();
        return depth ? unproject(cam, x, y, depth) : null;
    }

    #invalidate() {
        clearTimeout(this.#restTimer);
        this.#restTimer = setTimeout(() => {
            this.#restTimer = 0;
            this.#want("sharp");
        }, REST_MS);
        this.#want("moving");
    }

    /** @param {"moving" | "sharp"} kind */
    #want(kind) {
        this.#wanted = kind;
        this.#canvas.setAttribute("aria-busy", "true");
        // After the other changes that the same event makes.
        queueMicrotask(() => this.#send());
    }

    async #send() {
        const kind = this.#wanted;
        if (!kind || this.#inFlight >= MAX_IN_FLIGHT || this.#isSuspended) return;
        this.#wanted = null;
        this.#inFlight++;
        try {
            await this.#fetch(kind === "sharp", ++this.#lastSent);
        } catch (error) {
            if (error instanceof HttpError) toast(error);
        }
        this.#inFlight--;
        this.#canvas.setAttribute("aria-busy", String(this.isBusy));
        requestAnimationFrame(() => this.#send());
    }

    /**
     * @param {import("./camera.js").Camera} cam
     * @param {number} pixels The most that the frame may have.
     */
    #sizeFor({ width, height }, pixels) {
        const fit = Math.min(
            Math.sqrt(pixels / (width * height)),
            MAX_SIDE / Math.max(width, height),
        );
        const zoom = Math.min(devicePixelRatio, fit);
        return [width, height].map((side) => Math.max(Math.round(side * zoom), 1));
    }

    /**
     * @param {boolean} isSharp
     * @param {number} number
     */
    async #fetch(isSharp, number) {
        const cam = this.#rig.cam;
        const [width, height] = this.#sizeFor(cam, isSharp ? MAX_PIXELS : this.#movingPixels);
        const response = await ask("frame.jpg", {
            ...frameParameters(cam, width, height),
            ...this.#options,
            quality: isSharp ? 92 : 75,
        });
        if (response.status === 204) return; // a newer request took its place
        const answeredAt = performance.now();
        const picture = await createImageBitmap(await response.blob());

        // Only the time that a smaller frame would save: not the queue, nor the round trip.
        const drawing = serverTime(response, "draw");
        const cost = Math.max(drawing, performance.now() - answeredAt, 1);
        if (isSharp) {
            this.#followAt = performance.now() + drawing / FOLLOWING_SHARE;
        } else {
            const pixels = width * height * clamp(Math.sqrt(MOVING_FRAME_MS / cost), 0.6, 1.2);
            this.#movingPixels = clamp(pixels, MIN_MOVING_PIXELS, MAX_PIXELS);
        }
        if (number > this.#lastShown) {
            this.#lastShown = number;
            this.cam = cam;
            this.depthRange = response.headers.get("Depth-Range")?.split(",").map(Number);
            this.#show(picture);
        }
        picture.close();
    }

    /** @param {ImageBitmap} picture */
    #show(picture) {
        this.#canvas.width = picture.width;
        this.#canvas.height = picture.height;
        this.#canvas.getContext("2d", { alpha: false })?.drawImage(picture, 0, 0);
        this.shown.send();
    }
}
