// The list of photos, and stepping through them.
import { address } from "./api.js";
import { button, create, element, setText } from "./dom.js";
import { formatCount } from "./format.js";

/** @typedef {import("./api.js").Photo} Photo */

const THUMBNAIL_WIDTH = 200;
/** A browser opens six connections, and the frames and the status need three. */
const MAX_LOADERS = 3;
const BUSY_RETRY_MS = 200;
const ARROW_STEPS = new Map([
    ["ArrowLeft", -1],
    ["ArrowUp", -1],
    ["ArrowRight", 1],
    ["ArrowDown", 1],
]);

export class Photos {
    /** @type {Photo[]} */
    #photos = [];
    /** @type {HTMLButtonElement[]} */
    #tiles = [];
    #chosen = -1;
    /** @type {Set<Element>} */
    #visibleTiles = new Set();
    #loaders = 0;
    #rig;
    #frames;
    #observer = new IntersectionObserver((entries) => {
        for (const { target, isIntersecting } of entries)
            this.#visibleTiles[isIntersecting ? "add" : "delete"](target);
        for (let i = this.#loaders; i < MAX_LOADERS; i++) this.#loadThumbnails();
    });

    /**
     * @param {import("./rig.js").Rig} rig
     * @param {import("./frames.js").Frames} frames
     */
    constructor(rig, frames) {
        this.#rig = rig;
        this.#frames = frames;
        button("photo-previous").addEventListener("click", () => this.step(-1));
        button("photo-next").addEventListener("click", () => this.step(1));
        button("photo-close").addEventListener("click", () => rig.set({}));
        element("photo-grid").addEventListener("keydown", (event) => {
            const by = ARROW_STEPS.get(event.key);
            if (!by) return;
            event.preventDefault();
            this.step(by);
            this.#tiles[this.#chosen].focus();
        });
        rig.changed.listen(() => {
            if (rig.isAnimated) return;
            element("photo-bar").hidden = !rig.photo;
            this.#tiles[this.#chosen]?.setAttribute("aria-current", String(Boolean(rig.photo)));
        });
    }

    /** @param {Photo[]} photos */
    setPhotos(photos) {
        const heldOut = photos.filter((photo) => photo.held_out).length;
        this.#photos = photos;
        this.#chosen = -1;
        this.#observer.disconnect();
        this.#visibleTiles.clear();
        this.#tiles = photos.map((photo, index) => this.#makeTile(photo, index));
        element("photo-grid").replaceChildren(...this.#tiles);
        const counts = `${formatCount(photos.length)} photos, ${formatCount(heldOut)} held out`;
        setText("photo-count", `${counts}. Choose one to compare it with the model.`);
    }

    /** @param {Photo} photo */
    addressOf(photo, reduce = 1) {
        return address("photo.jpg", { index: this.#photos.indexOf(photo), reduce });
    }

    /** @param {Photo} photo */
    choose(photo) {
        // The grid is one stop for the Tab key; the arrows move within it.
        const before = this.#tiles[Math.max(this.#chosen, 0)];
        before.removeAttribute("aria-current");
        before.tabIndex = -1;
        this.#chosen = this.#photos.indexOf(photo);
        this.#tiles[this.#chosen].tabIndex = 0;
        this.#tiles[this.#chosen].scrollIntoView({ block: "nearest" });
        setText("photo-name", photo.held_out ? `${photo.name} · held out` : photo.name);
        this.#rig.visit(photo);
    }

    /** @param {number} by */
    step(by) {
        const photo = this.#photos.at((Math.max(this.#chosen, -by) + by) % this.#photos.length);
        if (photo) this.choose(photo);
    }

    /**
     * @param {Photo} photo
     * @param {number} index
     */
    #makeTile(photo, index) {
        const tile = create("button", { title: photo.name, tabIndex: index ? -1 : 0 });
        const caption = create("span", {});
        caption.append(create("bdi", { dir: "ltr", textContent: photo.name }));
        tile.append(create("img", { alt: "" }), caption);
        if (photo.held_out) tile.append(create("em", { textContent: "held out" }));
        tile.addEventListener("click", () => this.choose(photo));
        this.#observer.observe(tile);
        return tile;
    }

    /** Only between frames, which wait in the same queue. */
    async #loadThumbnails() {
        this.#loaders++;
        for (const tile of this.#visibleTiles) {
            this.#observer.unobserve(tile);
            this.#visibleTiles.delete(tile);
            while (this.#frames.isBusy) await new Promise((go) => setTimeout(go, BUSY_RETRY_MS));
            const photo =
                this.#photos[this.#tiles.indexOf(/** @type {HTMLButtonElement} */ (tile))];
            const picture = tile.querySelector("img");
            if (!photo || !picture) continue;
            picture.src = this.addressOf(photo, Math.floor(photo.width / THUMBNAIL_WIDTH) || 1);
            await picture.decode().catch(() => picture.removeAttribute("src"));
        }
        this.#loaders--;
    }
}
