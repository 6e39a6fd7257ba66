// The user's camera, and the ways in which it moves.
import { DEGREE, poseFromRows, poseTowards, cameraOfViewpoint } from "./camera.js";
import { Signal } from "./dom.js";
import { viewpointBetween } from "./spline.js";
import { add, along, clamp, dot, length, mix, rotate, scale, subtract } from "./vector.js";

/**
 * @typedef {import("./api.js").Photo} Photo
 * @typedef {import("./camera.js").Viewpoint} Viewpoint
 * @typedef {import("./vector.js").Vector} Vector
 * @typedef {{eye: Vector, focus: Vector, up: Vector, fov: number}} Opening With fov in degrees.
 * @typedef {{width: number, height: number}} Size
 */

const GLIDE_MS = 400;
const STEEPEST = 89 * DEGREE;
/** How far in and out the zoom goes, as a factor of the opening distance. */
const ZOOM_RANGE = 1e4;

const reducedMotion = matchMedia("(prefers-reduced-motion: reduce)");

export class Rig {
    changed = new Signal();
    /** Sent when an animation has ended, or another move has cut it short. */
    animationEnded = new Signal();
    flies = false;
    /**
     * If set, the field of view is that of a picture of this shape, fitted into the stage.
     * @type {Size | null}
     */
    film = null;
    /**
     * The photo whose camera this is, until it moves.
     * @type {Photo | null}
     */
    photo = null;
    #stage;
    #scene;
    #animation = 0;

    /**
     * @param {HTMLElement} stage
     * @param {Opening} scene
     */
    constructor(stage, scene) {
        this.#stage = stage;
        this.#scene = scene;
        this.up = scene.up;
        /** A length that suits the scene. */
        this.reach = length(subtract(scene.focus, scene.eye)) || 1;
        this.viewpoint = this.#openingViewpoint();
        new ResizeObserver(() => this.changed.send()).observe(stage);
    }

    /** @returns {Viewpoint} */
    #openingViewpoint() {
        const { eye, focus, fov } = this.#scene;
        const pose = poseTowards(eye, subtract(focus, eye), this.up);
        return { pose, fov: fov * DEGREE, distance: this.reach };
    }

    get #size() {
        return [Math.max(this.#stage.clientWidth, 1), Math.max(this.#stage.clientHeight, 1)];
    }

    get pivot() {
        return along(
            this.viewpoint.pose.position,
            this.viewpoint.pose.forward,
            this.viewpoint.distance,
        );
    }

    get isAnimated() {
        return this.#animation !== 0;
    }

    /** In the stage's own pixels. */
    get cam() {
        const [width, height] = this.#size;
        const shape = this.photo ?? this.film ?? { width, height };
        const own = this.photo ?? cameraOfViewpoint(this.viewpoint, shape.width, shape.height);
        const { left, top, zoom } = this.placeOf(shape);
        const lens = add(scale(own.lens, zoom), [0, 0, left, top]);
        return { pose: this.viewpoint.pose, lens, width, height };
    }

    /**
     * Where a picture lies when it is fitted into the stage.
     * @param {Size} photo
     */
    placeOf(photo) {
        const [width, height] = this.#size;
        const zoom = Math.min(width / photo.width, height / photo.height);
        const left = (width - photo.width * zoom) / 2;
        return { left, top: (height - photo.height * zoom) / 2, zoom };
    }

    /**
     * @param {Partial<Viewpoint>} change
     * @param {Photo | null} photo
     */
    set(change, photo = null) {
        this.#endAnimation();
        this.viewpoint = { ...this.viewpoint, ...change };
        this.photo = photo;
        this.changed.send();
    }

    /**
     * Any other move ends it.
     * @param {number} milliseconds
     * @param {(share: number) => Viewpoint} viewpointAt
     * @param {Photo | null} photo To rest at.
     */
    animate(milliseconds, viewpointAt, photo = null) {
        const start = performance.now();
        const advance = () => {
            const elapsed = performance.now() - start;
            if (elapsed >= milliseconds) return this.set(viewpointAt(1), photo);
            this.viewpoint = viewpointAt(elapsed / milliseconds);
            this.photo = null;
            this.#animation = requestAnimationFrame(advance);
            this.changed.send();
        };
        this.#endAnimation();
        advance();
    }

    #endAnimation() {
        if (!this.isAnimated) return;
        cancelAnimationFrame(this.#animation);
        this.#animation = 0;
        this.animationEnded.send();
    }

    /**
     * @param {Viewpoint} target
     * @param {Photo | null} photo
     */
    glideTo(target, photo = null) {
        const from = this.viewpoint;
        /** @param {number} t */
        const viewpointAt = (t) =>
            t < 1 ? viewpointBetween(from, target, t * t * (3 - 2 * t)) : target;
        this.animate(reducedMotion.matches ? 0 : GLIDE_MS, viewpointAt, photo);
    }

    goHome() {
        this.glideTo(this.#openingViewpoint());
    }

    /** @param {Photo} photo */
    visit(photo) {
        const pose = poseFromRows(photo.pose);
        const focal = photo.lens[1] * this.placeOf(photo).zoom;
        const fov = 2 * Math.atan(Math.min(...this.#size) / (2 * focal));
        this.glideTo({ pose, fov, distance: this.distanceAhead(pose) }, photo);
    }

    /**
     * To a pivot that suits a pose which comes without one.
     * @param {import("./camera.js").Pose} pose
     */
    distanceAhead({ position, forward }) {
        return Math.max(dot(subtract(this.#scene.focus, position), forward), this.reach / 4);
    }

    /** @param {Vector} point */
    centreOn(point) {
        const { position } = this.viewpoint.pose;
        const ahead = subtract(point, position);
        const pose = poseTowards(position, ahead, this.up);
        this.glideTo({
            pose,
            fov: this.viewpoint.fov,
            distance: length(ahead) || this.viewpoint.distance,
        });
    }

    /**
     * Orbits, or looks around when flying.
     * @param {number} yaw Radians to the right.
     * @param {number} pitch Radians down.
     */
    turn(yaw, pitch) {
        const { pose, distance } = this.viewpoint;
        const level = poseTowards(pose.position, pose.forward, this.up);
        const slope = -Math.asin(clamp(dot(pose.forward, this.up), -1, 1));
        const tilt = slope - clamp(slope + pitch, -STEEPEST, STEEPEST);
        /** @param {Vector} axis */
        const turned = (axis) => rotate(rotate(axis, level.right, tilt), this.up, -yaw);
        const forward = turned(pose.forward);
        const position = this.flies ? pose.position : along(this.pivot, forward, -distance);
        // A photo's roll fades out as the camera turns.
        const down = mix(pose.down, level.down, Math.min(8 * Math.hypot(yaw, pitch), 1));
        this.set({ pose: poseTowards(position, forward, scale(turned(down), -1)) });
    }

    /**
     * Changes which way is up, for a model that was saved askew.
     * @param {number} angle Radians by which the scene turns clockwise.
     */
    roll(angle) {
        const { position, forward } = this.viewpoint.pose;
        this.up = rotate(this.up, forward, -angle);
        this.set({ pose: poseTowards(position, forward, this.up) });
    }

    /**
     * Moves the camera and its pivot.
     * @param {Vector} way Right, down and forward, in distances to the pivot.
     */
    travel([x, y, z]) {
        const { pose, distance } = this.viewpoint;
        const direction = along(along(scale(pose.right, x), pose.down, y), pose.forward, z);
        this.set({ pose: { ...pose, position: along(pose.position, direction, distance) } });
    }

    /**
     * Carries the pivot across the stage by so many pixels.
     * @param {number} dx
     * @param {number} dy
     */
    pan(dx, dy) {
        const [fx, fy] = this.cam.lens;
        this.travel([-dx / fx, -dy / fy, 0]);
    }

    /** @param {number} amount The logarithm of how much larger things become. */
    zoom(amount) {
        if (this.flies) return this.travel([0, 0, amount]);
        const { pose } = this.viewpoint;
        const wanted = this.viewpoint.distance * Math.exp(-amount);
        const distance = clamp(wanted, this.reach / ZOOM_RANGE, this.reach * ZOOM_RANGE);
        const position = along(this.pivot, pose.forward, -distance);
        this.set({ pose: { ...pose, position }, distance });
    }
}
