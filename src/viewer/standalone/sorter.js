// Sorts the splats by depth in a worker. Meanwhile the page draws them in their last order.
import { dot } from "../page/vector.js";

/** A turn of less than this cosine is only rounding. */
const SAME_DIRECTION = 1 - 1e-12;

/**
 * The worker's whole source, so it may use nothing from outside. It is a radix sort of the depths'
 * own bits: quantised keys would leave too few for the subject of a scene with a far sky.
 */
function sortOnRequest() {
    const DIGIT_BITS = 11;
    const DIGITS = 1 << DIGIT_BITS;

    /** @type {(keys: Int32Array, shift: number, from: Uint32Array, to: Uint32Array) => void} */
    function sortByDigit(keys, shift, from, to) {
        const starts = new Uint32Array(DIGITS + 1);
        for (let i = 0; i < keys.length; i++) starts[((keys[i] >>> shift) & (DIGITS - 1)) + 1]++;
        for (let digit = 1; digit < DIGITS; digit++) starts[digit] += starts[digit - 1];
        for (let i = 0; i < keys.length; i++)
            to[starts[(keys[from[i]] >>> shift) & (DIGITS - 1)]++] = from[i];
    }

    self.onmessage = ({ data: { means, count } }) => {
        const depths = new Float32Array(count);
        const keys = new Int32Array(depths.buffer);
        const spare = new Uint32Array(count);
        self.onmessage = ({ data: { pose, order } }) => {
            const [x, y, z] = pose.forward;
            const start = x * pose.position[0] + y * pose.position[1] + z * pose.position[2];
            for (let i = 0; i < count; i++) {
                depths[i] = x * means[3 * i] + y * means[3 * i + 1] + z * means[3 * i + 2] - start;
                // As unsigned integers, these fall while the floats rise.
                keys[i] ^= ~(keys[i] >> 31) >>> 1;
                // Of two at one depth, mote draws the earlier in front.
                spare[i] = count - 1 - i;
            }
            sortByDigit(keys, 0, spare, order);
            sortByDigit(keys, DIGIT_BITS, order, spare);
            sortByDigit(keys, 2 * DIGIT_BITS, spare, order);
            self.postMessage(order, { transfer: [order.buffer] });
        };
    };
}

export class Sorter {
    #worker;
    /**
     * Null while the worker has it.
     * @type {Uint32Array | null}
     */
    #order;
    #direction = [0, 0, 0];

    /**
     * @param {import("./sog.js").Splats} splats Their means go to the worker.
     * @param {(order: Uint32Array) => void} take It is given the splats from far to near.
     */
    constructor({ means, count }, take) {
        const source = new Blob([`(${sortOnRequest})()`], { type: "text/javascript" });
        this.#order = new Uint32Array(means.length / 3);
        this.#worker = new Worker(URL.createObjectURL(source));
        this.#worker.postMessage({ means, count }, [means.buffer]);
        this.#worker.onmessage = ({ data }) => {
            this.#order = data;
            take(data);
        };
    }

    /**
     * Returns whether the last order suits a pose. If not, it asks for one, unless it is waiting.
     * Only a turn can change the order.
     * @param {import("../page/camera.js").Pose} pose
     */
    follow(pose) {
        const order = this.#order;
        if (!order) return false;
        if (dot(pose.forward, this.#direction) >= SAME_DIRECTION * dot(pose.forward, pose.forward))
            return true;
        this.#order = null;
        this.#direction = pose.forward;
        this.#worker.postMessage({ pose, order }, [order.buffer]);
        return false;
    }

    close() {
        this.#worker.terminate();
    }
}
