// Downloading what the page shows, and the command that writes the same file.
import { ask, getStatus } from "./api.js";
import { DEGREE, poseRows } from "./camera.js";
import { roundLike } from "./box.js";
import { awaitCheckpoint, optionWords, shellWord } from "./commands.js";
import { button, element, find, saveFile, select, setText, toast } from "./dom.js";
import { formatBytes, shortName } from "./format.js";
import { filmOf, filmSeconds, PATH_FILE } from "./path-file.js";

const PROGRESS_MS = 300;
/** As in query.h. */
const MAX_KEYFRAMES = 100;
/** @type {Record<string, string | undefined>} */
const FORMAT_NAMES = {
    safetensors: "mote's own",
    npz: "svox2 (NPZ)",
    "compressed.ply": "Compressed PLY",
    "points.ply": "Points (PLY)",
    splat: ".splat",
    glb: "glTF (GLB)",
    html: "Web page",
};

/** @type {(ending: string, kind: string) => boolean} */
const isMesh = (ending, kind) => kind === "surface" && ending !== "points.ply";

/** @type {(ending: string, kind: string) => string} */
function formatName(ending, kind) {
    const letters = ending.slice(ending.lastIndexOf(".") + 1).toUpperCase();
    if (!isMesh(ending, kind)) return FORMAT_NAMES[ending] ?? letters;
    return letters === "GLB" ? "Textured mesh (GLB)" : `Mesh (${letters})`;
}

export class Download {
    #format = select("format");
    #bar = find(document, "#download-bar", HTMLProgressElement);
    /** @type {AbortController | null} */
    #running = null;
    #rig;
    #choices;
    #scene;
    #feed;

    /**
     * @param {import("./rig.js").Rig} rig
     * @param {import("./choices.js").Choices} choices
     * @param {import("./api.js").Scene} scene
     * @param {import("./status.js").StatusFeed} feed
     */
    constructor(rig, choices, scene, feed) {
        this.#rig = rig;
        this.#choices = choices;
        this.#scene = scene;
        this.#feed = feed;
        for (const ending of scene.formats)
            this.#format.add(new Option(formatName(ending, scene.format_kinds[ending]), ending));
        this.#format.addEventListener("change", () => this.#show());
        button("download").addEventListener("click", () => this.#start());
        button("download-cancel").addEventListener("click", () => this.#running?.abort());
        awaitCheckpoint("export-command", feed, choices);
        rig.changed.listen(() => this.#kind === "page" && this.#show());
        feed.changed.listen(() => this.#show());
        choices.follow(() => this.#show());
    }

    get #kind() {
        return this.#scene.format_kinds[this.#format.value];
    }

    /** It is never the name of the model's own file. */
    get #fileName() {
        const { path, is_run: isRun } = this.#scene;
        const suffix = this.#choices.crop ? "-cropped" : isRun ? "" : "-copy";
        return `${shortName(path)}${suffix}.${this.#format.value}`;
    }

    /** What every format but a method's own takes. */
    get #edits() {
        const { up, scale } = this.#choices.now;
        return {
            ...this.#choices.part,
            up: up?.map((part) => roundLike(part, 1, 6)),
            scale: scale ?? undefined,
        };
    }

    /** What only a web page takes, besides its camera path. */
    get #look() {
        if (this.#kind !== "page") return {};
        const { pivot, viewpoint } = this.#rig;
        const points = [...viewpoint.pose.position, ...pivot];
        return {
            title: shortName(this.#scene.path),
            background: this.#choices.now.background || this.#scene.background,
            viewpoint: [
                ...points.map((part) => roundLike(part, viewpoint.distance, 5)),
                roundLike(viewpoint.fov / DEGREE, 1, 3),
            ],
        };
    }

    get #hasPath() {
        return this.#kind === "page" && this.#choices.now.keyframes.length > 1;
    }

    get #path() {
        if (!this.#hasPath) return {};
        const film = filmOf(this.#choices);
        if (film.keyframes.length > MAX_KEYFRAMES)
            throw new Error(`a download takes ${MAX_KEYFRAMES} keyframes at most; use the command`);
        const keyframes = film.keyframes.flatMap(({ pose, fov, distance }) =>
            [...poseRows(pose), fov / DEGREE].map((part, i) =>
                roundLike(part, i % 4 === 3 ? distance : 1, 5),
            ),
        );
        return { keyframes, seconds: filmSeconds(film), cycle: Number(film.isCycle) };
    }

    /** Its edits are in the order of download.c. */
    get #command() {
        const { words, has_sky: hasSky, hides_sky: hidesSky, is_turned: isTurned } = this.#scene;
        const { crop, up, scale, max_level: maxLevel } = this.#edits;
        const ending = this.#format.value;
        const isSurface = this.#kind === "surface";
        const start = isSurface ? words.surface : words.export;
        const options = optionWords({
            mesh: isMesh(ending, this.#kind),
            texture: ending === "obj" && "none",
            "max-level": maxLevel,
            "crop-box": crop,
            "no-sky": hasSky && (hidesSky || Boolean(crop)) && !isSurface && this.#kind !== "own",
            up,
            level: Boolean(up) || isTurned,
            scale,
            ...this.#look,
            cameras: this.#hasPath && PATH_FILE,
        });
        return `mote ${start} -o ${shellWord(this.#fileName.replace(/^-/, "./-"))}${options}`;
    }

    #describe() {
        const { crop, up, scale, max_level: maxLevel } = this.#edits;
        const parts = [
            crop
                ? "Only what is in the box"
                : this.#kind === "surface"
                  ? "What the cameras see well"
                  : "The whole model",
            maxLevel !== undefined && `up to level ${maxLevel}`,
            up && "levelled",
            scale && "in metres",
            this.#kind === "page" && "opening at this view",
            this.#hasPath && "with the camera path, which the command needs you to save",
        ];
        return `${parts.filter(Boolean).join(", ")}.`;
    }

    #show() {
        // These would hold more than is shown.
        /** @type {Record<string, boolean>} */
        const isUnfit = {
            own: Object.values(this.#edits).some((edit) => edit !== undefined),
            surface: this.#edits.max_level !== undefined,
        };
        const options = [...this.#format.options];
        for (const option of options)
            option.disabled = isUnfit[this.#scene.format_kinds[option.value]];
        if (this.#format.selectedOptions[0].disabled)
            this.#format.selectedIndex = options.findIndex((option) => !option.disabled);
        setText(
            "download-note",
            this.#feed.isConnected
                ? this.#describe()
                : "mote has gone, but the command still works.",
        );
        setText("export-command", this.#command);
        button("download").disabled = !this.#feed.isConnected;
        button("download").hidden = this.#format.disabled = Boolean(this.#running);
        element("download-progress").hidden = !this.#running;
    }

    /**
     * @param {string} stage
     * @param {number | null} share
     */
    #showProgress(stage, share) {
        setText("download-stage", stage);
        if (share === null) this.#bar.removeAttribute("value");
        else this.#bar.value = share;
    }

    async #start() {
        const name = this.#fileName;
        this.#running = new AbortController();
        const { signal } = this.#running;
        this.#show();
        button("download-cancel").focus();
        try {
            saveFile(await this.#receive(await this.#prepare(signal)), name);
        } catch (error) {
            if (!signal.aborted) toast(error);
        }
        const hasFocus = document.activeElement === button("download-cancel");
        this.#running = null;
        this.#show();
        if (hasFocus) button("download").focus();
    }

    /** @param {AbortSignal} signal The server stops when its connection is closed. */
    async #prepare(signal) {
        const format = this.#format.value;
        const parameters = { format, ...this.#edits, ...this.#look, ...this.#path };
        let isWaiting = true;
        const watch = async () => {
            const status = await getStatus().catch(() => null);
            if (!isWaiting) return;
            this.#showProgress("Writing…", status?.download?.share ?? null);
            setTimeout(watch, PROGRESS_MS);
        };
        this.#showProgress("Writing…", null);
        setTimeout(watch, PROGRESS_MS);
        return ask("model", parameters, { signal }).finally(() => {
            isWaiting = false;
        });
    }

    /** @param {Response} response */
    #receive(response) {
        const size = Number(response.headers.get("Content-Length"));
        let received = 0;
        const counter = new TransformStream({
            transform: (bytes, onwards) => {
                received += bytes.length;
                this.#showProgress(`Fetching ${formatBytes(size)}…`, size ? received / size : null);
                onwards.enqueue(bytes);
            },
        });
        return new Response(response.body?.pipeThrough(counter)).blob();
    }
}
