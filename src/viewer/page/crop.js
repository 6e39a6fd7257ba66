// The crop box's fields, and its lines and handles in the scene.
import { boxAxes, boxPoint, roundLike, turnAlong } from "./box.js";
import { DEGREE, project, toCamera } from "./camera.js";
import { button, create, element, find, input, onDrag, setText } from "./dom.js";
import { NumberField } from "./number-field.js";
import { along, cross, dot, length, scale, subtract, unit } from "./vector.js";

/**
 * @typedef {import("./box.js").Box} Box
 * @typedef {import("./vector.js").Vector} Vector
 * @typedef {(dx: number, dy: number) => void} Drag
 */

const BOX_COLOUR = "#f0b35a";
const AXES = [0, 1, 2];
const SIDE_NAMES = ["width", "depth", "height"];
const COORDINATES = { least: -1e12, most: 1e12 };
const LENGTHS = { least: 1e-12, most: 1e12 };
/** Where the handle for turning is, as a place in the box. */
const TURNING_CORNER = [1, -1, 1];

/** @type {(vector: Vector, axis: number, value: number) => Vector} */
const withPart = (vector, axis, value) => vector.map((part, i) => (i === axis ? value : part));

export class Crop {
    /** @type {{handle: HTMLElement, place: Vector}[]} */
    #handles = [];
    #rig;
    #choices;
    #overlay;

    /**
     * @param {import("./rig.js").Rig} rig
     * @param {import("./overlay.js").Overlay} overlay
     * @param {import("./choices.js").Choices} choices
     */
    constructor(rig, overlay, choices) {
        this.#rig = rig;
        this.#overlay = overlay;
        this.#choices = choices;
        for (const axis of AXES)
            for (const sign of [-1, 1])
                this.#addHandle(SIDE_NAMES[axis], withPart([0, 0, 0], axis, sign), (place) =>
                    this.#beginResizing(place, axis),
                );
        this.#addHandle("turn", TURNING_CORNER, () => this.#beginTurning());
        this.#addHandle("whole", [0, 0, 0], () => this.#beginMoving());
        this.#startFields();
        const toggle = input("crop-on");
        toggle.addEventListener("change", () =>
            choices.set({ isCropped: toggle.checked, box: this.#box }),
        );
        button("crop-reset").addEventListener("click", () => this.#edit(this.#boxInView()));
        choices.follow(() => {
            toggle.checked = choices.now.isCropped;
            find(document, "#crop-fields", HTMLFieldSetElement).disabled = !toggle.checked;
            setText("crop-size", choices.isInMetres ? "Size, m" : "Size");
        });
        overlay.add((cam) => this.#draw(cam));
    }

    get #box() {
        return this.#choices.now.box ?? this.#boxInView();
    }

    /** @param {Partial<Box>} change */
    #edit(change) {
        this.#choices.set({ box: { ...this.#box, ...change } });
    }

    /** @param {Vector} place */
    #pointAt(place) {
        return boxPoint(this.#box, this.#choices.up, place);
    }

    /** @param {Vector} lengths */
    #round(lengths) {
        return lengths.map((value) => roundLike(value, this.#rig.viewpoint.distance, 3));
    }

    /** @returns {Box} */
    #boxInView() {
        const { pivot, viewpoint } = this.#rig;
        const side = 1.1 * viewpoint.distance * Math.tan(viewpoint.fov / 2);
        return {
            centre: this.#round(pivot),
            sides: [side, side, side].map((value) => roundLike(value, side, 3)),
            turn: turnAlong(viewpoint.pose.right, this.#choices.up),
        };
    }

    #startFields() {
        const choices = this.#choices;
        /**
         * @param {string} name
         * @param {import("./number-field.js").Range} range
         * @param {(box: Box) => number} read
         * @param {(box: Box, value: number) => Partial<Box>} write
         */
        const bind = (name, range, read, write) => {
            const field = new NumberField(input(`crop-${name}`), range, (value) => {
                if (value !== null) this.#edit(write(this.#box, value));
            });
            choices.follow(() => field.show(choices.now.box && read(choices.now.box)));
        };
        for (const axis of AXES) {
            bind(
                "xyz"[axis],
                COORDINATES,
                ({ centre }) => centre[axis],
                ({ centre }, value) => ({ centre: withPart(centre, axis, value) }),
            );
            bind(
                SIDE_NAMES[axis],
                LENGTHS,
                ({ sides }) => Number((sides[axis] * choices.unit).toPrecision(4)),
                ({ sides }, value) => ({ sides: withPart(sides, axis, value / choices.unit) }),
            );
        }
        bind(
            "turn",
            { least: -360, most: 360 },
            ({ turn }) => turn,
            (_, turn) => ({ turn }),
        );
    }

    /** @type {(className: string, place: Vector, begin: (place: Vector) => Drag) => void} */
    #addHandle(className, place, begin) {
        const handle = element("crop-handles").appendChild(create("div", { className }));
        onDrag(handle, () => begin(place));
        this.#handles.push({ handle, place });
    }

    /**
     * Gives how far a drag takes a point along a direction.
     * @param {Vector} point
     * @param {Vector} direction
     * @returns {(dx: number, dy: number) => number}
     */
    #gaugeAlong(point, direction) {
        const { pose, lens } = this.#rig.cam;
        const [x, y, z] = toCamera(pose, point);
        const [right, down, forward] = toCamera({ ...pose, position: [0, 0, 0] }, direction);
        const pixels = scale(subtract([right, down], scale([x, y], forward / z)), lens[0] / z);
        // A direction that points at the camera would send the point flying.
        const square = Math.max(dot(pixels, pixels), ((0.25 * lens[0]) / z) ** 2);
        return (dx, dy) => dot([dx, dy], pixels) / square;
    }

    /**
     * The opposite face stays where it is.
     * @type {(face: Vector, axis: number) => Drag}
     */
    #beginResizing(face, axis) {
        const { centre, sides, turn } = this.#box;
        const outwards = scale(boxAxes(turn, this.#choices.up)[axis], face[axis]);
        const gauge = this.#gaugeAlong(this.#pointAt(face), outwards);
        return (dx, dy) => {
            const [side] = this.#round([sides[axis] + gauge(dx, dy)]);
            if (side <= 0) return;
            const moved = along(centre, outwards, (side - sides[axis]) / 2);
            this.#edit({ centre: this.#round(moved), sides: withPart(sides, axis, side) });
        };
    }

    /** @returns {Drag} */
    #beginTurning() {
        const { centre, turn } = this.#box;
        const corner = this.#pointAt(TURNING_CORNER);
        const sweep = cross(this.#choices.up, subtract(corner, centre));
        const gauge = this.#gaugeAlong(corner, unit(sweep));
        return (dx, dy) =>
            this.#edit({ turn: Math.round(turn + gauge(dx, dy) / length(sweep) / DEGREE) % 360 });
    }

    /** @returns {Drag} */
    #beginMoving() {
        const { pose, lens } = this.#rig.cam;
        const { centre } = this.#box;
        const perPixel = toCamera(pose, centre)[2] / lens[0];
        return (dx, dy) => {
            const direction = along(scale(pose.right, dx), pose.down, dy);
            this.#edit({ centre: this.#round(along(centre, direction, perPixel)) });
        };
    }

    /** @param {import("./camera.js").Camera} cam */
    #draw(cam) {
        const isShown = this.#choices.now.isCropped && !element("crop").hidden;
        element("crop-handles").hidden = !isShown;
        if (!isShown) return;
        /** @param {number} bits */
        const corner = (bits) => this.#pointAt(AXES.map((axis) => ((bits >> axis) & 1) * 2 - 1));
        const edges = [0, 3, 5, 6].flatMap((bits) =>
            [1, 2, 4].map((bit) => [corner(bits), corner(bits ^ bit)]),
        );
        this.#overlay.stroke(cam, edges, BOX_COLOUR);
        for (const { handle, place } of this.#handles) {
            const seen = project(cam, this.#pointAt(place));
            handle.hidden = !seen;
            if (seen) handle.style.translate = `${seen[0]}px ${seen[1]}px`;
        }
    }
}
