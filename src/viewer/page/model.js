// The model's facts, and how it is viewed.
import { DEGREE } from "./camera.js";
import { button, element, input, select, setText } from "./dom.js";

const ROLL_STEP = 3 * DEGREE;

/**
 * @param {import("./choices.js").Choices} choices
 * @param {number} levels
 */
function offerLevels(choices, levels) {
    element("level-mode").hidden = element("level-field").hidden = false;
    const finest = input("max-level");
    finest.max = String(levels - 1);
    finest.addEventListener("input", () =>
        choices.set({ maxLevel: finest.value === finest.max ? null : finest.valueAsNumber }),
    );
    choices.follow(() => {
        finest.valueAsNumber = choices.now.maxLevel ?? levels - 1;
        setText("max-level-value", finest.value);
    });
}

/**
 * @param {import("./rig.js").Rig} rig
 * @param {import("./choices.js").Choices} choices
 * @param {import("./vector.js").Vector} savedUp
 */
function offerUp(rig, choices, savedUp) {
    const menu = select("up");
    menu.addEventListener("change", () => {
        rig.up = menu.value ? menu.value.split(",").map(Number) : savedUp;
        rig.centreOn(rig.pivot);
    });
    button("roll-left").addEventListener("click", () => rig.roll(-ROLL_STEP));
    button("roll-right").addEventListener("click", () => rig.roll(ROLL_STEP));
    rig.changed.listen(() => {
        if (rig.up !== choices.up) choices.set({ up: rig.up === savedUp ? null : rig.up });
    });
    choices.follow(() => {
        menu.value = String(choices.now.up ?? "");
        if (menu.selectedIndex < 0) menu.value = "tilted";
    });
}

/**
 * @param {import("./rig.js").Rig} rig
 * @param {import("./choices.js").Choices} choices
 * @param {import("./api.js").Scene} scene
 */
export function startModelPanel(rig, choices, scene) {
    setText("fact-path", scene.path);
    setText("fact-method", scene.method);
    setText("fact-device", scene.device);

    const fov = input("fov");
    fov.addEventListener("input", () => rig.set({ fov: fov.valueAsNumber * DEGREE }));
    rig.changed.listen(() => {
        const degrees = Math.round(rig.viewpoint.fov / DEGREE);
        fov.valueAsNumber = degrees;
        setText("fov-value", `${degrees}°`);
    });

    if (scene.levels) offerLevels(choices, scene.levels);
    offerUp(rig, choices, scene.up);
    const background = select("background");
    background.value = choices.now.background;
    background.addEventListener("change", () => choices.set({ background: background.value }));
}
