"""Pages that need nothing from outside themselves.

The scripts in `web/` are ES modules that import one another by relative paths. A browser loads no
module from disk, so a page holds those that it needs as `data:` addresses in an import map.
"""

import base64
import json
import posixpath
import re
from collections.abc import Sequence
from html import escape
from pathlib import Path
from typing import Any

from tonguetrace.io.paths import PathLike
from tonguetrace.io.writing import replacing

_WEB = Path(__file__).with_name("web")
_RELATIVE_IMPORT = re.compile(r'(?<= from ")\.\.?/[^"]+(?=";$)', re.MULTILINE)
# Whatever a label or a file name holds, a page can reach nothing but itself.
_POLICY = (
    "default-src 'none'; script-src 'unsafe-inline' data: blob:; style-src 'unsafe-inline'; "
    "img-src data: blob:; media-src data: blob:"
)


def page(
    title: str,
    body: str,
    *,
    script: str | None = None,
    styles: Sequence[str] = (),
    data: Any = None,
    policy: str = "",
) -> str:
    """A whole page. `body` is markup, and `policy` adds to the content security policy.

    `script` names the module in `web/` to run, and `styles` the sheets that follow `style.css`.
    `data` is what `data.js` exports to the scripts, and is never read as markup.
    """
    sheets = "".join(web_file(name) for name in ("style.css", *styles))
    return (
        '<!doctype html>\n<html lang="en"><head><meta charset="utf-8">\n'
        '<meta name="viewport" content="width=device-width, initial-scale=1">\n'
        f'<meta http-equiv="Content-Security-Policy" content="{_POLICY}{policy}">\n'
        '<link rel="icon" href="data:,">\n'
        f"<title>{escape(title)}</title>\n<style>{sheets}</style></head>\n"
        f"<body>\n{body}\n{_scripts(script, data) if script else ''}\n</body></html>\n"
    )


def web_file(name: str) -> str:
    """The text of a file in `web/`."""
    return (_WEB / name).read_text("utf-8")


def write_page(path: PathLike, text: str) -> None:
    with replacing(path) as partial:
        partial.write_text(text, "utf-8", errors="replace")


def _scripts(entry: str, data: Any) -> str:
    payload = json.dumps(data, allow_nan=False, separators=(",", ":")).replace("<", "\\u003c")
    addresses = {
        name: "data:text/javascript;base64," + base64.b64encode(source.encode()).decode()
        for name, source in _modules(entry).items()
    }
    return (
        f'<script type="application/json" id="data">{payload}</script>\n'
        f'<script type="importmap">{json.dumps({"imports": addresses})}</script>\n'
        f'<script type="module">import "{entry}";</script>'
    )


def _modules(entry: str) -> dict[str, str]:
    """The source of `entry` and of all that it imports, by their paths under `web/`.

    Nothing is relative to a `data:` address, so each import is rewritten to such a path.
    """
    modules: dict[str, str] = {}
    waiting = {entry}
    while waiting:
        name = waiting.pop()
        source = web_file(name)
        for relative in _RELATIVE_IMPORT.findall(source):
            imported = posixpath.normpath(posixpath.join(posixpath.dirname(name), relative))
            source = source.replace(f'"{relative}"', f'"{imported}"')
            waiting.add(imported)
        modules[name] = f"{source}//# sourceURL={name}\n"
        waiting -= modules.keys()
    return dict(sorted(modules.items()))
