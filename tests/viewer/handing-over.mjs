// Crops, levels and scales a model in the viewer, and checks that all that leaves it shows the same.
// The other model has the same name, and lies in ../other.
// usage: node handing-over.mjs BROWSER URL PROCESS OTHER_URL
import assert from "node:assert/strict";
import { once } from "node:events";
import { readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { connect } from "node:net";
import { pathToFileURL } from "node:url";
import { eventually } from "./chromium.mjs";
import { Driver, fetchJson, run } from "./driver.mjs";
import { Tunnel } from "./tunnel.mjs";

const [program, url, serverProcess, otherUrl] = process.argv.slice(2);
const browser = new Driver(program);
const tunnel = new Tunnel();

const WINDOW = { width: 780, height: 400 };
/** In dB. The formats that lose most must still be far closer than an uncropped model is. */
const SAME_PICTURE = 35;

const numbers = (text) => text.split(",").map(Number);
const dot = (a, b) => a.reduce((sum, part, i) => sum + part * b[i], 0);
const assertClose = (a, b, tolerance) => assert.ok(Math.abs(a - b) <= tolerance, `${a} and ${b}`);

async function assertSame(what, ...pictures) {
    const psnr = await browser.psnr(...pictures);
    console.log(`${what}: ${psnr.toFixed(1)} dB`);
    assert.ok(psnr >= SAME_PICTURE, what);
}

/** The mesh of so young a model is only the cores of its splats. Both pictures are on white. */
async function assertLiesOn(what, mesh, shown) {
    const [inner, outer] = [await browser.pixels(mesh), await browser.pixels(shown)];
    const isCovered = (pixels, at) => Math.min(...pixels.subarray(at, at + 3)) < 250;
    const covered = [...inner.keys()].filter((at) => at % 4 === 0 && isCovered(inner, at));
    const stray = covered.filter((at) => !isCovered(outer, at));
    console.log(`${what}: ${stray.length} of ${covered.length} pixels are astray`);
    assert.ok(covered.length > 200 && stray.length < covered.length / 50, what);
}

/** The page's last frame, without JPEG's losses. */
async function shownFrame(change = {}) {
    await browser.rest();
    const query = new URLSearchParams({ ...browser.lastFrame, client: 1, ...change });
    return Buffer.from(await (await fetch(`${tunnel.target}frame.png?${query}`)).arrayBuffer());
}

/** The page's camera as a path of one frame, after the shortest turn of `up` to -y, and a scale. */
function levelledCamera(up, scale) {
    const { pose, lens, width, height } = browser.lastFrame;
    const mirror = (v, normal) =>
        v.map((part, i) => part - (2 * normal[i] * dot(v, normal)) / dot(normal, normal));
    const level = (v) => mirror(mirror(v, [up[0], up[1] - 1, up[2]]), [0, 1, 0]);
    const columns = [1, -1, -1, scale].map((factor, i) =>
        level([0, 4, 8].map((row) => factor * numbers(pose)[row + i])),
    );
    const rows = [0, 1, 2].flatMap((row) => columns.map((column) => column[row]));
    const fov = (Math.atan(height / 2 / numbers(lens)[1]) * 360) / Math.PI;
    const frame = { camera_to_world: [...rows, 0, 0, 0, 1], fov };
    return { render_width: Number(width), render_height: Number(height), camera_path: [frame] };
}

function render(file, path) {
    writeFileSync("reopening.json", JSON.stringify(path));
    return run(`mote render ${file} --cameras reopening.json --background white --format png -o -`);
}

const commandOption = async (name) =>
    numbers((await browser.text("#export-command")).split(` --${name} `).at(-1).split(" ")[0]);

async function cropAndLevel() {
    await browser.click("#model-tab");
    await browser.choose("#background", "white");
    for (let i = 0; i < 4; i++) await browser.click("#roll-left");
    await browser.click("#crop-tab");
    await browser.click("#crop-on");
    await browser.type("#crop-turn", "30");
    await browser.type("#crop-depth", String((await browser.property("#crop-depth", "value")) / 2));
    await browser.rest();

    const up = await commandOption("up");
    const [x, y, z] = numbers(browser.lastFrame.crop)
        .slice(6)
        .map((degrees) => (degrees * Math.PI) / 180);
    const { sin, cos } = Math;
    const boxUp = [
        cos(z) * sin(y) * cos(x) + sin(z) * sin(x),
        sin(z) * sin(y) * cos(x) - cos(z) * sin(x),
        cos(y) * cos(x),
    ];
    assertClose(dot(boxUp, up), 1, 1e-5);
}

/** Returns the scale that it sets. */
async function measure() {
    await browser.click("#measure-tab");
    const stage = await browser.box("#stage");
    const [fx, fy, cx, cy] = numbers(browser.lastFrame.lens);
    const points = [];
    for (let i = 0; points.length < 2 && i < 20; i++) {
        const [dx, dy] = [(i % 2 ? 5 : -5) * i, 3 * i];
        const { pose, crop } = browser.lastFrame;
        const lens = [fx, fy, 0.5 - dx, 0.5 - dy];
        const query = new URLSearchParams({ pose, crop, lens, width: 1, height: 1, median: 1 });
        const { depth } = await fetchJson(`${url}depth?${query}`);
        if (depth) points.push([(dx / fx) * depth, (dy / fy) * depth, depth]);
        await browser.drag({ x: stage.x + cx + dx, y: stage.y + cy + dy });
    }
    const distance = Math.hypot(...points[0].map((part, i) => part - points[1][i]));
    await browser.says("#distance", /\d/);
    const [whole, across, upwards] = await Promise.all(
        ["", "-across", "-up"].map(async (part) => Number(await browser.text(`#distance${part}`))),
    );
    assertClose(whole, distance, 2e-3 * distance);
    assertClose(Math.hypot(across, upwards), distance, 2e-3 * distance);

    await browser.type("#true-length", "2,5");
    await browser.click("#scale-set");
    assert.equal(await browser.text("#distance"), "2.500 m");
    const [scale] = await commandOption("scale");
    assertClose(scale * distance, 2.5, 5e-3);
    return scale;
}

async function downloadEachFormat(scale) {
    const shown = await shownFrame();
    const camera = levelledCamera(await commandOption("up"), scale);
    const uncropped = await shownFrame({ crop: "-1e9,-1e9,-1e9,1e9,1e9,1e9" });
    assert.ok((await browser.psnr(shown, uncropped)) < SAME_PICTURE - 10);

    const { format_kinds: kinds } = await fetchJson(`${url}scene`);
    for (const [ending, kind] of Object.entries(kinds)) {
        const file = `scene-cropped.${ending}`;
        await browser.choose("#format", ending);
        const downloaded = await browser.download(file);
        rmSync(file);
        run(await browser.text("#export-command"));
        assert.ok(downloaded.equals(readFileSync(file)), `the command for ${ending}`);
        if (kind === "splats") await assertSame(ending, render(file, camera), shown);
        else if (kind === "surface" && ending !== "points.ply")
            await assertLiesOn(ending, render(file, camera), shown);
    }
    if (!kinds.html) return;
    const { width, height } = await browser.box("#stage");
    await browser.open(String(pathToFileURL("scene-cropped.html")), { width, height });
    await assertSame("html", await browser.stage(), shown);
}

/** Returns what the film's frame shows. */
async function addKeyframe() {
    await browser.click("#keyframe-add");
    await browser.rest();
    const [stage, frame] = [await browser.box("#stage"), await browser.box("#film-frame")];
    assertClose(frame.width / frame.height, 9 / 16, 0.01);
    assertClose(frame.height, stage.height, 0.5);
    const focal = (numbers(browser.lastFrame.lens)[1] * 64) / frame.height;
    return shownFrame({ width: 36, height: 64, lens: [focal, focal, 18, 32] });
}

/** The command is run in a folder. */
async function makeFilm(folder) {
    await browser.click("#path-tab");
    await browser.choose("#path-size", "1080x1920");
    await browser.choose("#path-rate", "24");
    await browser.type("#path-seconds", "0.125");
    const first = await addKeyframe();
    await browser.drag(await browser.middleOf("#picture"), 70, 10);
    const last = await addKeyframe();
    rmSync("camera_path.json", { force: true });
    await browser.download("camera_path.json", "#path-save");
    renameSync("camera_path.json", `${folder}/camera_path.json`);
    run(`${await browser.text("#path-command")} --size 36x64`, folder);
    await assertSame("the film's start", readFileSync(`${folder}/frames/00000.png`), first);
    await assertSame("the film's end", readFileSync(`${folder}/frames/00002.png`), last);
}

async function playPathInPage() {
    await browser.click("#model-tab");
    const last = await shownFrame();
    const { width, height } = await browser.box("#stage");
    await browser.click("#home");
    await browser.choose("#format", "html");
    rmSync("scene-cropped.html");
    await browser.download("scene-cropped.html");
    await browser.open(String(pathToFileURL("scene-cropped.html")), { width, height });
    await browser.click("#play");
    await assertSame("the end of the page's path", await browser.stage(), last);
}

async function keepChoicesOnReload() {
    const state = async () => {
        await browser.rest();
        const fields = await browser.evaluate(() =>
            [...document.querySelectorAll("#panel :is(input, select):not(#format)")].map(
                ({ id, value, checked }) => [id, value, checked],
            ),
        );
        const texts = ["#path-note", "#distance", "#scale-note"].map((id) => browser.text(id));
        return [fields, await Promise.all(texts), { ...browser.lastFrame, client: 0 }];
    };
    await browser.click("#model-tab");
    const before = await state();
    await browser.leave(() => browser.call("Page.reload"));
    assert.deepEqual(await state(), before);
}

/** The tunnel describes the model as an octree; server.sh has a real one. */
async function chooseFinestLevel(openViewer) {
    const scene = await fetchJson(`${url}scene`);
    scene.levels = 4;
    scene.formats.unshift("safetensors");
    scene.format_kinds.safetensors = "own";
    tunnel.standIns = {
        scene: (response) => response.end(JSON.stringify(scene)),
        model: (response) => response.end("splats"),
        "frame.jpg": (response) => response.writeHead(204).end(),
    };
    await openViewer();
    await browser.click("#model-tab");
    assert.equal(await browser.property("#format", "value"), "safetensors");
    await browser.drag(await browser.middleOf("#max-level"), -200, 0);
    assert.equal(await browser.property("#format", "value"), "ply");
    assert.ok(await browser.property("#format [value=obj]", "disabled"));
    for (const command of ["#export-command", "#path-command"])
        assert.match(await browser.text(command), / --max-level 0( |$)/);
    await browser.download("scene.ply");
    assert.ok(browser.requests.some((request) => request.endsWith("model?format=ply&max_level=0")));
    await browser.rest();
    assert.equal(browser.lastFrame.max_level, "0");
    tunnel.standIns = {};
}

async function showProgressAndCancel() {
    const status = await fetchJson(`${url}status`);
    let isCancelled = false;
    tunnel.standIns = {
        status: (response) =>
            response.end(JSON.stringify({ ...status, download: { share: 0.25 } })),
        model: (response) =>
            response.on("close", () => {
                isCancelled = true;
            }),
    };
    await browser.click("#model-tab");
    await browser.click("#download");
    await eventually(
        "progress",
        async () => (await browser.property("#download-bar", "value")) === 0.25,
    );
    await browser.click("#download-cancel");
    await eventually("the connection to close", () => isCancelled);
    await browser.middleOf("#download");
    tunnel.standIns = {};
}

/** The server is held until it can find both the request and the end of the connection. */
async function stopWhenAbandoned() {
    const { port, pathname, host } = new URL(url);
    process.kill(Number(serverProcess), "SIGSTOP");
    const socket = connect({ port, host: "127.0.0.1", allowHalfOpen: true });
    await once(socket.end(`GET ${pathname}model HTTP/1.1\r\nHost: ${host}\r\n\r\n`), "finish");
    process.kill(Number(serverProcess), "SIGCONT");
    assert.match(String(Buffer.concat(await socket.toArray())), /the download was cancelled/);
}

async function forgetChoicesForAnotherModel() {
    const { eye } = await fetchJson(`${otherUrl}scene`);
    await browser.leave(() => {
        tunnel.target = otherUrl;
    });
    await browser.rest();
    const { pose, crop } = browser.lastFrame;
    assert.deepEqual(
        [3, 7, 11].map((i) => numbers(pose)[i]),
        eye,
    );
    assert.equal(crop, undefined);
    assert.equal(await browser.text("#keyframes"), "");
}

async function editLevelledFile() {
    assert.ok((await fetchJson(`${otherUrl}scene`)).is_turned);
    await cropAndLevel();
    await browser.choose("#format", "ply");
    run(await browser.text("#export-command"), "../other");
    const copy = render("../other/scene-cropped.ply", levelledCamera(await commandOption("up"), 1));
    await assertSame("a file that was turned back", copy, await shownFrame());
    await makeFilm("../other");
}

try {
    const address = await tunnel.open(url);
    const openViewer = () => browser.open(address, WINDOW).then(() => browser.rest());
    await browser.start(process.cwd());
    await openViewer();
    await cropAndLevel();
    await downloadEachFormat(await measure());
    await openViewer();
    await makeFilm(".");
    await keepChoicesOnReload();
    if ((await fetchJson(`${url}scene`)).format_kinds.html) await playPathInPage();
    await chooseFinestLevel(openViewer);
    await openViewer();
    await showProgressAndCancel();
    await stopWhenAbandoned();
    await forgetChoicesForAnotherModel();
    await editLevelledFile();
    assert.deepEqual(browser.complaints, []);
} finally {
    for (const complaint of browser.complaints) console.error(complaint);
    await browser.close();
    tunnel.close();
}
