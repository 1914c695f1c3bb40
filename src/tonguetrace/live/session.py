"""One stretch of speaking: sound and pictures in through a WebSocket, and frames out."""

import asyncio
import struct
from contextlib import suppress

import numpy as np
from aiohttp import WSMsgType, web

from tonguetrace.errors import TonguetraceError
from tonguetrace.inversion.stream import FACE_HOLDS, Stream, check_samples
from tonguetrace.live.camera import Camera
from tonguetrace.live.vowels import tongue_body
from tonguetrace.tracks import Tracks
from tonguetrace.tract.pose import pose_rows
from tonguetrace.tract.tongue import Tract

KINDS = {"sound": 0, "picture": 1}  # of a binary message; a text message ends the stretch
_HEADER = struct.Struct("<ff")  # the kind, and a picture's time
_DECIMALS = 3  # as an estimate's CSV has


class Session:
    def __init__(self, connection: web.WebSocketResponse, stream: Stream, tract: Tract) -> None:
        self._connection, self._stream, self._tract = connection, stream, tract
        self._camera = Camera()
        self._waiting: list[np.ndarray] = []
        self._hearing: asyncio.Task[None] | None = None
        self._measuring: asyncio.Task[None] | None = None
        self._time = 0.0  # of the last frame that was sent

    async def run(self) -> None:
        """Until the page finishes or leaves. A bad message gets an error, and the stream goes on."""
        with suppress(ConnectionError):
            async for message in self._connection:
                if message.type == WSMsgType.TEXT:
                    await self._finish()
                    break
                if message.type == WSMsgType.BINARY and len(message.data) > _HEADER.size:
                    try:
                        self._receive(message.data)
                    except TonguetraceError as error:
                        await self._connection.send_json({"error": str(error)})
        if self._measuring:
            self._measuring.cancel()

    def _receive(self, data: bytes) -> None:
        (kind, time), body = _HEADER.unpack_from(data), data[_HEADER.size :]
        if kind != KINDS["picture"]:
            check_samples("sound", samples := np.frombuffer(body, "<f4", len(body) // 4))
            self._waiting.append(samples)
            if _is_idle(self._hearing):
                self._hearing = asyncio.create_task(self._hear())
        # Pictures that arrive while one is being measured are dropped, so that none waits.
        elif np.isfinite(time) and _is_idle(self._measuring):
            self._measuring = asyncio.create_task(self._measure(body, time))

    async def _hear(self) -> None:
        """All the sound that waits goes through at once, which is how a busy computer catches up."""
        with suppress(ConnectionError):
            while self._waiting:
                samples, self._waiting = np.concatenate(self._waiting), []
                await self._send(self._stream.push(samples))

    async def _finish(self) -> None:
        if self._hearing:
            await self._hearing
        await self._send(self._stream.finish())
        await self._connection.close()

    async def _send(self, tracks: Tracks) -> None:
        """Every frame as a row, for the page to save, and the last as a pose to draw."""
        if not len(tracks):
            return
        last, self._time = tracks.frames(slice(-1, None)), float(tracks.time[-1])
        is_vowel = min(last["speech"][0], last["voicing"][0]) > 0.5
        frames = {
            "time": self._time,
            "speech": float(last["speech"][0]),
            "pose": pose_rows(last, self._tract)[0].astype(float).round(2).tolist(),
            "vowel": tongue_body(last, self._tract)[0] if is_vowel else None,
            "rows": [
                [None if np.isnan(value) else value for value in row]
                for row in np.column_stack([tracks.time, tracks.array()]).round(_DECIMALS).tolist()
            ],
        }
        await self._connection.send_json({"frames": frames})

    async def _measure(self, jpeg: bytes, time: float) -> None:
        with suppress(ConnectionError):
            try:
                face = await asyncio.to_thread(self._camera.measure, jpeg, time)
                is_late = self._time - time >= FACE_HOLDS  # for every frame that is still to come
                if face and not is_late:
                    self._stream.push([], face)
                answer = {"face": "late" if is_late else "followed" if face else "unseen"}
            except TonguetraceError as error:
                answer = {"cameraError": str(error)}
            await self._connection.send_json(answer)


def _is_idle(task: asyncio.Task[None] | None) -> bool:
    return task is None or task.done()
