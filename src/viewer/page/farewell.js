// The card that says that the command has ended, and how to go on.
import { element, setText } from "./dom.js";
import { capitalised } from "./format.js";

/**
 * @param {import("./status.js").StatusFeed} feed
 * @param {import("./api.js").Scene | null} scene Null until it has been opened.
 */
export function showFarewell({ status, isConnected }, scene) {
    const { state, closing, failure } = status;
    const reason = closing
        ? "The command has ended."
        : "The command has ended, or the connection is down.";
    element("farewell").hidden = isConnected;
    // The next command will have another address.
    element("reconnect").hidden = closing;
    setText("farewell-title", closing ? `Training ${state}` : "mote does not answer");
    setText("farewell-text", failure ? `${capitalised(failure)}.` : reason);
    element("farewell-resume").hidden = !scene || ["finished", "viewing"].includes(state);
    element("farewell-view").hidden = !scene;
    if (!scene) return;
    setText("resume-command", `mote ${scene.words.resume}`);
    setText("view-command", `mote ${scene.words.view}`);
}
