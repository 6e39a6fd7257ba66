// What the user has chosen to see. Frames, downloads and commands are all made from this alone.
import { boxOption } from "./box.js";
import { Signal } from "./dom.js";

/**
 * @typedef {import("./vector.js").Vector} Vector
 * @typedef {import("./camera.js").Viewpoint} Viewpoint
 */

const DEFAULTS = {
    isCropped: false,
    /** @type {import("./box.js").Box | null} */
    box: null,
    /** @type {Vector | null} */
    up: null,
    background: "",
    /** @type {number | null} */
    maxLevel: null,
    /**
     * Metres in a unit of the model.
     * @type {number | null}
     */
    scale: null,
    /** @type {Vector[]} */
    marks: [],
    /** @type {Viewpoint[]} */
    keyframes: [],
    segmentSeconds: 2,
    rate: 30,
    filmSize: "1920x1080",
    isCycle: false,
    /**
     * Where the camera was when the page was left.
     * @type {Viewpoint | null}
     */
    viewpoint: null,
};

/**
 * Two models of one name differ in where they are first seen from.
 * @param {import("./api.js").Scene} scene
 */
export const identityOf = ({ path, method, levels, fitted_eye: eye, focus, up }) =>
    JSON.stringify([path, method, levels, eye, focus, up]);

export class Choices {
    changed = new Signal();
    /** @type {Readonly<typeof DEFAULTS>} */
    now = DEFAULTS;
    #scene;

    /** @param {import("./api.js").Scene} scene */
    constructor(scene) {
        this.#scene = scene;
        this.#withStorage((kept, key) => {
            this.now = { ...DEFAULTS, ...JSON.parse(kept.getItem(key) ?? "{}") };
        });
    }

    /** @param {Partial<typeof DEFAULTS>} change */
    set(change) {
        this.now = { ...this.now, ...change };
        this.#withStorage((kept, key) => kept.setItem(key, JSON.stringify(this.now)));
        this.changed.send();
    }

    /**
     * Calls it now, and after each change.
     * @param {() => void} show
     */
    follow(show) {
        this.changed.listen(show);
        show();
    }

    get up() {
        return this.now.up ?? this.#scene.up;
    }

    /** As --crop-box takes it, or undefined while it is off. */
    get crop() {
        const { isCropped, box } = this.now;
        return isCropped && box ? boxOption(box, this.up) : undefined;
    }

    /** The parameters that choose a part of the model. */
    get part() {
        return { crop: this.crop, max_level: this.now.maxLevel ?? undefined };
    }

    /** What a length of the model is multiplied by, for the user. */
    get unit() {
        return this.now.scale ?? 1;
    }

    get isInMetres() {
        return this.now.scale !== null || this.#scene.is_in_metres;
    }

    /**
     * Choices outlast a reload, in a browser that allows it.
     * @param {(kept: Storage, key: string) => void} use
     */
    #withStorage(use) {
        try {
            use(sessionStorage, identityOf(this.#scene));
        } catch {
            // They last as long as the page, then.
        }
    }
}
