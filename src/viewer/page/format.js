// Numbers and names for people.
import { clamp } from "./vector.js";

const compact = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 3 });

/** @param {number} value */
export const formatCount = (value) => Math.round(value).toLocaleString("en");
/** @param {number} value */
export const formatCompact = (value) => compact.format(value);
/** @param {number} value */
export const formatRoughly = (value) => (value >= 1000 ? formatCount(value) : value.toPrecision(3));

/** @param {number} bytes */
export function formatBytes(bytes) {
    const mebibytes = bytes / 2 ** 20;
    if (mebibytes >= 1000) return `${(mebibytes / 1024).toFixed(1)} GiB`;
    return `${mebibytes.toFixed(mebibytes < 10 ? 1 : 0)} MiB`;
}

/** @param {number} seconds */
export function formatDuration(seconds) {
    const whole = Math.round(seconds);
    const minutes = Math.floor(whole / 60);
    /** @param {number} part */
    const two = (part) => String(part % 60).padStart(2, "0");
    if (minutes < 60) return `${minutes}:${two(whole)}`;
    return `${Math.floor(minutes / 60)}:${two(minutes)}:${two(whole)}`;
}

/**
 * @param {number} length
 * @param {boolean} isInMetres
 * @param {number} whole A length that it is part of, whose unit and decimals it takes.
 */
export function formatLength(length, isInMetres, whole = length) {
    const [factor, unit] = !isInMetres ? [1, ""] : whole < 1 ? [1000, " mm"] : [1, " m"];
    const decimals = clamp(3 - Math.floor(Math.log10(whole * factor)), 0, 12);
    return (length * factor).toFixed(decimals) + unit;
}

/** @param {string} text */
export const capitalised = (text) => text.charAt(0).toUpperCase() + text.slice(1);

/** @param {string} path */
export const baseName = (path) => path.split("/").filter(Boolean).at(-1) ?? path;

/**
 * A model's name without its folder and ending, fit to start a file's name.
 * @param {string} path
 */
export const shortName = (path) =>
    baseName(path)
        .replace(/(\.compressed)?\.(ply|k?splat|spz|sog|glb|gltf|json|safetensors)$/i, "")
        .replace(/^\.+/, "") || "model";
