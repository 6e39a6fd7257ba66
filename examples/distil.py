#!/usr/bin/env python3
"""Drives libmote from Python: keeps a quarter of a model's splats, and teaches them the whole.

usage: distil.py RUN|MODEL OUTPUT [STEPS]

mote draws and differentiates; the loss and the optimiser are NumPy's.
"""

import ctypes as c
import sys
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]
FloatPointer = c.POINTER(c.c_float)

WIDTH, HEIGHT, VIEWS = 320, 240, 12
# Adam's, for each array of a mote_splats. That of the means is in sizes of a typical splat.
RATES = {"means": 0.02, "scales": 0.02, "rotations": 0.005, "opacities": 0.05, "sh": 0.005}
ARRAYS = [(name, FloatPointer) for name in RATES]


class Error(c.Structure):
    _fields_ = (("status", c.c_int), ("message", c.c_char * 2048))


class ModelParams(c.Structure):
    _fields_ = (("path", c.c_char_p), ("defaults", c.c_void_p * 5))


class Camera(c.Structure):
    _fields_ = (("size", c.c_uint32 * 2), ("lens", c.c_double * 4), ("pose", c.c_double * 12))


class Splats(c.Structure):
    _fields_ = (
        ("count", c.c_uint32),
        ("sh_degree", c.c_uint32),
        *ARRAYS,
        ("origin", c.c_double * 3),
        ("near_plane", c.c_float),
        ("filter_size", c.c_float),
        ("feature_count", c.c_uint32),
        ("features", FloatPointer),
    )


class Gradients(c.Structure):
    _fields_ = (*ARRAYS, *((name, FloatPointer) for name in ("features", "screen", "pose")))


mote = c.CDLL("libmote.so.0")
mote.mote_model_camera.restype = Camera


def call(name: str, *arguments: object, returns: type[Any] = c.c_bool) -> Any:
    """Calls a function whose last argument is a mote_error."""
    function, error = mote[f"mote_{name}"], Error()
    function.restype = returns
    result = function(*arguments, c.byref(error))
    if not result:
        sys.exit(f"distil: {error.message.decode(errors='replace')}")
    return result


def point_to(struct: c.Structure, arrays: Mapping[str, Floats]) -> None:
    for name, array in arrays.items():
        setattr(struct, name, array.ctypes.data_as(FloatPointer))


def draw(raster: c.c_void_p, splats: Splats, camera: Camera) -> Floats:
    pixels = np.empty((HEIGHT, WIDTH, 4), np.float32)
    call("raster_forward", raster, c.byref(splats), c.byref(camera), None, pixels.ctypes)
    return pixels


def strongest_quarter(splats: Splats) -> dict[str, Floats]:
    widths = (3, 3, 4, 1, 3 * (splats.sh_degree + 1) ** 2)
    arrays = {
        name: np.ctypeslib.as_array(getattr(splats, name), (splats.count, width))
        for name, width in zip(RATES, widths, strict=True)
    }
    weights = arrays["scales"].mean(axis=1) - np.logaddexp(0, -arrays["opacities"][:, 0])
    kept = np.argsort(weights)[3 * splats.count // 4 :]
    return {name: array[kept] for name, array in arrays.items()}


def distil(source: str, output: str, steps: int) -> None:
    params = ModelParams(source.encode())
    model = c.c_void_p(call("model_open", c.byref(params), returns=c.c_void_p))
    raster = c.c_void_p(call("raster_open", None, returns=c.c_void_p))
    splats = call("model_splats", model, returns=c.POINTER(Splats)).contents
    cameras = [
        mote.mote_model_camera(model, c.c_double(i / VIEWS), WIDTH, HEIGHT) for i in range(VIEWS)
    ]
    targets = [draw(raster, splats, camera) for camera in cameras]

    values = strongest_quarter(splats)
    slopes, firsts, seconds = ({k: np.zeros_like(v) for k, v in values.items()} for _ in range(3))
    rates = RATES | {"means": RATES["means"] * float(np.exp(np.median(values["scales"])))}
    gradients = Gradients()
    splats.count = len(values["means"])
    point_to(splats, values)
    point_to(gradients, slopes)

    def score() -> str:
        errors = [draw(raster, splats, camera) for camera in cameras] - np.array(targets)
        return f"{-10 * np.log10(np.mean(errors**2)):.2f} dB"

    print(f"{splats.count} splats: {score()}")
    for step in range(1, steps + 1):
        d_pixels = draw(raster, splats, cameras[step % VIEWS]) - targets[step % VIEWS]
        call("raster_backward", raster, d_pixels.ctypes, c.byref(gradients))
        for name, slope in slopes.items():
            firsts[name] += 0.1 * (slope - firsts[name])
            seconds[name] += 0.001 * (slope**2 - seconds[name])
            spread = np.sqrt(seconds[name] / (1 - 0.999**step)) + 1e-12
            values[name] -= rates[name] / (1 - 0.9**step) * firsts[name] / spread
    print(f"after {steps} steps: {score()}")

    call("model_set_splats", model, c.byref(splats))
    call("model_export", model, output.encode(), None)
    mote.mote_raster_close(c.byref(raster))
    mote.mote_model_close(c.byref(model))


if __name__ == "__main__":
    match sys.argv[1:]:
        case [source, output]:
            distil(source, output, 600)
        case [source, output, steps] if steps.isdecimal():
            distil(source, output, int(steps))
        case _:
            sys.exit(__doc__)
