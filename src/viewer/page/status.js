// Follows the state of the command, and shows it in the header.
import { getStatus, postCommand } from "./api.js";
import { button, element, setText, Signal, toast } from "./dom.js";
import { capitalised } from "./format.js";

/** @typedef {import("./api.js").Status} Status */

const LIVE_POLL_MS = 500;
const SLOW_POLL_MS = 2000;

/** @param {Status} status */
export const isLive = ({ state }) => !["finished", "stopped", "failed", "viewing"].includes(state);

export class StatusFeed {
    changed = new Signal();
    isConnected = true;
    #timer = 0;
    #lastAsked = 0;

    /** @param {Status} status */
    constructor(status) {
        this.status = status;
        button("reconnect").addEventListener("click", () => this.#take(getStatus()));
        this.#take(Promise.resolve(status));
    }

    /** @param {Parameters<typeof postCommand>[0]} command */
    command(command) {
        this.#take(
            postCommand(command).catch((error) => {
                toast(error);
                return getStatus();
            }),
        );
    }

    /** @param {Promise<Status>} answer */
    async #take(answer) {
        clearTimeout(this.#timer);
        const number = ++this.#lastAsked;
        const status = await answer.catch(() => null);
        if (number !== this.#lastAsked) return;
        this.status = status ?? this.status;
        this.isConnected = Boolean(status && !status.closing);
        this.#show();
        this.changed.send();
        // A tunnel that has dropped may come back; a command that has closed will not.
        const delay = this.isConnected && isLive(this.status) ? LIVE_POLL_MS : SLOW_POLL_MS;
        if (!this.status.closing) this.#timer = setTimeout(() => this.#take(getStatus()), delay);
    }

    #show() {
        const { state, closing, step, steps } = this.status;
        const word = this.isConnected || closing ? state : "disconnected";
        element("state").dataset.state = word;
        setText("state", word === "viewing" ? "" : capitalised(word));

        const share = (step ?? 0) / (steps || 1);
        element("bar").hidden = !isLive(this.status);
        element("bar").style.scale = `${share} 1`;
        element("bar").setAttribute("aria-valuenow", (100 * share).toFixed(0));
    }
}
