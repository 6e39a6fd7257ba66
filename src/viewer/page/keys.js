// Moving the camera by keys that are held, and shortcuts.

/** @typedef {(rig: import("./rig.js").Rig, seconds: number, shift: boolean) => void} Move */

const TURN_SPEED = 1.5;
const ROLL_SPEED = 0.6;
const TRAVEL_SPEED = 0.7;
const ZOOM_SPEED = 1.5;
/** A key that is only tapped moves as if it were held this long. */
const TAP_SECONDS = 0.04;

/** @type {(x: number, y: number) => Move} */
const arrow = (x, y) => (rig, seconds, shift) => {
    const angle = seconds * TURN_SPEED * (rig.flies ? 1 : -1);
    if (shift) rig.travel([x * seconds * TRAVEL_SPEED, y * seconds * TRAVEL_SPEED, 0]);
    else rig.turn(x * angle, y * angle);
};

/** @type {(...way: number[]) => Move} */
const fly =
    (...direction) =>
    (rig, seconds, shift) =>
        rig.travel(direction.map((part) => part * seconds * TRAVEL_SPEED * (shift ? 3 : 1)));

/** @type {(sign: number) => Move} */
const zoom = (sign) => (rig, seconds) => rig.zoom(sign * seconds * ZOOM_SPEED);

/**
 * WASD keys go by position, so that they work on every keyboard layout; others by meaning.
 * @type {Record<string, Move | undefined>}
 */
const MOVES = {
    KeyW: fly(0, 0, 1),
    KeyS: fly(0, 0, -1),
    KeyA: fly(-1, 0, 0),
    KeyD: fly(1, 0, 0),
    KeyQ: fly(0, 1, 0),
    KeyE: fly(0, -1, 0),
    ArrowLeft: arrow(-1, 0),
    ArrowRight: arrow(1, 0),
    ArrowUp: arrow(0, -1),
    ArrowDown: arrow(0, 1),
    "+": zoom(1),
    "=": zoom(1),
    "-": zoom(-1),
    ",": (rig, seconds) => rig.roll(-seconds * ROLL_SPEED),
    ".": (rig, seconds) => rig.roll(seconds * ROLL_SPEED),
};

/**
 * Fields keep all their keys, and sliders their arrows. Tabs and radio buttons keep theirs only for
 * someone who came by the keyboard: after a click, arrows are expected to go on turning the scene.
 * @param {KeyboardEvent} event
 * @param {boolean} cameByPointer
 */
function isForScene(event, cameByPointer) {
    const { target, key } = event;
    if (event.ctrlKey || event.metaKey || event.altKey || !(target instanceof Element))
        return false;
    if (target.closest("select, .number, dialog")) return false;
    if (key === "Enter") return target.matches("body, #picture");
    if (!key.startsWith("Arrow")) return true;
    if (target.closest("[type=range], [role=slider], #photo-grid")) return false;
    return cameByPointer || !target.closest("[type=radio], [role=tab]");
}

/**
 * @param {import("./rig.js").Rig} rig
 * @param {Record<string, (() => void) | undefined>} shortcuts By the key's name in lower case.
 */
export function followKeys(rig, shortcuts) {
    /** @type {Map<string, Move>} */
    const held = new Map();
    let shift = false;
    let cameByPointer = false;
    let movedAt = 0;
    let animation = 0;

    function advance() {
        const now = performance.now();
        for (const move of held.values()) move(rig, Math.min(now - movedAt, 100) / 1000, shift);
        movedAt = now;
        animation = held.size ? requestAnimationFrame(advance) : 0;
    }

    /** @param {KeyboardEvent} event */
    function press(event) {
        shift = event.shiftKey;
        cameByPointer &&= event.key !== "Tab";
        const move = MOVES[event.code] ?? MOVES[event.key];
        const shortcut = shortcuts[event.key.toLowerCase()];
        if (!(move || shortcut) || !isForScene(event, cameByPointer)) return;
        event.preventDefault();
        event.stopPropagation();
        if (event.repeat) return;
        if (!move) return shortcut?.();
        move(rig, TAP_SECONDS, shift);
        held.set(event.code, move);
        movedAt = performance.now();
        if (!animation) animation = requestAnimationFrame(advance);
    }

    addEventListener("keydown", press, { capture: true });
    addEventListener("pointerdown", () => {
        cameByPointer = true;
    });
    addEventListener("keyup", (event) => {
        shift = event.shiftKey;
        held.delete(event.code);
    });
    addEventListener("blur", () => held.clear());
}
