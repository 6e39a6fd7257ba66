// Opens exported pages from disk, and compares their pictures with those of "mote render".
// With runs or models named, it only measures them, at their own opening views.
// usage: node web-page.mjs BROWSER [MODEL]...
import assert from "node:assert/strict";
import { once } from "node:events";
import { readFileSync, statSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { pathToFileURL } from "node:url";
import { eventually } from "./chromium.mjs";
import { Driver, run } from "./driver.mjs";

const [program, ...models] = process.argv.slice(2);
const browser = new Driver(program);

const SIZE = models.length ? { width: 800, height: 500 } : { width: 240, height: 160 };
const TITLE = `</title><script>alert("it's")</script> &amp; é`;

const open = (file, size = SIZE) => browser.open(String(pathToFileURL(file)), size);
const describe = (file) => JSON.parse(readFileSync(file, "utf8").match(/id=scene .*'(.*)'/)[1]);

/** Splats of all shapes, some smaller than a pixel, whose colours depend much on the view. */
function writeSplats(file, count) {
    let state = 1;
    const random = (reach) => {
        state = (state * 48271) % 2147483647;
        return reach * (state / 2 ** 30 - 1);
    };
    const numbered = (name, length) => Array.from({ length }, (_, i) => `${name}_${i}`);
    const columns = [
        [["x", "y", "z"], () => random(1)],
        [numbered("f_dc", 3), () => random(1.5)],
        [numbered("f_rest", 45), () => random(0.3)],
        [["opacity"], () => random(4)],
        [numbered("scale", 3), () => random(2) - 4],
        [numbered("rot", 4), () => random(1)],
    ].flatMap(([names, make]) => names.map((name) => ({ name, make })));
    const lines = [
        `ply\nformat ascii 1.0\nelement vertex ${count}`,
        ...columns.map(({ name }) => `property float ${name}`),
        "end_header",
        ...Array.from({ length: count }, () => columns.map(({ make }) => make()).join(" ")),
    ];
    writeFileSync(file, `${lines.join("\n")}\n`);
}

/** What mote draws of scene.sog from a view. */
function render({ eye, focus, up, fov, background }) {
    const unit = (v) => v.map((part) => part / Math.hypot(...v));
    const cross = (a, b) => [1, 2, 0].map((i) => a[i] * b[(i + 1) % 3] - a[(i + 1) % 3] * b[i]);
    const back = unit(eye.map((part, i) => part - focus[i]));
    const right = unit(cross(up, back));
    const rows = [0, 1, 2].flatMap((i) => [right[i], cross(back, right)[i], back[i], eye[i]]);
    const frame = { camera_to_world: [...rows, 0, 0, 0, 1], fov };
    writeFileSync("view.json", JSON.stringify({ camera_path: [frame] }));
    const look = `--size ${SIZE.width}x${SIZE.height} --background ${background}`;
    return run(`mote render scene.sog --cameras view.json ${look} --format png -o -`);
}

async function matchesRender(model, pageOptions = "", least = 35) {
    run(`mote export ${model} -o scene.sog && mote export ${model} -o scene.html ${pageOptions}`);
    await open("scene.html");
    const psnr = await browser.psnr(await browser.stage(), render(describe("scene.html")));
    const [page, sog] = ["scene.html", "scene.sog"].map((file) => statSync(file).size);
    console.log(`${model}: ${psnr.toFixed(1)} dB; ${page} bytes, and its SOG ${sog}`);
    assert.ok(psnr >= least);
    assert.ok(page <= 1.4 * sog + 150_000);
}

async function sortsAgainAfterTurning() {
    const view = describe("scene.html");
    const { x, y } = await browser.middleOf("#picture");
    // Across the shorter side is half a turn, about an up of -y.
    await browser.drag({ x: x - SIZE.height / 2, y }, SIZE.height, 0);
    const eye = view.eye.map((part, i) => (i === 1 ? part : 2 * view.focus[i] - part));
    assert.ok((await browser.psnr(await browser.stage(), render({ ...view, eye }))) >= 45);
}

async function changes(what, action) {
    const before = await browser.stage();
    await action();
    await eventually(what, async () => !(await browser.stage()).equals(before));
}

async function isWorkedByTouchAndKeys() {
    await open("scene.html", { width: 320, height: 400, isPhone: true });
    const opening = await browser.stage();
    const { x, y } = await browser.middleOf("#picture");
    const spread = (by) => [-by, by].map((offset) => ({ x: x + offset, y }));
    assert.equal(await browser.text("#name"), TITLE);
    assert.ok((await browser.box("#toolbar")).right <= 320);
    await changes("a finger", () => browser.touch([{ x, y }], [{ x: x + 50, y }]));
    await changes("a pinch", () => browser.touch(spread(30), spread(40)));
    await changes("a double tap", async () => {
        const tap = { x: x + 20, y: y + 20, timestamp: Date.now() / 1000 };
        await browser.drag(tap);
        await browser.drag(tap);
    });
    await browser.click("#fly");
    await changes("flying", () => browser.press("w", "KeyW"));
    await browser.click("#home");
    assert.ok((await browser.stage()).equals(opening));

    await browser.evaluate(async () => {
        const canvas = document.querySelector("#picture");
        const loss = canvas.getContext("webgl2").getExtension("WEBGL_lose_context");
        loss.loseContext();
        await new Promise((resolve) => canvas.addEventListener("webglcontextlost", resolve));
        setTimeout(() => loss.restoreContext());
    });
    assert.ok((await browser.stage()).equals(opening), "after the graphics were taken back");
    browser.complaints = browser.complaints.filter((text) => !text.includes("CONTEXT_LOST"));
}

/** Opens the page in a browser that lacks something, since this method gives null. */
async function openWithout(type, method) {
    const source = `${type}.prototype.${method} = () => null`;
    const script = await browser.call("Page.addScriptToEvaluateOnNewDocument", { source });
    await open("scene.html");
    await browser.call("Page.removeScriptToEvaluateOnNewDocument", script);
}

async function copesWithLesserBrowsers() {
    await browser.call("Page.enable");
    await openWithout("WebGL2RenderingContext", "getExtension");
    const psnr = await browser.psnr(await browser.stage(), render(describe("scene.html")));
    console.log(`blended in eight bits: ${psnr.toFixed(1)} dB`);
    assert.ok(psnr >= 45);
    await openWithout("HTMLCanvasElement", "getContext");
    await browser.says("#message", /needs WebGL 2/);
}

/** A server sends most of the page, and then ends it early. */
async function showsProgressAndDamage() {
    const page = readFileSync("scene.html", "utf8");
    const server = createServer().listen(0, "127.0.0.1");
    await once(server, "listening");
    const request = once(server, "request");
    const opening = browser.open(`http://127.0.0.1:${server.address().port}/`, SIZE);
    const [, response] = await request;
    response.setHeader("Content-Type", "text/html");
    response.write(page.slice(0, page.indexOf("<data data-file=shN_centroids") + 100));
    try {
        await opening;
        await eventually("progress", () =>
            browser.evaluate(() => document.querySelector("#loading")?.value > 0.1),
        );
        assert.ok((await browser.property("#loading", "value")) < 0.9);
        response.end();
        await browser.says("#message", /incomplete/);
    } finally {
        server.close();
        server.closeAllConnections();
    }
}

try {
    await browser.start(process.cwd());
    for (const model of models) await matchesRender(model);
    if (!models.length) {
        writeSplats("splats.ply", 1500);
        writeFileSync("title", TITLE);
        await matchesRender("splats.ply --sh-degree 0 --filter-size 0.1", "--background white", 45);
        await matchesRender("splats.ply --sh-degree 2", "--viewpoint 0.3,0,-0.5,0,0.2,1,90", 45);
        await matchesRender("splats.ply", '--title "$(cat title)"', 45);
        await sortsAgainAfterTurning();
        await isWorkedByTouchAndKeys();
        await copesWithLesserBrowsers();
    }
    const others = browser.requests.filter((url) => !/^(blob:|data:|file:.*scene.html$)/.test(url));
    assert.deepEqual(others, []);
    if (!models.length) await showsProgressAndDamage();
    assert.deepEqual(browser.complaints, []);
} finally {
    for (const complaint of browser.complaints) console.error(complaint);
    await browser.close();
}
