// nerfstudio's camera path, in the dataset's coordinates, as "mote render --cameras" reads it.
import { cameraOfViewpoint, DEGREE, poseRows } from "./camera.js";
import { segmentCount, viewpointOnSpline } from "./spline.js";
import { mix, scale, subtract } from "./vector.js";

/**
 * @typedef {import("./camera.js").Viewpoint} Viewpoint
 *
 * @typedef {object} Film
 * @property {Viewpoint[]} keyframes At least two.
 * @property {boolean} isCycle
 * @property {number} segmentSeconds
 * @property {number} rate
 * @property {number} width
 * @property {number} height
 * @property {number[]} [crop] As --crop-box takes it.
 */

export const PATH_FILE = "camera_path.json";

/**
 * @param {import("./choices.js").Choices} choices
 * @returns {Film}
 */
export function filmOf({ now, crop }) {
    const { keyframes, isCycle, segmentSeconds, rate } = now;
    const [width, height] = now.filmSize.split("x").map(Number);
    return { keyframes, isCycle, segmentSeconds, rate, width, height, crop };
}

/** @param {Film} film */
export const filmSeconds = (film) =>
    segmentCount(film.keyframes.length, film.isCycle) * film.segmentSeconds;

/**
 * In the file, the axes are right, up and back.
 * @param {Viewpoint} viewpoint
 */
function matrixOf({ pose }) {
    const turned = { ...pose, down: scale(pose.down, -1), forward: scale(pose.forward, -1) };
    return [...poseRows(turned), 0, 0, 0, 1];
}

/** @param {number[]} crop */
function describeCrop(crop) {
    const [low, high, degrees] = [0, 3, 6].map((start) => crop.slice(start, start + 3));
    return {
        crop_center: mix(low, high, 0.5),
        crop_scale: subtract(high, low),
        crop_rot: scale(degrees, DEGREE),
    };
}

/** @param {Film} film */
export function describeFilm(film) {
    const { keyframes, isCycle, width, height } = film;
    const count = Math.max(Math.round(filmSeconds(film) * film.rate), 2);
    /** @param {Viewpoint} viewpoint */
    const intrinsics = (viewpoint) => ({
        // In the file it is the vertical one, whichever side is shorter.
        fov:
            (2 * Math.atan(height / 2 / cameraOfViewpoint(viewpoint, width, height).lens[1])) /
            DEGREE,
        aspect: width / height,
    });
    // A cycle leaves out its last frame, which is its first.
    const frames = Array.from({ length: count }, (_, i) =>
        viewpointOnSpline(keyframes, isCycle, i / (isCycle ? count : count - 1)),
    );
    return {
        camera_type: "perspective",
        render_width: width,
        render_height: height,
        fps: film.rate,
        seconds: count / film.rate,
        is_cycle: isCycle,
        smoothness_value: 0,
        default_fov: intrinsics(keyframes[0]).fov,
        default_transition_sec: film.segmentSeconds,
        crop: film.crop && describeCrop(film.crop),
        keyframes: keyframes.map((viewpoint) => ({
            matrix: matrixOf(viewpoint),
            ...intrinsics(viewpoint),
            override_transition_enabled: false,
            override_transition_sec: null,
        })),
        camera_path: frames.map((viewpoint) => ({
            camera_to_world: matrixOf(viewpoint),
            ...intrinsics(viewpoint),
        })),
    };
}
