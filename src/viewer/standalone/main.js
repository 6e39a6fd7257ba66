// Puts the exported page together.
import { poseTowards } from "../page/camera.js";
import { startControls } from "../page/controls.js";
import { button, element, find, setText } from "../page/dom.js";
import { Rig } from "../page/rig.js";
import { viewpointOnSpline } from "../page/spline.js";
import { scale } from "../page/vector.js";
import { Painter } from "./painter.js";
import { receiveScene } from "./receive.js";
import { loadSog } from "./sog.js";

const loading = find(document, "#loading", HTMLProgressElement);

/** @param {string} message */
function coverScene(message) {
    setText("message", message);
    element("waiting").hidden = false;
    element("toolbar").hidden = true;
}

/** @param {unknown} error */
function showFailure(error) {
    loading.hidden = true;
    coverScene(error instanceof Error ? error.message : String(error));
}

/**
 * @param {Rig} rig
 * @param {import("./receive.js").SavedPath} path
 */
function offerPath(rig, path) {
    const play = button("play");
    const keyframes = path.keyframes.map(([position, forward, down, fov]) => {
        const pose = poseTowards(position, forward, scale(down, -1));
        return { pose, fov, distance: rig.distanceAhead(pose) };
    });
    play.hidden = false;
    play.addEventListener("click", () => {
        if (play.ariaPressed === "true") return rig.set({});
        rig.animate(1000 * path.seconds, (share) =>
            viewpointOnSpline(keyframes, path.is_cycle, share),
        );
        play.ariaPressed = "true";
    });
    rig.animationEnded.listen(() => {
        play.ariaPressed = "false";
    });
}

function offerFullScreen() {
    button("full-screen").hidden = !document.fullscreenEnabled;
    button("full-screen").addEventListener("click", () =>
        document.fullscreenElement
            ? document.exitFullscreen()
            : document.documentElement.requestFullscreen(),
    );
}

async function main() {
    const canvas = find(document, "#picture", HTMLCanvasElement);
    const gl = canvas.getContext("webgl2", { alpha: false, antialias: false, depth: false });
    setText("name", document.title);
    if (!gl) throw new Error("This page needs WebGL 2. Turn it on, or use another browser.");
    coverScene("Loading…");
    const { scene, files } = await receiveScene((share) => {
        loading.value = share;
    });

    const rig = new Rig(element("stage"), scene);
    /** @type {Painter | undefined} */
    let painter;
    const startPainting = async () => {
        painter = new Painter(gl, rig, await loadSog(gl, files), scene);
        painter.shown.listen(() => {
            element("waiting").hidden = true;
            element("toolbar").hidden = false;
        });
    };
    rig.changed.listen(() => painter?.follow());
    // A phone takes the graphics memory of a page that is in the background.
    canvas.addEventListener("webglcontextlost", (event) => {
        event.preventDefault();
        painter?.close();
        painter = undefined;
        canvas.ariaBusy = "true";
        coverScene("The browser has taken back this page's graphics. If this stays, reload it.");
    });
    canvas.addEventListener("webglcontextrestored", () => startPainting().catch(showFailure));

    startControls(rig, {
        pointAt: async (pixel) => painter?.pointAt(pixel) ?? null,
        shortcuts: { p: () => button("play").click() },
    });
    if (scene.path) offerPath(rig, scene.path);
    offerFullScreen();
    await startPainting();
}

main().catch(showFailure);
