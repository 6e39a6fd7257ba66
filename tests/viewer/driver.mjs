// What the tests of both pages do with them.
import { execSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { Browser, eventually } from "./chromium.mjs";

export const fetchJson = async (url) => (await fetch(url)).json();

/** Runs a command as it would be pasted into a shell, and returns what it prints. */
export const run = (command, cwd = ".") => execSync(command, { cwd, stdio: "pipe" });

export class Driver extends Browser {
    /** The parameters of the last frame that the viewer asked for. */
    get lastFrame() {
        const address = this.requests.findLast((url) => url.includes("/frame.jpg?"));
        return Object.fromEntries(new URL(address).searchParams);
    }

    rest() {
        return eventually("a sharp frame", () =>
            this.evaluate(() => document.querySelector("#picture")?.ariaBusy === "false"),
        );
    }

    /** A sum over the pixels of one of the viewer's canvases, once the frames have come to rest. */
    async picture(selector = "#picture") {
        await this.rest();
        return this.evaluate((wanted) => {
            const canvas = document.querySelector(wanted);
            const copy = new OffscreenCanvas(canvas.width, canvas.height).getContext("2d");
            copy.drawImage(canvas, 0, 0);
            const { data } = copy.getImageData(0, 0, canvas.width, canvas.height);
            return new Int32Array(data.buffer).reduce((sum, pixel) => (sum * 31 + pixel) | 0);
        }, selector);
    }

    async changesPicture(what, action, selector) {
        const before = await this.picture(selector);
        await action();
        await eventually(
            `${what} to change the picture`,
            async () => (await this.picture(selector)) !== before,
        );
    }

    /** A PNG of the stage at rest, without what floats over it. */
    async stage() {
        const show = (visibility) => {
            for (const other of document.querySelectorAll("#stage > :not(#picture)"))
                other.style.visibility = visibility;
        };
        await this.rest();
        await this.evaluate(show, "hidden");
        const picture = await this.screenshot({ ...(await this.box("#stage")), scale: 1 });
        await this.evaluate(show, "");
        return picture;
    }

    /** Returns the contents of the file that a button saves. */
    async download(file, button = "#download") {
        await this.click(button);
        await eventually(file, () => existsSync(file));
        return readFileSync(file);
    }
}
