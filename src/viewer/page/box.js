// A box that stands upright, whichever way is up.
import { DEGREE } from "./camera.js";
import { along, clamp, cross, dot, rotate, unit } from "./vector.js";

/**
 * @typedef {import("./vector.js").Vector} Vector
 *
 * @typedef {object} Box
 * @property {Vector} centre
 * @property {Vector} sides Width, depth and height.
 * @property {number} turn Degrees about the up direction.
 */

/**
 * The directions of its sides. With z up and no turn, they are x, y and z.
 * @param {number} turn
 * @param {Vector} up
 */
export function boxAxes(turn, up) {
    const start = Math.abs(up[0]) < 0.8 ? [1, 0, 0] : [0, 1, 0];
    const across = rotate(unit(along(start, up, -dot(start, up))), up, turn * DEGREE);
    return [across, cross(up, across), up];
}

/**
 * The least turn, in whole degrees, that lays a box's width along a direction.
 * @param {Vector} direction
 * @param {Vector} up
 */
export function turnAlong(direction, up) {
    const [across, deep] = boxAxes(0, up);
    return Math.round(Math.atan(dot(direction, deep) / dot(direction, across) || 0) / DEGREE);
}

/**
 * @param {Box} box
 * @param {Vector} up
 * @param {Vector} place From -1 to 1 along each side.
 */
export const boxPoint = ({ centre, sides, turn }, up, place) =>
    boxAxes(turn, up).reduce((sum, axis, i) => along(sum, axis, (place[i] * sides[i]) / 2), centre);

/**
 * To a number of digits of a typical length, which keeps commands short.
 * @type {(value: number, typical: number, digits: number) => number}
 */
export const roundLike = (value, typical, digits) =>
    Number(value.toFixed(clamp(digits - Math.round(Math.log10(typical)), 0, 20)));

/**
 * The numbers of --crop-box: two corners, then degrees about x, y and z.
 * @param {Box} box
 * @param {Vector} up
 */
export function boxOption({ centre, sides, turn }, up) {
    const [x, y, z] = boxAxes(turn, up);
    const aboutZ = Math.atan2(x[1], x[0]);
    const side = [-Math.sin(aboutZ), Math.cos(aboutZ), 0];
    const angles = [
        Math.atan2(-dot(z, side), dot(y, side)),
        Math.atan2(-x[2], Math.hypot(x[0], x[1])),
        aboutZ,
    ].map((angle) => roundLike(angle / DEGREE, 1, 3));
    const corners = [-0.5, 0.5].flatMap((share) => along(centre, sides, share));
    return [...corners.map((limit) => roundLike(limit, Math.min(...sides), 7)), ...angles];
}
