// The routes of docs/viewer.md. Addresses are relative, so they carry the token.

/**
 * @typedef {import("./vector.js").Vector} Vector
 *
 * @typedef {object} Photo
 * @property {string} name
 * @property {boolean} held_out
 * @property {number} width
 * @property {number} height
 * @property {number[]} lens
 * @property {number[]} pose
 *
 * @typedef {object} Scene
 * @property {string} path
 * @property {Record<"export" | "surface" | "render" | "view" | "resume", string>} words
 * @property {boolean} is_run
 * @property {string} method
 * @property {string} size_unit
 * @property {number} levels
 * @property {string} device
 * @property {string[]} formats
 * @property {Record<string, "own" | "splats" | "page" | "surface">} format_kinds
 * @property {string} background
 * @property {boolean} has_sky
 * @property {boolean} hides_sky
 * @property {boolean} is_turned
 * @property {boolean} is_in_metres
 * @property {Vector} eye
 * @property {Vector} fitted_eye
 * @property {Vector} focus
 * @property {Vector} up
 * @property {number} fov
 * @property {boolean} scores_training_photos
 * @property {Photo[]} photos
 *
 * @typedef {object} Status
 * @property {string} state
 * @property {boolean} closing
 * @property {number} edition
 * @property {number | null} step
 * @property {number | null} steps
 * @property {number | null} checkpoint
 * @property {number | null} seconds
 * @property {number | null} seconds_left
 * @property {number | null} psnr
 * @property {number} size
 * @property {number} memory
 * @property {number} budget
 * @property {string | null} failure
 * @property {{share: number | null} | null} download
 *
 * @typedef {{step: number, seconds?: number, loss?: number, psnr?: number, size?: number}} Metrics
 * @typedef {Record<string, string | number | number[] | undefined>} Parameters
 */

/** An error status from the server, as opposed to a failed connection. */
export class HttpError extends Error {}

/**
 * @param {string} route
 * @param {Parameters} parameters Empty ones are left out.
 */
export function address(route, parameters) {
    const query = new URLSearchParams();
    for (const [name, value] of Object.entries(parameters))
        if (value !== undefined && value !== "") query.set(name, String(value));
    // A list of keyframes fits in a request's line only with plain commas.
    return String(query) ? `${route}?${String(query).replaceAll("%2C", ",")}` : route;
}

/**
 * @param {string} route
 * @param {Parameters} parameters
 * @param {RequestInit} options
 */
export async function ask(route, parameters = {}, options = {}) {
    const response = await fetch(address(route, parameters), options);
    if (!response.ok) throw new HttpError((await response.text()).trim());
    return response;
}

/** @returns {Promise<Scene>} */
export const getScene = async () => (await ask("scene")).json();
/** @returns {Promise<Status>} */
export const getStatus = async () => (await ask("status")).json();
/** @returns {Promise<Metrics[]>} */
export const getScores = async () => (await ask("scores")).json();

/**
 * @param {"pause" | "continue" | "checkpoint" | "stop"} command
 * @returns {Promise<Status>}
 */
export const postCommand = async (command) => (await ask(command, {}, { method: "POST" })).json();

/** @param {number} offset */
export async function getMetrics(offset) {
    const text = await (await ask("metrics", { offset })).blob();
    /** @type {Metrics[]} */
    const lines = (await text.text()).split("\n").flatMap((line) => {
        try {
            return [JSON.parse(line)];
        } catch {
            return []; // the end, or a line that a crash cut short
        }
    });
    return { lines, bytes: text.size };
}
