// Placing keyframes, previewing the path through them, and saving it.
import { cameraOfViewpoint } from "./camera.js";
import { awaitCheckpoint, optionWords } from "./commands.js";
import {
    button,
    element,
    find,
    fromTemplate,
    input,
    saveFile,
    select,
    setText,
    toast,
} from "./dom.js";
import { NumberField } from "./number-field.js";
import { frustumLines } from "./overlay.js";
import { describeFilm, filmOf, filmSeconds, PATH_FILE } from "./path-file.js";
import { viewpointOnSpline } from "./spline.js";

/** @typedef {import("./camera.js").Viewpoint} Viewpoint */

const PATH_COLOUR = "#f0b35a";
const LINES_PER_KEYFRAME = 16;

export class Path {
    /**
     * Those that have rows. A row that was replaced amid a click would lose it.
     * @type {Viewpoint[] | null}
     */
    #listed = null;
    #isPlaying = false;
    #seconds;
    #rig;
    #overlay;
    #choices;
    #scene;

    /**
     * @param {import("./rig.js").Rig} rig
     * @param {import("./overlay.js").Overlay} overlay
     * @param {import("./choices.js").Choices} choices
     * @param {import("./api.js").Scene} scene
     * @param {import("./status.js").StatusFeed} feed
     */
    constructor(rig, overlay, choices, scene, feed) {
        this.#rig = rig;
        this.#overlay = overlay;
        this.#choices = choices;
        this.#scene = scene;
        this.#seconds = new NumberField(input("path-seconds"), { least: 0.1, most: 600 }, (value) =>
            choices.set({ segmentSeconds: value ?? choices.now.segmentSeconds }),
        );
        const [rate, size, cycle] = [select("path-rate"), select("path-size"), input("path-cycle")];
        rate.value = String(choices.now.rate);
        size.value = choices.now.filmSize;
        cycle.checked = choices.now.isCycle;
        rate.addEventListener("change", () => choices.set({ rate: Number(rate.value) }));
        size.addEventListener("change", () => choices.set({ filmSize: size.value }));
        cycle.addEventListener("change", () => choices.set({ isCycle: cycle.checked }));
        button("keyframe-add").addEventListener("click", () => this.add());
        button("path-play").addEventListener("click", () => this.#togglePreview());
        button("path-save").addEventListener("click", () => this.#save());
        rig.animationEnded.listen(() => this.#setPlaying(false));
        rig.changed.listen(() => this.#placeFrame());
        overlay.add((cam) => this.#draw(cam));
        awaitCheckpoint("path-command", feed, choices);
        choices.follow(() => this.#show());
    }

    add() {
        const keyframes = [...this.#choices.now.keyframes, this.#rig.viewpoint];
        this.#choices.set({ keyframes });
        if (!element("path").offsetParent) toast(`Keyframe ${keyframes.length} added`);
    }

    /** While a path is being made or played, the stage shows just what the film will. */
    frameFilm() {
        const { width, height } = filmOf(this.#choices);
        const film = this.#isPlaying || !element("path").hidden ? { width, height } : null;
        if (JSON.stringify(film) === JSON.stringify(this.#rig.film)) return;
        this.#rig.film = film;
        this.#rig.changed.send();
    }

    #placeFrame() {
        const { film, photo } = this.#rig;
        element("film-frame").hidden = !film || Boolean(photo);
        if (!film) return;
        const { left, top } = this.#rig.placeOf(film);
        element("film-frame").style.inset = `${top}px ${left}px`;
    }

    #show() {
        const { keyframes, segmentSeconds, background, maxLevel } = this.#choices.now;
        const count = keyframes.length;
        if (keyframes !== this.#listed)
            element("keyframes").replaceChildren(...keyframes.map((_, i) => this.#makeRow(i)));
        this.#listed = keyframes;
        this.#seconds.show(segmentSeconds);
        button("path-play").disabled = count < 2;
        button("path-save").disabled = count < 2 || !this.#seconds.isValid;
        setText(
            "path-note",
            count < 2
                ? "Add a keyframe at each view that the camera should pass through: two or more."
                : `${count} keyframes, ${filmSeconds(filmOf(this.#choices)).toFixed(1)} seconds`,
        );
        const options = optionWords({ cameras: PATH_FILE, background, "max-level": maxLevel });
        setText("path-command", `mote ${this.#scene.words.render}${options} -o frames`);
        this.frameFilm();
    }

    /** @param {number} index */
    #makeRow(index) {
        const row = fromTemplate("keyframe-row");
        const { keyframes } = this.#choices.now;
        const visit = find(row, ".visit", HTMLButtonElement);
        visit.textContent = `Keyframe ${index + 1}`;
        visit.addEventListener("click", () => this.#rig.glideTo(keyframes[index]));

        /** @type {(selector: string, label: string, edit: (list: Viewpoint[]) => void) => HTMLButtonElement} */
        const addEditor = (selector, label, edit) => {
            const editor = find(row, selector, HTMLButtonElement);
            editor.title = label;
            editor.addEventListener("click", () => {
                const edited = [...keyframes];
                edit(edited);
                this.#choices.set({ keyframes: edited });
                const neighbour = element("keyframes").children[Math.max(index - 1, 0)];
                (neighbour?.querySelector("button") ?? button("keyframe-add")).focus();
            });
            return editor;
        };
        addEditor(".earlier", `Move keyframe ${index + 1} earlier`, (list) =>
            list.splice(index - 1, 2, list[index], list[index - 1]),
        ).disabled = index === 0;
        addEditor(".remove", `Remove keyframe ${index + 1}`, (list) => list.splice(index, 1));
        return row;
    }

    /** @param {boolean} isPlaying */
    #setPlaying(isPlaying) {
        this.#isPlaying = isPlaying;
        setText("path-play", isPlaying ? "Stop" : "Preview");
        this.frameFilm();
    }

    #togglePreview() {
        const film = filmOf(this.#choices);
        if (this.#isPlaying) return this.#rig.set({});
        this.#rig.animate(1000 * filmSeconds(film), (share) =>
            viewpointOnSpline(film.keyframes, film.isCycle, share),
        );
        this.#setPlaying(true);
    }

    #save() {
        const text = `${JSON.stringify(describeFilm(filmOf(this.#choices)))}\n`;
        saveFile(new Blob([text], { type: "application/json" }), PATH_FILE);
    }

    /** @param {import("./camera.js").Camera} cam */
    #draw(cam) {
        if (element("path").hidden || this.#isPlaying) return;
        const { keyframes, isCycle, width, height } = filmOf(this.#choices);
        const depth = this.#rig.reach * 0.07;
        for (const viewpoint of keyframes)
            this.#overlay.stroke(
                cam,
                frustumLines(cameraOfViewpoint(viewpoint, width, height), depth),
                PATH_COLOUR,
            );
        if (keyframes.length < 2) return;
        const count = keyframes.length * LINES_PER_KEYFRAME;
        /** @param {number} i */
        const point = (i) => viewpointOnSpline(keyframes, isCycle, i / count).pose.position;
        const lines = Array.from({ length: count }, (_, i) => [point(i), point(i + 1)]);
        this.#overlay.stroke(cam, lines, PATH_COLOUR, 0.7);
    }
}
