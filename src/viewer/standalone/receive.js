// Takes the scene out of the page's <data> elements as they arrive. web_page.c writes them.

/**
 * @typedef {import("../page/vector.js").Vector} Vector
 *
 * @typedef {object} SavedPath
 * @property {number} seconds
 * @property {boolean} is_cycle
 * @property {[Vector, Vector, Vector, number][]} keyframes Position, forward, down, and radians.
 *
 * @typedef {object} Look How the splats are drawn.
 * @property {number} near_plane
 * @property {number} filter The variance of the antialiasing filter, or zero.
 * @property {number[]} background
 *
 * @typedef {import("../page/rig.js").Opening & Look & {path: SavedPath | null}} Description
 */

/** @param {string} text */
function decodeBase64(text) {
    const letters = atob(text);
    const bytes = new Uint8Array(letters.length);
    for (let i = 0; i < letters.length; i++) bytes[i] = letters.charCodeAt(i);
    return bytes;
}

/** Settles when the parser has added elements, or has finished. */
const moreOfPage = () =>
    new Promise((resolve) => {
        const wake = () => {
            observer.disconnect();
            document.removeEventListener("readystatechange", wake);
            resolve(null);
        };
        const observer = new MutationObserver(wake);
        observer.observe(document.body, { childList: true });
        document.addEventListener("readystatechange", wake);
    });

/**
 * @param {(share: number) => void} report
 * @returns {Promise<{scene: Description, files: Map<string, Blob>}>}
 */
export async function receiveScene(report) {
    /** @type {Map<string, Blob>} */
    const files = new Map();
    let scene;
    let expected = Infinity;
    let received = 0;
    for (;;) {
        for (const piece of document.querySelectorAll("data")) {
            const { file, bytes } = piece.dataset;
            if (file) {
                const contents = decodeBase64(piece.value);
                files.set(file, new Blob([files.get(file) ?? "", contents]));
                received += contents.length;
            } else {
                scene = JSON.parse(piece.value);
                expected = Number(bytes);
            }
            piece.remove();
        }
        report(received / expected);
        if (received === expected) return { scene, files };
        if (document.readyState !== "loading")
            throw new Error("This file is incomplete. Copy or download it again.");
        await moreOfPage();
    }
}
