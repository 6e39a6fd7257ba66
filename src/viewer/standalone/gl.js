// WebGL 2, a little shorter.

/** @typedef {Record<string, WebGLTexture | number | number[]>} Uniforms */

const SHADER_START = `#version 300 es
precision highp float;
precision highp int;
precision highp sampler2D;
precision highp usampler2D;
`;

/**
 * A texture that is read texel by texel. It is left bound.
 * @param {WebGL2RenderingContext} gl
 * @param {number} format
 * @param {{width: number, height: number}} size
 */
export function createTexture(gl, format, { width, height }) {
    const texture = /** @type {WebGLTexture} */ (gl.createTexture());
    gl.bindTexture(gl.TEXTURE_2D, texture);
    gl.texStorage2D(gl.TEXTURE_2D, 1, format, width, height);
    gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_MIN_FILTER, gl.NEAREST);
    gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_MAG_FILTER, gl.NEAREST);
    return texture;
}

/**
 * It is left bound.
 * @param {WebGL2RenderingContext} gl
 * @param {WebGLTexture[]} textures
 */
export function createFramebuffer(gl, ...textures) {
    const framebuffer = gl.createFramebuffer();
    const places = textures.map((_, i) => gl.COLOR_ATTACHMENT0 + i);
    gl.bindFramebuffer(gl.FRAMEBUFFER, framebuffer);
    for (const [i, texture] of textures.entries())
        gl.framebufferTexture2D(gl.FRAMEBUFFER, places[i], gl.TEXTURE_2D, texture, 0);
    gl.drawBuffers(places);
    return framebuffer;
}

export class Program {
    #gl;
    #program;
    #uniforms;

    /**
     * @param {WebGL2RenderingContext} gl
     * @param {string} vertex The id of the element that holds the shader.
     * @param {string} fragment
     */
    constructor(gl, vertex, fragment) {
        const program = /** @type {WebGLProgram} */ (gl.createProgram());
        const shaders = [vertex, fragment].map((id) => {
            const type = id === vertex ? gl.VERTEX_SHADER : gl.FRAGMENT_SHADER;
            const shader = /** @type {WebGLShader} */ (gl.createShader(type));
            gl.shaderSource(shader, SHADER_START + document.getElementById(id)?.textContent);
            gl.compileShader(shader);
            gl.attachShader(program, shader);
            return shader;
        });
        gl.linkProgram(program);
        if (!gl.getProgramParameter(program, gl.LINK_STATUS)) {
            const logs = shaders.map((shader) => gl.getShaderInfoLog(shader)).join("");
            throw new Error(
                `The graphics driver refuses ${fragment}: ${logs || gl.getProgramInfoLog(program)}`,
            );
        }
        const length = gl.getProgramParameter(program, gl.ACTIVE_UNIFORMS);
        this.#uniforms = Array.from({ length }, (_, i) => {
            const { name, type } = /** @type {WebGLActiveInfo} */ (gl.getActiveUniform(program, i));
            return { name, type, location: gl.getUniformLocation(program, name) };
        });
        this.#gl = gl;
        this.#program = program;
    }

    /** @param {Uniforms} values One for each of its uniforms, and perhaps others. */
    use(values) {
        const gl = this.#gl;
        let units = 0;
        gl.useProgram(this.#program);
        for (const { name, type, location } of this.#uniforms) {
            const value = values[name];
            if (value instanceof WebGLTexture) {
                gl.activeTexture(gl.TEXTURE0 + units);
                gl.bindTexture(gl.TEXTURE_2D, value);
                gl.uniform1i(location, units++);
                continue;
            }
            const numbers = [value].flat();
            if (type === gl.INT) gl.uniform1iv(location, numbers);
            else if (type === gl.FLOAT) gl.uniform1fv(location, numbers);
            else if (type === gl.FLOAT_VEC2) gl.uniform2fv(location, numbers);
            else if (type === gl.FLOAT_VEC3) gl.uniform3fv(location, numbers);
            else if (type === gl.FLOAT_VEC4) gl.uniform4fv(location, numbers);
            else gl.uniformMatrix3fv(location, true, numbers);
        }
    }
}
