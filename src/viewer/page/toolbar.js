// The buttons over the picture, and the legend of depths.
import { button, element, find, onToggle, select, setText } from "./dom.js";
import { formatLength } from "./format.js";

/** @param {string} selector */
const modeChoice = (selector) => find(element("modes"), selector, HTMLInputElement);

/**
 * Returns its keyboard shortcuts.
 * @param {import("./choices.js").Choices} choices
 * @param {import("./frames.js").Frames} frames
 * @param {import("./overlay.js").Overlay} overlay
 * @param {import("./frusta.js").Frusta} frusta
 */
export function startToolbar(choices, frames, overlay, frusta) {
    const menu = select("mode-menu");
    for (const label of element("modes").querySelectorAll("label"))
        if (!label.hidden)
            menu.add(
                new Option(label.textContent ?? "", find(label, "input", HTMLInputElement).value),
            );
    menu.addEventListener("change", () => {
        modeChoice(`[value=${menu.value}]`).click();
        menu.blur(); // or it would keep the arrow keys
    });
    element("modes").addEventListener("change", () => {
        menu.value = modeChoice(":checked").value;
        frames.configure({ mode: menu.value });
    });
    onToggle("cameras", (isOn) => {
        frusta.isShown = isOn;
        overlay.redraw();
    });
    frames.shown.listen(() => {
        const [near = "", far = ""] = (frames.depthRange ?? []).map((depth) =>
            formatLength(depth * choices.unit, choices.isInMetres),
        );
        element("legend").hidden = !near;
        setText("legend-near", near);
        setText("legend-far", far);
    });
    return {
        1: () => modeChoice("[value=colour]").click(),
        2: () => modeChoice("[value=depth]").click(),
        3: () => modeChoice("[value=alpha]").click(),
        4: () => element("level-mode").hidden || modeChoice("[value=level]").click(),
        5: () => modeChoice("[value=normal]").click(),
        c: () => button("cameras").click(),
    };
}
