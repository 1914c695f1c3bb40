"""The live page's server. It listens on loopback, and answers only its own page."""

import asyncio
import json
import re
import socket
import tempfile
import webbrowser
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from aiohttp import web

from tonguetrace.coaching import drills
from tonguetrace.coaching.assessment import MAX_SECONDS, assess, coaching_model
from tonguetrace.coaching.lessons import Exercise, open_lesson
from tonguetrace.coaching.target import Target, language_code, read_target
from tonguetrace.corpus.sources import open_take
from tonguetrace.errors import TonguetraceError
from tonguetrace.inversion.listening import FRAME_RATE
from tonguetrace.inversion.stream import Stream, check_samples
from tonguetrace.io.paths import PathLike
from tonguetrace.io.sound import SAMPLE_RATE, SoundArray, check_sample_rate, read_sound
from tonguetrace.io.workers import run_each
from tonguetrace.live.session import KINDS, Session
from tonguetrace.live.vowels import vowel_places
from tonguetrace.model.file import Model, load_model
from tonguetrace.pages import html
from tonguetrace.pages.feedback import feedback_data, feedback_markup, feedback_scene, sound_address
from tonguetrace.pages.viewer import viewer_html
from tonguetrace.tract.pose import pose_rows
from tonguetrace.tract.scene import scene_of

HOST = "127.0.0.1"
MAX_UPLOAD = 500 * 2**20
_OWN_HOST = re.compile(r"(127\.0\.0\.1|localhost)(:\d{1,5})?")
_LANGUAGE_NAMES = {
    "en-us": "American English",
    "en-gb": "British English",
    "de": "German",
    "es": "Spanish",
    "fr": "French",
}

Handler = Callable[[web.Request], Awaitable[web.StreamResponse]]


def serve(
    port: int = 8765,
    *,
    open_browser: bool = True,
    model: PathLike | Model | None = None,
    speaker: str | None = None,
    lesson: PathLike | None = None,
    language: str | None = None,
    dictionary: PathLike | None = None,
) -> None:
    """Serve the live page on this machine, until interrupted. Port 0 takes any free one.

    `model` is one from `train`, and `speaker` one of its speakers. `lesson` is a folder of a teacher's
    recordings with their texts. Those, and typed text, are read by `language` and `dictionary`.

    >>> serve(lesson="week-1", language="de")  # doctest: +SKIP
    """
    exercises = open_lesson(lesson, language=language, dictionary=dictionary) if lesson else []
    site = _Site(load_model(model), speaker, exercises, language_code(language), dictionary)
    app = web.Application(middlewares=[_own_page_only], client_max_size=MAX_UPLOAD)
    app.add_routes([web.get("/", site.page), web.get("/stream", site.stream)])
    app.add_routes(
        web.post(f"/{name}", getattr(site, name)) for name in ("target", "teacher", "assess", "file")
    )
    try:
        listener = socket.create_server((HOST, port))
    except (OSError, OverflowError) as error:
        raise TonguetraceError(f"port {port} cannot be used; choose another with --port") from error
    address = f"http://{HOST}:{listener.getsockname()[1]}/"
    print(f"Open {address} (Ctrl-C stops it)", flush=True)
    if open_browser:
        webbrowser.open(address)
    web.run_app(app, sock=listener, print=None, access_log=None, shutdown_timeout=0.5)


@web.middleware
async def _own_page_only(request: web.Request, handler: Handler) -> web.StreamResponse:
    """Another site may not call us, whether directly or under a name that it points at loopback."""
    own_origin = f"http://{request.host}"
    if not _OWN_HOST.fullmatch(request.host) or request.headers.get("Origin", own_origin) != own_origin:
        return web.json_response({"error": "only tonguetrace's own page may use this server"}, status=403)
    try:
        return await handler(request)
    except TonguetraceError as error:  # a request that our page would not make
        return web.json_response({"error": str(error)}, status=400)
    except web.HTTPRequestEntityTooLarge:
        return web.json_response({"error": f"that is over the limit of {MAX_UPLOAD // 2**20} MB"}, status=413)


class _Site:
    """What the server answers, for one model and one lesson."""

    def __init__(
        self,
        model: Model,
        speaker: str | None,
        lesson: list[Exercise],
        language: str | None,
        dictionary: PathLike | None,
    ) -> None:
        self._model, self._speaker, self._lesson = model, speaker, lesson
        self._language, self._dictionary = language or drills.AMERICAN, dictionary
        stream = Stream(model=model, speaker=speaker)
        if stream.tract is None:
            raise TonguetraceError(f"the model {model.card.name} has too few tongue points to be drawn")
        self._tract, self._general = stream.tract, coaching_model(model)
        # These also open both networks, so that the first sound and the first attempt do not wait.
        at_rest = stream.push(np.zeros(SAMPLE_RATE // 2)).frames(slice(-1, None))
        self._general.session("speech")
        self._data = {
            "scene": scene_of(self._tract).to_json(),
            "feedbackScene": feedback_scene(),
            "rest": pose_rows(at_rest, self._tract)[0].tolist(),
            "columns": ["time", *at_rest],
            "vowels": vowel_places(Target((), self._language), self._general),
            "language": self._language,
            "languages": {
                code: _LANGUAGE_NAMES.get(code, code) for code in (self._language, *drills.LANGUAGES)
            },
            "drills": {code: drills.drills(code) for code in drills.LANGUAGES},
            "lesson": [exercise.text for exercise in lesson],
            "kinds": KINDS,
            "frameRate": FRAME_RATE,
            "maxSeconds": MAX_SECONDS,
            "maxUpload": MAX_UPLOAD,
        }

    async def page(self, request: web.Request) -> web.Response:
        text = html.page(
            "tonguetrace live",
            html.web_file("live/live.html"),
            script="live/main.js",
            styles=["feedback/feedback.css", "live/live.css"],
            data=self._data,
            policy=f"; connect-src 'self' ws://{request.host}; frame-src blob:",
        )
        return web.Response(text=text, content_type="text/html", headers={"X-Frame-Options": "DENY"})

    async def stream(self, request: web.Request) -> web.WebSocketResponse:
        stream = Stream(_sample_rate(request.query), model=self._model, speaker=self._speaker)
        connection = web.WebSocketResponse(compress=False)
        await connection.prepare(request)
        await Session(connection, stream, self._tract).run()
        return connection

    async def target(self, request: web.Request) -> web.Response:
        """How a text will be read, before anything is recorded."""
        reading = self._reading(await _form(request))

        def check() -> dict[str, Any]:
            target = read_target(**reading)
            return {
                "reading": target.describe(),
                "phoneCount": sum(token.phone_count for token in target.tokens),
                "vowels": vowel_places(target, self._general),
            }

        return await _answer(check)

    async def teacher(self, request: web.Request) -> web.Response:
        if (recording := self._teacher(await _form(request))) is None:
            raise TonguetraceError("teacher must be the number of an exercise")
        return await _answer(lambda: {"sound": sound_address(read_sound(recording, sample_rate=SAMPLE_RATE))})

    async def assess(self, request: web.Request) -> web.Response:
        form = await _form(request)
        if not isinstance(upload := form.get("samples"), web.FileField):
            raise TonguetraceError("samples must be a file of 32-bit floats")
        rate, body = _sample_rate(form), upload.file.read()
        check_samples("samples", samples := np.frombuffer(body, "<f4", len(body) // 4))
        reading, teacher = self._reading(form), self._teacher(form)

        def judge() -> dict[str, Any]:
            sound = SoundArray(samples, rate, name="Your attempt")
            assessment = assess(sound, teacher=teacher, model=self._general, **reading)
            return {"markup": feedback_markup(assessment), "feedback": feedback_data(assessment)}

        return await _answer(judge)

    async def file(self, request: web.Request) -> web.Response:
        name, body = Path(request.query.get("name", "recording")).name, await request.read()
        suffix = Path(name).suffix if re.fullmatch(r"\.[A-Za-z0-9]{1,9}", Path(name).suffix) else ""
        with tempfile.TemporaryDirectory() as folder:
            path, table = Path(folder, f"upload{suffix}"), Path(folder, "tracks.csv")

            def show() -> dict[str, Any]:
                path.write_bytes(body)
                take = replace(open_take(path, model=self._model, speaker=self._speaker), name=name)
                page = viewer_html(take)
                take.fitted_tracks.save(table)
                return {"page": page, "csv": table.read_text("utf-8")}

            return await _answer(show, lambda line: line.replace(str(path), name))

    def _reading(self, form: Mapping[str, Any]) -> dict[str, Any]:
        """`read_target`'s options. The dictionary is for the language that it came with."""
        language = str(form.get("language") or self._language)
        if language not in (self._language, *drills.LANGUAGES):
            raise TonguetraceError("language must be one of the page's")
        dictionary = self._dictionary if language == self._language else None
        return {"text": str(form.get("text", "")), "language": language, "dictionary": dictionary}

    def _teacher(self, form: Mapping[str, Any]) -> Path | None:
        recordings = {str(number): exercise.recording for number, exercise in enumerate(self._lesson)}
        return recordings.get(str(form.get("teacher")))


async def _form(request: web.Request) -> Mapping[str, Any]:
    try:
        return await request.post()
    except (ValueError, LookupError) as error:
        raise TonguetraceError("the request is no form") from error


def _sample_rate(fields: Mapping[str, Any]) -> int:
    if not re.fullmatch("[0-9]{1,7}", text := str(fields.get("rate"))):
        raise TonguetraceError("rate must be a whole number of samples a second")
    check_sample_rate("rate", int(text))
    return int(text)


async def _answer(work: Callable[[], dict[str, Any]], worded: Callable[[str], str] = str) -> web.Response:
    """The work's result with its notices, or its refusal, which is an answer like any other."""

    def run() -> str:
        (outcome,) = run_each(lambda _: work(), ["the request"], jobs=1)
        if outcome.value is None:
            return json.dumps({"error": worded(outcome.error or "")})
        return json.dumps(outcome.value | {"notices": [worded(line) for line in outcome.notices]})

    return web.Response(text=await asyncio.to_thread(run), content_type="application/json")
