"""The live page's server. It listens on loopback, and answers only its own page."""

import asyncio
import json
import socket
import struct
import tempfile
import webbrowser
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import numpy as np
from aiohttp import WSMsgType, web

from tonguetrace.coaching.assessment import assess
from tonguetrace.coaching.drills import DRILLS
from tonguetrace.corpus.opening import open_take
from tonguetrace.errors import TonguetraceError
from tonguetrace.inversion.stream import Stream
from tonguetrace.io.sound import SoundArray
from tonguetrace.live.camera import Camera
from tonguetrace.pages import html
from tonguetrace.pages.feedback import feedback_data
from tonguetrace.pages.scene import scene
from tonguetrace.pages.viewer import MAX_MINUTES, viewer_html
from tonguetrace.tracks import Tracks
from tonguetrace.tract.head import pose_rows
from tonguetrace.tract.tongue import Tract

HOST = "127.0.0.1"
MAX_UPLOAD = 500 * 2**20
_PICTURE = 1  # and 0 is sound
_HEADER = struct.Struct("<ff")  # the kind of a binary message, and a picture's time
_PIECES_TO_JOIN = 250


@web.middleware
async def _own_page_only(
    request: web.Request, handler: Callable[[web.Request], Awaitable[web.StreamResponse]]
) -> web.StreamResponse:
    """Another site may not call us, whether directly or under a name that it points at loopback."""
    own_host = request.url.host in (HOST, "localhost")
    if not own_host or request.headers.get("Origin", f"http://{request.host}") != f"http://{request.host}":
        return web.json_response({"error": "only tonguetrace's own page may use this server"}, status=403)
    try:
        return await handler(request)
    except TonguetraceError as error:
        return web.json_response({"error": str(error)})
    except web.HTTPRequestEntityTooLarge:
        return web.json_response({"error": f"that is over the limit of {MAX_UPLOAD // 2**20} MB"})


async def _page(request: web.Request) -> web.Response:
    text = html.page(
        "tonguetrace live",
        (html.WEB / "live.html").read_text("utf-8"),
        scripts=("drawing.js", "feedback.js", "live.js"),
        data={"scene": scene(Tract()), "drills": DRILLS, "rest": pose_rows(_rest(), Tract())[0].tolist()},
        policy=f"; connect-src 'self' ws://{request.host}; frame-src blob:",
    )
    return web.Response(text=text, content_type="text/html", headers={"X-Frame-Options": "DENY"})


def _rest() -> Tracks:
    return Stream().push(np.zeros(8000)).frames(slice(-1, None))


def _number(request: web.Request, name: str) -> int:
    if not request.query.get(name, "").isdecimal():
        raise TonguetraceError(f"{name} must be a whole number")
    return int(request.query[name])


def _as_csv(tracks: Tracks) -> str:
    with tempfile.TemporaryDirectory() as folder:
        tracks.save(path := Path(folder, "tracks.csv"))
        return path.read_text("utf-8")


class _Session:
    """One connection: sound and pictures in, poses out. It keeps the last half hour, to save."""

    def __init__(self, connection: web.WebSocketResponse, sample_rate: int) -> None:
        self.connection, self.stream, self.tract = connection, Stream(sample_rate), Tract()
        self.camera = Camera()
        self.looking: asyncio.Task[None] | None = None
        self.kept: list[Tracks] = []
        self.recent: list[Tracks] = []

    async def hear(self, samples: np.ndarray) -> None:
        if not len(tracks := self.stream.push(samples)):
            return
        self.recent.append(tracks)
        if len(self.recent) == _PIECES_TO_JOIN:
            oldest = tracks.time[-1] - MAX_MINUTES * 60
            self.kept = [piece for piece in self.kept if piece.time[-1] > oldest] + [
                Tracks.concatenate(self.recent)
            ]
            self.recent = []
        pose = pose_rows(tracks.frames(slice(-1, None)), self.tract)[0].astype(float).round(2)
        await self.connection.send_json(
            {"time": float(tracks.time[-1]), "speech": float(tracks["speech"][-1]), "pose": pose.tolist()}
        )

    def see(self, jpeg: bytes, time: float) -> None:
        """Pictures that arrive while one is being measured are dropped, so that none waits."""
        if self.looking is None or self.looking.done():
            self.looking = asyncio.create_task(self._look(jpeg, time))

    async def _look(self, jpeg: bytes, time: float) -> None:
        with suppress(ConnectionError):
            try:
                face = await asyncio.to_thread(self.camera.measure, jpeg, time)
            except TonguetraceError as error:
                await self.connection.send_json({"cameraError": str(error)})
                return
            if face:
                self.stream.push([], face)
            await self.connection.send_json({"face": bool(face)})

    async def save(self) -> None:
        if not (pieces := self.kept + self.recent):
            raise TonguetraceError("nothing has been heard yet")
        await self.connection.send_json({"csv": await asyncio.to_thread(_as_csv, Tracks.concatenate(pieces))})


async def _stream(request: web.Request) -> web.WebSocketResponse:
    connection = web.WebSocketResponse(compress=False)
    session = _Session(connection, _number(request, "rate"))
    await connection.prepare(request)
    async for message in connection:
        try:
            if message.type == WSMsgType.TEXT:
                await session.save()
            elif message.type == WSMsgType.BINARY and len(message.data) > _HEADER.size:
                (kind, time), body = _HEADER.unpack_from(message.data), message.data[_HEADER.size :]
                if kind == _PICTURE:
                    session.see(body, time)
                else:
                    await session.hear(np.frombuffer(body, "<f4", len(body) // 4))
        except TonguetraceError as error:
            await connection.send_json({"error": str(error)})
        except ConnectionError:
            break
    return connection


async def _assess(request: web.Request) -> web.Response:
    body = await request.read()
    sound = SoundArray(
        np.frombuffer(body, "<f4", len(body) // 4), _number(request, "rate"), name="Your recording"
    )
    assessment = await asyncio.to_thread(assess, sound, text=request.query.get("text", ""))
    return web.json_response(feedback_data(assessment))


async def _dropped_file(request: web.Request) -> web.Response:
    name, body = Path(request.query.get("name", "recording")).name, await request.read()

    def open_it() -> dict[str, str]:
        with tempfile.TemporaryDirectory() as folder:
            suffix = Path(name).suffix
            (
                path := Path(folder, "upload" + suffix * (suffix[1:].isalnum() and len(suffix) < 10))
            ).write_bytes(body)
            try:
                take = open_take(path)
                return {"page": viewer_html(replace(take, name=name)), "csv": _as_csv(take.tracks)}
            except TonguetraceError as error:
                raise TonguetraceError(str(error).replace(str(path), name)) from error

    return web.Response(text=json.dumps(await asyncio.to_thread(open_it)), content_type="application/json")


def serve(port: int, *, open_browser: bool = True) -> None:
    """Run until interrupted. Port 0 takes any free one."""
    app = web.Application(middlewares=[_own_page_only], client_max_size=MAX_UPLOAD)
    app.add_routes(
        [
            web.get("/", _page),
            web.get("/stream", _stream),
            web.post("/assess", _assess),
            web.post("/file", _dropped_file),
        ]
    )
    try:
        listener = socket.create_server((HOST, port))
    except (OSError, OverflowError) as error:
        raise TonguetraceError(f"port {port} cannot be used; choose another with --port") from error
    _rest()  # loads the network, so that the first sound does not wait for it
    address = f"http://{HOST}:{listener.getsockname()[1]}/"
    print(f"Open {address} (Ctrl-C stops it)", flush=True)
    if open_browser:
        webbrowser.open(address)
    web.run_app(app, sock=listener, print=None, access_log=None, shutdown_timeout=0.5)
