// Measuring between two points of the scene, and setting the scale from a length that is known.
import { project } from "./camera.js";
import { button, element, input, setText, toast } from "./dom.js";
import { formatLength } from "./format.js";
import { NumberField } from "./number-field.js";
import { along, dot, length, mix, subtract } from "./vector.js";

/** @typedef {import("./vector.js").Vector} Vector */

const RULER_COLOUR = "#f0b35a";
const NOTES = [
    "Click a point of the scene, or press M for the one in the middle.",
    "Now mark the other end.",
    "Mark another point to start again.",
];

export class Measure {
    /** @type {number | null} */
    #trueLength = null;
    #marking = Promise.resolve();
    #frames;
    #overlay;
    #choices;

    /**
     * @param {import("./frames.js").Frames} frames
     * @param {import("./overlay.js").Overlay} overlay
     * @param {import("./choices.js").Choices} choices
     */
    constructor(frames, overlay, choices) {
        this.#frames = frames;
        this.#overlay = overlay;
        this.#choices = choices;
        new NumberField(input("true-length"), { least: 1e-9, most: 1e9 }, (metres) => {
            this.#trueLength = metres;
            this.#show();
        });
        element("scale-form").addEventListener("submit", (event) => {
            event.preventDefault();
            const { span } = this;
            if (span && this.#trueLength)
                choices.set({ scale: Number((this.#trueLength / length(span)).toPrecision(6)) });
        });
        button("scale-reset").addEventListener("click", () => choices.set({ scale: null }));
        choices.follow(() => this.#show());
        overlay.add((cam) => this.#draw(cam));
    }

    /** From the first mark to the second, once they are apart. */
    get span() {
        const [from, to] = this.#choices.now.marks;
        return to && length(subtract(to, from)) ? subtract(to, from) : null;
    }

    /**
     * Returns whether it is measuring.
     * @param {Vector} pixel
     */
    mark(pixel) {
        if (element("measure").hidden) return false;
        const point = this.#frames.pointAt(pixel);
        // In the order of the clicks, whichever answer comes first.
        this.#marking = Promise.all([point, this.#marking]).then(([found]) => {
            const { marks } = this.#choices.now;
            if (found) this.#choices.set({ marks: marks.length < 2 ? [...marks, found] : [found] });
            else toast("Nothing solid is there");
        }, toast);
        return true;
    }

    /** @param {number} units */
    #format(units) {
        const { unit, isInMetres } = this.#choices;
        return formatLength(units * unit, isInMetres, length(this.span ?? []) * unit);
    }

    #show() {
        const { span } = this;
        const { up, now } = this.#choices;
        const rise = span ? dot(span, up) : 0;
        setText("measure-note", NOTES[now.marks.length]);
        setText("distance", span ? this.#format(length(span)) : "–");
        setText("distance-across", span ? this.#format(length(along(span, up, -rise))) : "–");
        setText("distance-up", span ? this.#format(Math.abs(rise)) : "–");
        button("scale-set").disabled = !span || !this.#trueLength;
        button("scale-reset").disabled = now.scale === null;
        setText(
            "scale-note",
            now.scale === null
                ? "If you know how long it really is, downloads can be in metres."
                : `A unit of the model is ${now.scale} m. Downloads are in metres.`,
        );
    }

    /** @param {import("./camera.js").Camera} cam */
    #draw(cam) {
        const { span } = this;
        const isShown = !element("measure").hidden;
        const marks = isShown ? this.#choices.now.marks : [];
        const middle = isShown && span && project(cam, mix(marks[0], marks[1], 0.5));
        element("picture").classList.toggle("measuring", isShown);
        if (marks.length === 2) this.#overlay.stroke(cam, [marks], RULER_COLOUR);
        for (const mark of marks) this.#overlay.dot(cam, mark, RULER_COLOUR);
        element("ruler-label").hidden = !middle;
        if (!middle) return;
        setText("ruler-label", this.#format(length(span)));
        element("ruler-label").style.translate = `${middle[0]}px ${middle[1]}px`;
    }
}
