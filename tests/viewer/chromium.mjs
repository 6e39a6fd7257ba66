// Drives a headless Chromium by the DevTools protocol, over a pipe.
import { spawn } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";

const PATIENCE_MS = 1000 * (process.env.MOTE_TEST_PATIENCE ?? 300);

/** Asks until the answer is truthy, and returns it. */
export async function eventually(what, ask) {
    for (const deadline = Date.now() + PATIENCE_MS; Date.now() < deadline; await sleep(50)) {
        const answer = await ask();
        if (answer) return answer;
    }
    throw new Error(`gave up waiting for ${what}`);
}

export class Browser {
    /** Errors and warnings of the console, and uncaught exceptions. */
    complaints = [];
    /** The address of all that the pages have asked for. */
    requests = [];
    #profile = mkdtempSync(join(tmpdir(), "mote-browser-"));
    #process;
    #exited;
    #session;
    #calls = new Map();
    #lastCall = 0;

    constructor(program) {
        const flags = [
            "--headless",
            "--use-angle=swiftshader",
            "--enable-unsafe-swiftshader",
            "--disable-quic",
            "--no-first-run",
            "--disable-background-networking",
            "--disable-component-update",
            "--disable-sync",
            "--remote-debugging-pipe",
            `--user-data-dir=${this.#profile}`,
            ...(process.getuid() === 0 ? ["--no-sandbox"] : []),
        ];
        const stdio = ["ignore", "ignore", "ignore", "pipe", "pipe"];
        this.#process = spawn(program, [...flags, "about:blank"], { stdio });
        this.#exited = new Promise((resolve) => this.#process.on("exit", resolve)).then(() => {
            for (const settle of this.#calls.values())
                settle({ error: { message: "the browser ended" } });
        });
        let unread = "";
        this.#process.stdio[4].setEncoding("utf8").on("data", (text) => {
            const messages = (unread + text).split("\0");
            unread = messages.pop();
            for (const message of messages) this.#receive(JSON.parse(message));
        });
    }

    #receive(message) {
        const { id, method, params } = message;
        this.#calls.get(id)?.(message);
        this.#calls.delete(id);
        const isComplaint =
            method === "Runtime.exceptionThrown" ||
            (method === "Runtime.consoleAPICalled" && /error|warning|assert/.test(params.type)) ||
            (method === "Log.entryAdded" && /error|warning/.test(params.entry.level));
        // On a busy machine, the driver remarks on how long the test's own screenshots take.
        const isRemark = params?.entry?.text.includes("GPU stall due to ReadPixels");
        if (method === "Network.requestWillBeSent") this.requests.push(params.request.url);
        if (isComplaint && !isRemark) this.complaints.push(JSON.stringify(params));
    }

    async call(method, params = {}) {
        const id = ++this.#lastCall;
        const message = JSON.stringify({ id, method, params, sessionId: this.#session });
        this.#process.stdio[3].write(`${message}\0`);
        const { result, error } = await new Promise((settle) => this.#calls.set(id, settle));
        if (error) throw new Error(`${method}: ${error.message}`);
        return result;
    }

    async start(downloadPath) {
        await this.call("Browser.setDownloadBehavior", { behavior: "allow", downloadPath });
        const { targetId } = await eventually("a tab", async () =>
            (await this.call("Target.getTargets")).targetInfos.find(({ type }) => type === "page"),
        );
        this.#session = (
            await this.call("Target.attachToTarget", { targetId, flatten: true })
        ).sessionId;
        await this.call("Runtime.enable");
        await this.call("Log.enable");
        await this.call("Network.enable", { maxTotalBufferSize: 0 });
    }

    async close() {
        this.#session = undefined;
        this.call("Browser.close").catch(() => {});
        await this.#exited;
        rmSync(this.#profile, { recursive: true, force: true, maxRetries: 10 });
    }

    async open(url, { width, height, isPhone = false, zoom = 1 }) {
        const metrics = { width, height, deviceScaleFactor: zoom, mobile: isPhone };
        await this.call("Emulation.setDeviceMetricsOverride", metrics);
        await this.call("Emulation.setTouchEmulationEnabled", { enabled: isPhone });
        // Without glides from view to view, there are far fewer frames to draw.
        const features = [{ name: "prefers-reduced-motion", value: "reduce" }];
        await this.call("Emulation.setEmulatedMedia", { features });
        await this.leave(() => this.call("Page.navigate", { url }));
    }

    /** Waits until an action has replaced the document. */
    async leave(action) {
        const birth = () => this.evaluate(() => performance.timeOrigin).catch(() => null);
        const before = await birth();
        await action();
        await eventually("another document", async () => ((await birth()) ?? before) !== before);
    }

    /** Runs a function in the page. Its arguments and result must be fit for JSON. */
    async evaluate(body, ...args) {
        const expression = `(${body})(...${JSON.stringify(args)})`;
        const options = { expression, returnByValue: true, awaitPromise: true };
        const { result, exceptionDetails } = await this.call("Runtime.evaluate", options);
        if (exceptionDetails) throw new Error(exceptionDetails.exception.description);
        return result.value;
    }

    /** The middle of an element, once a pointer there would hit it. */
    middleOf(selector) {
        return eventually(selector, () =>
            this.evaluate((wanted) => {
                const element = document.querySelector(wanted);
                element?.scrollIntoView({ block: "nearest" });
                const box = element?.getBoundingClientRect();
                const at = box && { x: box.x + box.width / 2, y: box.y + box.height / 2 };
                return at && element.contains(document.elementFromPoint(at.x, at.y)) && at;
            }, selector),
        );
    }

    text(selector) {
        return this.evaluate((wanted) => document.querySelector(wanted)?.textContent, selector);
    }

    says(selector, pattern) {
        return eventually(`${pattern} in ${selector}`, async () =>
            pattern.test(await this.text(selector)),
        );
    }

    /** Of an element, such as its value. */
    property(selector, name) {
        return this.evaluate((wanted, key) => document.querySelector(wanted)[key], selector, name);
    }

    /** Its place and size, which is zero if it is not shown. */
    box(selector) {
        return this.evaluate(
            (wanted) => document.querySelector(wanted).getBoundingClientRect().toJSON(),
            selector,
        );
    }

    /** Replaces a field's text, and leaves the focus there. */
    async type(selector, text) {
        await this.click(selector);
        await this.evaluate(() => document.activeElement.select());
        await this.call("Input.insertText", { text });
    }

    choose(selector, value) {
        return this.evaluate(
            (wanted, chosen) => {
                const menu = Object.assign(document.querySelector(wanted), { value: chosen });
                menu.dispatchEvent(new Event("change", { bubbles: true }));
            },
            selector,
            value,
        );
    }

    /** Without an offset, a click. */
    async drag({ x, y, timestamp }, dx = 0, dy = 0) {
        const mouse = { button: "left", buttons: 1, clickCount: 1, timestamp };
        const end = { ...mouse, x: x + dx, y: y + dy };
        await this.call("Input.dispatchMouseEvent", { type: "mousePressed", ...mouse, x, y });
        if (dx || dy) await this.call("Input.dispatchMouseEvent", { type: "mouseMoved", ...end });
        await this.call("Input.dispatchMouseEvent", { type: "mouseReleased", ...end });
    }

    async click(selector) {
        await this.drag(await this.middleOf(selector));
    }

    /** Each argument holds the places of all fingers at one moment. */
    async touch(first, ...later) {
        const send = (type, fingers) =>
            this.call("Input.dispatchTouchEvent", {
                type,
                touchPoints: fingers.map((finger, id) => ({ ...finger, id })),
            });
        await send("touchStart", first);
        for (const fingers of later) await send("touchMove", fingers);
        await send("touchEnd", []);
    }

    async press(key, code = key) {
        for (const type of ["keyDown", "keyUp"])
            await this.call("Input.dispatchKeyEvent", { type, key, code });
    }

    async screenshot(clip) {
        return Buffer.from((await this.call("Page.captureScreenshot", { clip })).data, "base64");
    }

    /** A PNG's red, green, blue and alpha. */
    async pixels(png) {
        const decode = async (text) => {
            const bytes = Uint8Array.from(atob(text), (letter) => letter.charCodeAt(0));
            const picture = await createImageBitmap(new Blob([bytes]));
            const { width, height } = picture;
            const context = new OffscreenCanvas(width, height).getContext("2d");
            context.drawImage(picture, 0, 0);
            const { data } = context.getImageData(0, 0, width, height);
            const reader = new FileReader();
            reader.readAsDataURL(new Blob([data]));
            await new Promise((resolve) => reader.addEventListener("load", resolve));
            return reader.result.split(",")[1];
        };
        return Buffer.from(await this.evaluate(decode, png.toString("base64")), "base64");
    }

    /** Of two opaque PNGs of one size, in dB. */
    async psnr(first, second) {
        const [a, b] = [await this.pixels(first), await this.pixels(second)];
        if (a.length !== b.length) throw new Error("the pictures differ in size");
        const squares = a.reduce((sum, value, i) => sum + (value - b[i]) ** 2, 0);
        return 10 * Math.log10((255 ** 2 * 0.75 * a.length) / squares);
    }
}
