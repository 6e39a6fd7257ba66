// The model's facts, how it is viewed, and downloading it.
import { ask } from "./api.js";
import { DEGREE } from "./camera.js";
import { button, element, input, saveFile, select, setText, toast } from "./dom.js";

const ROLL_STEP = 3 * DEGREE;
/** @type {Record<string, string | undefined>} */
const FORMAT_NAMES = {
    safetensors: "mote's own",
    npz: "svox2 (NPZ)",
    "compressed.ply": "Compressed PLY",
    "points.ply": "Points (PLY)",
    splat: ".splat",
    glb: "glTF (GLB)",
};

/** @param {import("./frames.js").Frames} frames */
async function download(frames) {
    const starter = button("download");
    const label = starter.textContent;
    starter.disabled = true;
    starter.textContent = "Preparing…";
    try {
        const response = await ask("model", { format: select("format").value, ...frames.selection });
        const name = response.headers.get("Content-Disposition")?.split("filename=")[1];
        saveFile(await response.blob(), name ?? "model");
    } catch (error) {
        toast(error);
    }
    starter.disabled = false;
    starter.textContent = label;
}

/**
 * @param {import("./frames.js").Frames} frames
 * @param {number} levels
 */
function offerLevels(frames, levels) {
    element("level-mode").hidden = element("level-field").hidden = false;
    const finest = input("max-level");
    finest.max = finest.value = String(levels - 1);
    setText("max-level-value", finest.value);
    finest.addEventListener("input", () => {
        setText("max-level-value", finest.value);
        frames.configure({ max_level: finest.value });
    });
}

/**
 * @param {import("./rig.js").Rig} rig
 * @param {import("./frames.js").Frames} frames
 * @param {import("./api.js").Scene} scene
 */
export function startModelPanel(rig, frames, scene) {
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

    if (scene.levels) offerLevels(frames, scene.levels);

    const up = select("up");
    up.addEventListener("change", () => {
        rig.up = up.value ? up.value.split(",").map(Number) : scene.up;
        rig.centreOn(rig.pivot);
    });
    button("roll-left").addEventListener("click", () => rig.roll(-ROLL_STEP));
    button("roll-right").addEventListener("click", () => rig.roll(ROLL_STEP));
    const background = select("background");
    background.addEventListener("change", () => frames.configure({ background: background.value }));

    for (const format of scene.formats)
        select("format").add(new Option(FORMAT_NAMES[format] ?? format.toUpperCase(), format));
    button("download").addEventListener("click", () => download(frames));
}
