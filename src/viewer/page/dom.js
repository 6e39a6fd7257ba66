// Small helpers for the document. Text from the server only ever goes into textContent.

const TOAST_MS = 4000;

/**
 * @template {Element} T
 * @param {ParentNode} root
 * @param {string} selector
 * @param {new () => T} type
 */
export function find(root, selector, type) {
    const found = root.querySelector(selector);
    if (!(found instanceof type)) throw new Error(`the page has no ${selector}`);
    return found;
}

/** @param {string} id */
export const element = (id) => find(document, `#${id}`, HTMLElement);
/** @param {string} id */
export const button = (id) => find(document, `#${id}`, HTMLButtonElement);
/** @param {string} id */
export const input = (id) => find(document, `#${id}`, HTMLInputElement);
/** @param {string} id */
export const select = (id) => find(document, `#${id}`, HTMLSelectElement);

/** @param {string} id */
export function fromTemplate(id) {
    const { content } = find(document, `#${id}`, HTMLTemplateElement);
    return find(document.importNode(content, true), "*", HTMLElement);
}

/**
 * @template {keyof HTMLElementTagNameMap} K
 * @param {K} tag
 * @param {Record<string, string | number | boolean>} properties
 * @returns {HTMLElementTagNameMap[K]}
 */
export const create = (tag, properties) => Object.assign(document.createElement(tag), properties);

/**
 * Leaves equal text alone, so that it stays selected and a screen reader does not repeat it.
 * @param {string} id
 * @param {string} text
 */
export function setText(id, text) {
    if (element(id).textContent !== text) element(id).textContent = text;
}

let toastTimer = 0;

/** @param {unknown} message A message or an error. */
export function toast(message) {
    const text = message instanceof Error ? message.message : String(message);
    setText("toast", text.charAt(0).toUpperCase() + text.slice(1));
    clearTimeout(toastTimer);
    toastTimer = setTimeout(() => setText("toast", ""), TOAST_MS * (1 + text.length / 80));
}

/**
 * @param {Blob} contents
 * @param {string} name
 */
export function saveFile(contents, name) {
    const href = URL.createObjectURL(contents);
    create("a", { href, download: name }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/** @type {(id: string, change: (isOn: boolean) => void) => void} */
export function onToggle(id, change) {
    const toggle = button(id);
    toggle.addEventListener("click", () => {
        const isOn = toggle.getAttribute("aria-pressed") !== "true";
        toggle.setAttribute("aria-pressed", String(isOn));
        change(isOn);
    });
}

/**
 * Follows a pointer that goes down on a handle. Offsets are from where it went down.
 * @param {HTMLElement} handle
 * @param {() => (dx: number, dy: number) => void} begin
 */
export function onDrag(handle, begin) {
    handle.addEventListener("pointerdown", (down) => {
        const move = begin();
        handle.setPointerCapture(down.pointerId);
        handle.onpointermove = (at) => move(at.clientX - down.clientX, at.clientY - down.clientY);
    });
    handle.addEventListener("lostpointercapture", () => (handle.onpointermove = null));
}

/** Tells its listeners that something has changed. */
export class Signal {
    /** @type {(() => void)[]} */
    #listeners = [];

    /** @param {() => void} listener */
    listen(listener) {
        this.#listeners.push(listener);
    }

    send() {
        for (const listener of this.#listeners) listener();
    }
}
