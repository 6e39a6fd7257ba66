// How the camera is worked, in the viewer and in an exported page alike.
import { button, create, element, find, onToggle, toast } from "./dom.js";
import { followGestures } from "./gestures.js";
import { followKeys } from "./keys.js";

/** @typedef {import("./vector.js").Vector} Vector */

const MOVES_TABLE = [
    ["", "Mouse", "Touch", "Keys"],
    ["Orbit", "Drag", "One finger", "Arrows"],
    ["Pan", "Right-drag", "Two fingers", "Shift and arrows"],
    ["Zoom", "Wheel", "Pinch", "+ −"],
    ["Centre", "Double-click", "Double-tap", "Enter"],
    ["With Fly on", "Drag to look, wheel to move", "Drag to look, pinch to move", "W A S D Q E"],
];

function listMoves() {
    const table = find(document, "#moves", HTMLTableElement);
    for (const [row, texts] of MOVES_TABLE.entries()) {
        const cells = texts.map((textContent, column) =>
            create(Boolean(row) === Boolean(column) ? "td" : "th", { textContent }),
        );
        table.insertRow().append(...cells);
    }
}

/**
 * @param {import("./rig.js").Rig} rig
 * @param {object} page
 * @param {(pixel: Vector) => Promise<Vector | null>} page.pointAt
 * @param {(pixel: Vector) => boolean} [page.tap] It says whether it has used the tap.
 * @param {Record<string, () => void>} page.shortcuts By the key's name in lower case.
 */
export function startControls(rig, { pointAt, tap = () => false, shortcuts }) {
    const showHelp = () => find(document, "#help", HTMLDialogElement).showModal();
    /** @param {Vector} pixel */
    const centreOn = (pixel) => pointAt(pixel).then((point) => point && rig.centreOn(point), toast);

    listMoves();
    button("help-open").addEventListener("click", showHelp);
    button("home").addEventListener("click", () => rig.goHome());
    onToggle("fly", (isOn) => {
        rig.flies = isOn;
    });
    followGestures(element("picture"), rig, { tap, doubleTap: centreOn });
    followKeys(rig, {
        "?": showHelp,
        f: () => button("fly").click(),
        r: () => rig.goHome(),
        enter: () => centreOn(rig.cam.lens.slice(2)),
        escape: () => rig.set({}),
        ...shortcuts,
    });
}
