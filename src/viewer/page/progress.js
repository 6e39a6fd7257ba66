// A run's figures and plots, and the buttons that steer its training.
import { getMetrics, getScores } from "./api.js";
import { button, element, find, setText, toast } from "./dom.js";
import {
    formatBytes,
    formatCompact,
    formatCount,
    formatDuration,
    formatRoughly,
} from "./format.js";
import { Plot } from "./plot.js";
import { isLive } from "./status.js";

/**
 * @typedef {import("./api.js").Metrics} Metrics
 * @typedef {import("./api.js").Status} Status
 */

/** @param {Status} status */
const isPaused = ({ state }) => state === "paused" || state === "pausing";

/**
 * @param {Metrics[]} lines A later one for the same step wins.
 * @param {"loss" | "psnr" | "size"} field
 */
function series(lines, field) {
    /** @type {Map<number, number>} */
    const values = new Map();
    for (const { step, [field]: value } of lines)
        if (typeof value === "number") values.set(step, value);
    return [...values].map(([step, value]) => ({ step, value })).sort((a, b) => a.step - b.step);
}

export class Progress {
    /** @type {{edition: number, bytes: number, lines: Metrics[]}} */
    #log = { edition: NaN, bytes: 0, lines: [] };
    /** @type {Metrics[]} */
    #scores = [];
    /** @type {number | null} */
    #awaitedCheckpoint = null;
    #plots;
    #feed;

    /**
     * @param {import("./status.js").StatusFeed} feed
     * @param {import("./api.js").Scene} scene
     */
    constructor(feed, scene) {
        this.#feed = feed;
        this.#plots = {
            loss: new Plot({
                title: "Loss",
                format: formatRoughly,
                formatAxis: (loss) => loss.toPrecision(2),
                isLogarithmic: true,
            }),
            psnr: new Plot({
                title: scene.scores_training_photos ? "Training PSNR" : "Held-out PSNR",
                format: (psnr) => `${psnr.toFixed(2)} dB`,
                formatAxis: (psnr) => psnr.toFixed(1),
            }),
            size: new Plot({
                title: `Size in ${scene.size_unit}`,
                format: formatCount,
                formatAxis: formatCompact,
            }),
        };
        element("plots").append(...Object.values(this.#plots).map((plot) => plot.figure));
        const { photos } = scene;
        this.#plots.psnr.figure.hidden =
            photos.length > 0 &&
            !scene.scores_training_photos &&
            !photos.some((photo) => photo.held_out);

        button("pause").addEventListener("click", () =>
            feed.command(isPaused(feed.status) ? "continue" : "pause"),
        );
        button("checkpoint").addEventListener("click", () => {
            this.#awaitedCheckpoint = feed.status.step;
            feed.command("checkpoint");
        });
        button("stop").addEventListener("click", () =>
            find(document, "#stop-dialog", HTMLDialogElement).showModal(),
        );
        button("stop-confirm").addEventListener("click", () => feed.command("stop"));
    }

    /** Reading the scores makes the server compute them, so a hidden page must not call this. */
    async fetchHistory() {
        const { edition } = this.#feed.status;
        const log = edition === this.#log.edition ? this.#log : { bytes: 0, lines: [] };
        const { lines, bytes } = await getMetrics(log.bytes);
        this.#log = { edition, bytes: log.bytes + bytes, lines: [...log.lines, ...lines] };
        this.#scores = await getScores();
        this.show();
    }

    show() {
        const { status } = this.#feed;
        const step = status.step ?? 0;
        const lines = this.#log.lines.filter((line) => line.step <= step);
        this.#showFigures(status, status.seconds ?? lines.at(-1)?.seconds ?? 0);
        this.#showControls(status);
        const now = {
            step,
            size: status.size,
            psnr: status.state === "finished" ? (status.psnr ?? undefined) : undefined,
        };
        this.#plots.loss.draw(series(lines, "loss"), step);
        this.#plots.psnr.draw(series([...this.#scores, ...lines, now], "psnr"), step);
        this.#plots.size.draw(series([...lines, now], "size"), step);
    }

    /**
     * @param {Status} status
     * @param {number} seconds
     */
    #showFigures(status, seconds) {
        const { step, steps, seconds_left: left } = status;
        setText("step", formatCount(step ?? 0));
        setText("steps", `of ${formatCount(steps ?? 0)}`);
        setText("time-title", isLive(status) ? "Time left" : "Trained for");
        setText(
            "time-value",
            !isLive(status) ? formatDuration(seconds) : left === null ? "–" : formatDuration(left),
        );
        setText("time-note", isLive(status) ? `${formatDuration(seconds)} so far` : "");
        setText("memory-value", formatBytes(status.memory));
        setText("memory-note", `of ${formatBytes(status.budget)}`);
    }

    /** @param {Status} status */
    #showControls(status) {
        const { checkpoint, failure } = status;
        if (failure) this.#awaitedCheckpoint = null;
        setText(
            "save-failure",
            failure && isLive(status) ? `Not saved, so paused: ${failure}.` : "",
        );
        element("controls").hidden = !isLive(status) || !this.#feed.isConnected;
        setText("pause", isPaused(status) ? "Continue" : "Pause");
        setText(
            "saved",
            checkpoint === null ? "" : `Last checkpoint at step ${formatCount(checkpoint)}`,
        );
        if (checkpoint !== null && checkpoint >= (this.#awaitedCheckpoint ?? Infinity)) {
            this.#awaitedCheckpoint = null;
            toast(`Checkpoint written at step ${formatCount(checkpoint)}`);
        }
    }
}
