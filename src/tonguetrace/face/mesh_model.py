"""Getting Google's face detector and Face Mesh V2, and running them on LiteRT."""

import importlib
import os
import sys
import threading
import time
import zipfile
from functools import cache
from pathlib import Path

import numpy as np

from tonguetrace.errors import TonguetraceError
from tonguetrace.io.guard import reading

ADDRESS = (
    "https://storage.googleapis.com/mediapipe-models/face_landmarker/face_landmarker/"
    "float16/1/face_landmarker.task"
)
SHA256 = "64184e229b263107bc2b804c6625db1341ff2bb731874b0bcc2fe6544e0bc9ff"
DETECTOR, MESH = "face_detector.tflite", "face_landmarks_detector.tflite"
_TIMEOUT, _RETRY_AFTER = 4, 300.0  # seconds
_failures: dict[str, float] = {}
_starting = threading.Lock()


class NoFaceModelError(TonguetraceError):
    """The model cannot be run: it could not be downloaded, or LiteRT has no build for this machine."""


def face_model() -> Path:
    """The file that `TONGUETRACE_FACE_MODEL` names, or else a download that is kept."""
    try:
        importlib.import_module("ai_edge_litert.interpreter")
    except ImportError as error:
        raise NoFaceModelError(
            "the landmark tracker needs LiteRT (ai-edge-litert), which is not installed"
        ) from error
    if named := os.environ.get("TONGUETRACE_FACE_MODEL"):
        return Path(named)
    import pooch

    address = os.environ.get("TONGUETRACE_FACE_MODEL_URL", ADDRESS)
    folder = os.environ.get("TONGUETRACE_CACHE") or pooch.os_cache("tonguetrace")
    problem = NoFaceModelError(
        f"the face model could not be downloaded from {address}, or was not the expected file "
        "(TONGUETRACE_FACE_MODEL names a copy)"
    )
    # A folder of videos should not wait for the same timeout at each.
    if time.monotonic() < _failures.get(address, 0):
        raise problem
    pooch.get_logger().setLevel("WARNING")
    try:
        downloader = pooch.HTTPDownloader(timeout=_TIMEOUT)
        return Path(pooch.retrieve(address, SHA256, "face_landmarker.task", folder, downloader=downloader))
    except (OSError, ValueError) as error:
        _failures[address] = time.monotonic() + _RETRY_AFTER
        raise problem from error


@cache
def _network_bytes(path: Path, name: str) -> bytes:
    with reading(path, "a face_landmarker.task file"), zipfile.ZipFile(path) as archive:
        return archive.read(name)


class Network:
    """One network of the model, with an interpreter for each thread that is using it."""

    def __init__(self, path: Path, name: str) -> None:
        self._bytes = _network_bytes(path, name)
        self._idle: list = []

    def __call__(self, image: np.ndarray, scale: float, offset: float) -> list[np.ndarray]:
        try:
            interpreter, pixels, outputs = self._idle.pop()
        except IndexError:
            interpreter, pixels, outputs = self._start()
        np.multiply(image, np.float32(scale), out=pixels()[0])
        if offset:
            pixels()[0] += offset
        interpreter.invoke()
        results = [interpreter.get_tensor(index) for index in outputs]
        self._idle.append((interpreter, pixels, outputs))
        return results

    def _start(self) -> tuple:
        from ai_edge_litert.interpreter import Interpreter

        # LiteRT announces its delegate on stderr from C++, and has no setting to stop it.
        with _starting, open(os.devnull, "w") as nowhere:
            sys.stderr.flush()
            stderr = os.dup(2)
            os.dup2(nowhere.fileno(), 2)
            try:
                interpreter = Interpreter(model_content=self._bytes, num_threads=1)
                interpreter.allocate_tensors()
            finally:
                os.dup2(stderr, 2)
                os.close(stderr)
        pixels = interpreter.tensor(interpreter.get_input_details()[0]["index"])
        return interpreter, pixels, [output["index"] for output in interpreter.get_output_details()]


@cache
def networks(path: Path) -> tuple[Network, Network]:
    return Network(path, DETECTOR), Network(path, MESH)
