// Boxes that offer a command to copy.
import { element, find, fromTemplate, toast } from "./dom.js";
import { formatCount } from "./format.js";
import { isLive } from "./status.js";

/** @param {string} text */
export const shellWord = (text) =>
    /^[\w/.,+-]+$/.test(text) ? text : `'${text.replaceAll("'", "'\\''")}'`;

/**
 * Options for a command, each after a space. True stands for a flag; the empty are left out.
 * @param {Record<string, string | number | number[] | boolean | null | undefined>} options
 */
export const optionWords = (options) =>
    Object.entries(options)
        .filter(([, value]) => value || value === 0)
        .map(([name, value]) => ` --${name}${value === true ? "" : ` ${shellWord(String(value))}`}`)
        .join("");

/** @param {HTMLElement} code */
async function copy(code) {
    try {
        await navigator.clipboard.writeText(code.textContent ?? "");
    } catch {
        // Browsers allow the clipboard only on HTTPS and localhost.
        getSelection()?.selectAllChildren(code);
        if (!document.execCommand("copy")) return toast("The command is selected; copy it");
    }
    toast("Copied");
}

export function addCopyButtons() {
    for (const box of document.querySelectorAll(".command")) {
        const copier = box.appendChild(fromTemplate("copy-button"));
        copier.addEventListener("click", () => copy(find(box, "code", HTMLElement)));
    }
}

/**
 * A command reads a run's last checkpoint, which during a training is older than what is shown.
 * So it is withheld until one has been written since the user's last change.
 * @param {string} id Of the element that holds the command's text.
 * @param {import("./status.js").StatusFeed} feed
 * @param {import("./choices.js").Choices} choices
 */
export function awaitCheckpoint(id, feed, choices) {
    const box = /** @type {HTMLElement} */ (element(id).parentElement);
    const prompt = fromTemplate("checkpoint-prompt");
    let wantedStep = Infinity;

    function show() {
        const { step, checkpoint } = feed.status;
        const isBehind = feed.isConnected && isLive(feed.status) && checkpoint !== step;
        prompt.hidden = !isBehind;
        box.hidden = isBehind && (checkpoint ?? -1) < wantedStep;
        find(prompt, "p", HTMLElement).textContent = box.hidden
            ? "A command would read an older model than this one."
            : `The command reads the checkpoint of step ${formatCount(checkpoint ?? 0)}.`;
    }

    box.after(prompt);
    find(prompt, "button", HTMLElement).addEventListener("click", () => {
        wantedStep = feed.status.step ?? 0;
        feed.command("checkpoint");
    });
    feed.changed.listen(show);
    choices.follow(() => {
        wantedStep = Infinity;
        show();
    });
}
