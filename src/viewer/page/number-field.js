// A field for a number. What cannot be taken stays as it was typed, with the reason beside it.
// A browser's own number field would silently drop the comma of "1,5".
import { element } from "./dom.js";

/** @typedef {{least: number, most: number}} Range */

/**
 * Returns a number, or what is wrong with the text.
 * @param {string} typed
 * @param {Range} range
 */
export function readNumber(typed, { least, most }) {
    const text = typed.normalize("NFKC").trim().replace(/^[−–]/, "-");
    if (!text) return "Type a number.";
    if (/^[+-]?[1-9]\d{0,2},\d{3}$/.test(text))
        return `“${text}” can be read in two ways; write a decimal point, or no separator.`;
    if (!/^[+-]?(\d+[.,]?\d*|[.,]\d+)(e[+-]?\d+)?$/i.test(text))
        return `“${text}” is not a number.`;
    const value = Number(text.replace(",", "."));
    if (value <= 0 && least > 0) return `${text} is not above zero.`;
    if (value < least) return `${text} is less than ${least}.`;
    return value > most ? `${text} is more than ${most}.` : value;
}

export class NumberField {
    #field;
    /** @type {number | null} */
    #value = null;
    #isTyping = false;
    #problem = document.createElement("span");

    /**
     * @param {HTMLInputElement} field It is described by the element that shows its problem.
     * @param {Range} range
     * @param {(value: number | null) => void} take Called for each edit; null for a bad one.
     */
    constructor(field, range, take) {
        this.#field = field;
        element(field.getAttribute("aria-describedby") ?? "").append(this.#problem);
        // Not on "change": that comes amid a click elsewhere, and a message would move its target.
        field.addEventListener("input", () => {
            const result = readNumber(field.value, range);
            const isNumber = typeof result === "number";
            const kept = this.#value === null ? "" : ` ${this.#value} is still in use.`;
            this.#complain(isNumber ? "" : result + kept);
            this.#isTyping = true;
            take(isNumber ? result : null);
            this.#isTyping = false;
        });
    }

    get isValid() {
        return this.#field.validity.valid;
    }

    /** @param {number | null} value The one in use. */
    show(value) {
        if (value === this.#value) return;
        this.#value = value;
        if (this.#isTyping) return;
        this.#field.value = String(value ?? "");
        this.#complain("");
    }

    /** @param {string} problem */
    #complain(problem) {
        this.#field.setCustomValidity(problem);
        this.#problem.textContent = problem;
    }
}
