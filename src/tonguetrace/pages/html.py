"""Pages that need nothing from outside themselves."""

import json
from html import escape
from pathlib import Path
from typing import Any

from tonguetrace.io.atomic import PathLike, replacing

WEB = Path(__file__).with_name("web")
# Whatever a label or a file name holds, a page can reach nothing but itself.
_POLICY = (
    "default-src 'none'; script-src 'unsafe-inline' blob:; style-src 'unsafe-inline'; "
    "img-src data: blob:; media-src data: blob:"
)


def page(title: str, body: str, *, scripts: tuple[str, ...] = (), data: Any = None, policy: str = "") -> str:
    """`body` is markup. `data` reaches the scripts as `DATA`, and is never read as markup."""
    payload = json.dumps(data, allow_nan=False, separators=(",", ":")).replace("<", "\\u003c")
    code = "\n".join((WEB / name).read_text("utf-8") for name in scripts)
    script = f'<script type="application/json" id="data">{payload}</script>\n<script type="module">\n'
    script += f'const DATA = JSON.parse(document.getElementById("data").textContent);\n{code}</script>'
    return (
        '<!doctype html>\n<html lang="en"><head><meta charset="utf-8">\n'
        '<meta name="viewport" content="width=device-width, initial-scale=1">\n'
        f'<meta http-equiv="Content-Security-Policy" content="{_POLICY}{policy}">\n'
        '<link rel="icon" href="data:,">\n'
        f"<title>{escape(title)}</title>\n<style>{(WEB / 'style.css').read_text('utf-8')}</style></head>\n"
        f"<body>\n{body}\n{script if scripts else ''}\n</body></html>\n"
    )


def write_page(path: PathLike, text: str) -> None:
    with replacing(path) as partial:
        partial.write_text(text, "utf-8", errors="replace")
