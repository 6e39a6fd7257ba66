// Puts the page together.
import { getScene, getStatus, HttpError } from "./api.js";
import { Choices, identityOf } from "./choices.js";
import { addCopyButtons } from "./commands.js";
import { startControls } from "./controls.js";
import { Crop } from "./crop.js";
import { button, element, find, setText, toast } from "./dom.js";
import { Download } from "./download.js";
import { showFarewell } from "./farewell.js";
import { baseName, formatCount } from "./format.js";
import { Frames } from "./frames.js";
import { Frusta } from "./frusta.js";
import { Measure } from "./measure.js";
import { startModelPanel } from "./model.js";
import { Overlay } from "./overlay.js";
import { Path } from "./path.js";
import { Photos } from "./photos.js";
import { Progress } from "./progress.js";
import { Rig } from "./rig.js";
import { StatusFeed } from "./status.js";
import { Tabs } from "./tabs.js";
import { startToolbar } from "./toolbar.js";
import { startWipe } from "./wipe.js";

/** @typedef {import("./api.js").Scene} Scene */

/** The tabs that change what is downloaded, and so end with the button for it. */
const DOWNLOADING_TABS = ["model", "crop", "measure"];

/** @param {string} id */
const canvas = (id) => find(document, `#${id}`, HTMLCanvasElement);

/**
 * The camera, where it was before a reload.
 * @param {Scene} scene
 * @param {Choices} choices
 */
function restoreRig(scene, choices) {
    const rig = new Rig(element("stage"), scene);
    rig.up = choices.up;
    rig.set(choices.now.viewpoint ?? {});
    addEventListener("pagehide", () => choices.set({ viewpoint: rig.viewpoint }));
    return rig;
}

/**
 * Builds the stage and the tools. Returns what a changing run has to keep up to date.
 * @param {Scene} scene
 * @param {Tabs} tabs
 * @param {StatusFeed} feed
 */
function build(scene, tabs, feed) {
    const choices = new Choices(scene);
    const rig = restoreRig(scene, choices);
    const frames = new Frames(canvas("picture"), rig);
    const overlay = new Overlay(canvas("overlay"), frames);
    const frusta = new Frusta(overlay, rig);
    const photos = new Photos(rig, frames);
    const measure = new Measure(frames, overlay, choices);
    const path = new Path(rig, overlay, choices, scene, feed);
    new Crop(rig, overlay, choices);
    new Download(rig, choices, scene, feed);
    startWipe(rig, frames, photos);
    startModelPanel(rig, choices, scene);
    choices.follow(() => {
        frames.configure({ ...choices.part, background: choices.now.background });
        overlay.redraw();
    });
    tabs.changed.listen(() => {
        const panel = DOWNLOADING_TABS.map(element).find(({ hidden }) => !hidden);
        panel?.append(element("downloads"));
        path.frameFilm();
        overlay.redraw();
    });
    frames.shown.listen(() => {
        element("waiting").hidden = true;
    });

    startControls(rig, {
        pointAt: (pixel) => frames.pointAt(pixel),
        tap(pixel) {
            if (measure.mark(pixel)) return true;
            const photo = frusta.pick(pixel);
            if (photo) photos.choose(photo);
            return Boolean(photo);
        },
        shortcuts: {
            ...startToolbar(choices, frames, overlay, frusta),
            "[": () => photos.step(-1),
            "]": () => photos.step(1),
            k: () => path.add(),
            m() {
                if (element("measure").hidden) button("measure-tab").click();
                measure.mark(rig.cam.lens.slice(2));
            },
        },
    });

    /** @param {import("./api.js").Photo[]} list */
    function setPhotos(list) {
        button("photos-tab").hidden = button("cameras").hidden = !list.length;
        rig.set({});
        frusta.setPhotos(list);
        photos.setPhotos(list);
    }
    setPhotos(scene.photos);
    return { frames, setPhotos };
}

/**
 * @param {StatusFeed} feed
 * @param {Scene} scene
 * @param {ReturnType<typeof build>} page
 */
function follow(feed, scene, { frames, setPhotos }) {
    const progress = scene.is_run ? new Progress(feed, scene) : null;
    let { edition, step: drawnStep } = feed.status;
    let isFetching = false;

    async function fetchChanges() {
        const { status } = feed;
        if (status.edition !== edition) {
            const next = await getScene();
            // Another model or another command has come to this address.
            if (identityOf(next) !== identityOf(scene) || next.words.view !== scene.words.view)
                return location.reload();
            edition = status.edition;
            setPhotos(next.photos);
        }
        if (status.step !== drawnStep && frames.refresh(status.state === "training"))
            drawnStep = status.step;
        await progress?.fetchHistory();
    }

    async function update() {
        const size = `${formatCount(feed.status.size)} ${scene.size_unit}`;
        setText("summary", size);
        setText("fact-size", size);
        progress?.show();
        frames.suspend(!feed.isConnected);
        if (!feed.isConnected || document.hidden || isFetching) return;
        isFetching = true;
        await fetchChanges().catch((error) => error instanceof HttpError && toast(error));
        isFetching = false;
    }
    feed.changed.listen(update);
    update();
}

async function main() {
    const tabs = new Tabs();
    addCopyButtons();
    const feed = new StatusFeed(await getStatus());
    /** @type {Scene | null} */
    let scene = null;
    feed.changed.listen(() => showFarewell(feed, scene));
    scene = await getScene();
    document.title = `${baseName(scene.path)} · mote`;
    setText("name", baseName(scene.path));
    button("training-tab").hidden = !scene.is_run;
    tabs.chooseFirst();
    follow(feed, scene, build(scene, tabs, feed));
}

main().catch((error) => {
    setText("waiting", `The scene cannot be opened: ${error.message}`);
    if (!(error instanceof HttpError)) throw error;
});
