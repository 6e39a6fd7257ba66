// Works the page in a browser, and leaves what it saves in the current folder.
// usage: node page.mjs BROWSER MODEL_NAME MODEL_URL TRAINING_URL
import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { eventually } from "./chromium.mjs";
import { Driver, fetchJson, run } from "./driver.mjs";

const [program, modelName, modelUrl, trainingUrl] = process.argv.slice(2);
const browser = new Driver(program);

const trainingStatus = () => fetchJson(`${trainingUrl}status`);
const isShown = async (selector) => (await browser.box(selector)).width > 0;

async function scroll(deltaY) {
    const wheel = { type: "mouseWheel", deltaX: 0, deltaY };
    await browser.call("Input.dispatchMouseEvent", {
        ...wheel,
        ...(await browser.middleOf("#picture")),
    });
}

async function moveAround() {
    const opening = await browser.picture();
    const middle = await browser.middleOf("#picture");
    await browser.changesPicture("a drag", () => browser.drag(middle, 60, 20));
    await browser.changesPicture("flying", () => browser.press("w", "KeyW"));
    await browser.click("#home");
    await eventually("the opening view", async () => (await browser.picture()) === opening);
    await browser.changesPicture("depth", () => browser.click("#modes label:nth-child(2)"));
    await browser.says("#legend-far", /\d/);
    await browser.changesPicture("colour", () => browser.press("1"));
}

async function visitPhoto() {
    const { photos } = await fetchJson(`${modelUrl}scene`);
    await browser.changesPicture("the wheel", () => scroll(800));
    await browser.changesPicture("the cameras", () => browser.click("#cameras"), "#overlay");
    await browser.click("#photos-tab");
    await browser.changesPicture("a photo", () => browser.click("#photo-grid button:nth-child(3)"));
    const handle = await browser.middleOf("#wipe-handle");
    assert.equal(await browser.text("#photo-name"), photos[2].name);
    await browser.picture();
    assert.equal(browser.lastFrame.pose, String(photos[2].pose));
    await browser.drag(handle, -40, 0);
    assert.equal(Math.round((await browser.middleOf("#wipe-handle")).x), Math.round(handle.x - 40));
}

async function orbitAfterClicks() {
    for (const control of ["#home", "#modes label", "#model-tab"]) {
        await browser.click(control);
        await browser.changesPicture(`an arrow after ${control}`, () =>
            browser.press("ArrowRight"),
        );
        assert.equal(browser.lastFrame.mode, "colour");
        assert.ok((await isShown("#model")) || control !== "#model-tab");
    }
}

async function dragBox() {
    const values = () =>
        browser.evaluate(() =>
            [...document.querySelectorAll("#crop-numbers input")].map(({ value }) => Number(value)),
        );
    const drag = async (handle, dx, dy) => {
        const before = await values();
        await browser.changesPicture(`dragging ${handle}`, async () =>
            browser.drag(await browser.middleOf(`#crop-handles ${handle}`), dx, dy),
        );
        return (await values()).map((value, i) => Math.sign(value - before[i]));
    };
    await browser.click("#home");
    await browser.click("#crop-tab");
    await browser.changesPicture("cropping", () => browser.click("#crop-on"));
    assert.deepEqual((await drag(".whole", 15, 10)).slice(0, 3), [0, 0, 0]);
    assert.deepEqual((await drag(".height + .height", 0, 20)).slice(0, 3), [0, 0, -1]);
    assert.deepEqual((await drag(".turn", 25, 0)).map(Math.abs), [0, 0, 0, 0, 0, 0, 1]);

    // The model's file is not the output, even if it is called what a cropped copy would be.
    await browser.choose("#format", "ply");
    const command = await browser.text("#export-command");
    assert.match(command, /^mote convert .* -o '.*cropped-cropped.ply' /);
    assert.equal(command.split(" ").at(-1), browser.lastFrame.crop);
    run(command);
    await browser.changesPicture("no cropping", () => browser.click("#crop-on"));
    await browser.download(`${modelName.replace(".ply", "")}-copy.ply`.replace(/[<>]/g, "_"));
}

async function typeNumbers() {
    await browser.click("#path-tab");
    for (let i = 0; i < 3; i++) await browser.click("#keyframe-add");
    const mistakes = {
        "": /Type a number/,
        abc: /not a number/,
        "1.5.2": /not a number/,
        0: /not above zero/,
        "−3": /not above zero/,
        "1e9": /more than 600/,
        "1,500": /two ways/,
    };
    for (const [text, reason] of Object.entries(mistakes)) {
        await browser.type("#path-seconds", text);
        await browser.click("#path-note");
        assert.match(await browser.text("#path-problems"), reason);
        assert.equal(await browser.property("#path-seconds", "value"), text);
        assert.ok(await browser.property("#path-save", "disabled"));
    }
    for (const text of ["1,5", " 1.5 ", "+15e-1", "１．５"]) {
        await browser.type("#path-seconds", text);
        assert.equal(await browser.text("#path-problems"), "");
        assert.equal(await browser.text("#path-note"), "3 keyframes, 3.0 seconds");
    }
    // The field loses the focus between the press and the release.
    await browser.click("#keyframes .remove");
    assert.equal(await browser.text("#path-note"), "2 keyframes, 1.5 seconds");
}

async function fitsTheScreen() {
    for (const tab of ["model", "photos", "crop", "measure", "path", "training"]) {
        await browser.click(`#${tab}-tab`);
        const outside = await browser.evaluate(() =>
            [...document.querySelectorAll("button, select, input, label")]
                .filter((control) => {
                    const { left, right } = control.getBoundingClientRect();
                    return left < 0 || right > 320;
                })
                .map(({ outerHTML }) => outerHTML),
        );
        assert.deepEqual(outside, []);
    }
    await browser.changesPicture("the menu of modes", () => browser.choose("#mode-menu", "alpha"));
    await browser.choose("#mode-menu", "colour");
}

async function useTouch() {
    const { x, y } = await browser.middleOf("#picture");
    const spread = (by) => [
        { x: x - by, y },
        { x: x + by, y },
    ];
    await browser.changesPicture("a finger", () => browser.touch([{ x, y }], [{ x: x + 50, y }]));
    await browser.changesPicture("a pinch", () => browser.touch(spread(30), spread(70)));
}

async function trainUntilPaused(pastStep) {
    await browser.says("#pause", /Continue/);
    await browser.click("#pause");
    await eventually("steps", async () => (await trainingStatus()).step > pastStep);
    await browser.says("#pause", /Pause/);
    await browser.click("#pause");
    await browser.says("#state", /Paused/);
    return (await trainingStatus()).step;
}

async function steerTraining() {
    let step;
    await browser.changesPicture("training", async () => (step = await trainUntilPaused(10)));
    await browser.click("#checkpoint");
    await browser.says("#saved", new RegExp(`step ${step.toLocaleString("en")}$`));
    for (const plot of [1, 2, 3]) await browser.says(`.plot:nth-child(${plot}) b`, /\d/);
    assert.equal((await trainingStatus()).step, step);
    await trainUntilPaused(step);
}

async function offerCommandAfterCheckpoint() {
    const { step, checkpoint } = await trainingStatus();
    assert.ok(checkpoint < step);
    await browser.click("#model-tab");
    assert.ok(!(await isShown("#export-command")));
    await browser.click("#downloads .checkpoint-prompt button");
    await eventually("the command", () => isShown("#export-command"));
    run(await browser.text("#export-command"));
    writeFileSync(
        "shown.ply",
        Buffer.from(await (await fetch(`${trainingUrl}model`)).arrayBuffer()),
    );
}

async function stopTraining() {
    const { port } = new URL(trainingUrl);
    await browser.click("#training-tab");
    await browser.click("#stop");
    await browser.click("#stop-confirm");
    await eventually("the end", () => isShown("#resume-command"));
    assert.equal(
        await browser.text("#resume-command"),
        `mote resume --view run --data 'the scene' --port ${port}`,
    );
    assert.equal(
        await browser.text("#view-command"),
        `mote view run --data 'the scene' --port ${port}`,
    );
    assert.ok(await browser.property("#download", "disabled"));
}

try {
    await browser.start(process.cwd());
    await browser.open(modelUrl, { width: 900, height: 400 });
    await browser.picture();
    assert.equal(await browser.text("#name"), modelName);
    await moveAround();
    await visitPhoto();
    await orbitAfterClicks();
    await dragBox();
    await typeNumbers();
    await browser.open(trainingUrl, { width: 320, height: 560, isPhone: true });
    await browser.says("#name", /^run$/);
    await useTouch();
    await fitsTheScreen();
    await steerTraining();
    await offerCommandAfterCheckpoint();
    assert.deepEqual(browser.complaints, []);
    // A browser that is too busy to hear the goodbye would log the closed connection.
    await stopTraining();
} finally {
    for (const complaint of browser.complaints) console.error(complaint);
    await browser.close();
}
