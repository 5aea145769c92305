"""Pieces of HTML that load nothing and run nothing. All text passes through `text`."""

import base64
import html
from collections.abc import Iterable, Sequence
from typing import Any

# Every rule is under the one class, and takes its colours from the page, which may be a dark notebook.
STYLE = """<style>
.hillwise {line-height: 1.45; overflow-wrap: anywhere}
.hillwise .scroll {overflow-x: auto}
.hillwise table {border-collapse: collapse; font-variant-numeric: tabular-nums; margin: .5em 0; table-layout: auto}
.hillwise th, .hillwise td {padding: .3em .8em; text-align: right; border-bottom: 1px solid #8884; white-space: nowrap}
.hillwise tr > :first-child, .hillwise .words tr > * {text-align: left}
.hillwise .verdict {border-left: 4px solid #2166ac; background: #2166ac18; padding: .6em 1em; margin: 1em 0}
.hillwise .verdict p {margin: .25em 0}
.hillwise .verdict .detail {margin-left: 1.5em}
.hillwise .note {opacity: .75; font-size: .9em; margin: .25em 0}
.hillwise img {max-width: 100%; height: auto; margin-top: 1em}
</style>"""


def text(value: Any) -> str:
    """Escaped, with dollars and backslashes set apart so that a notebook finds no formula between them."""
    printable = "".join(character if character.isprintable() else "?" for character in str(value))
    return html.escape(printable).replace("\\", "<span>\\</span>").replace("$", "<span>$</span>")


def tag(name: str, content: Any, kind: str = "") -> str:
    """An element that holds text. `kind` is its class."""
    opening = f'{name} class="{kind}"' if kind else name
    return f"<{opening}>{text(content)}</{name}>"


def table(header: Sequence[Any], rows: Iterable[Sequence[Any]], kind: str = "figures") -> str:
    def row(name: str, cells: Sequence[Any]) -> str:
        return f"<tr>{''.join(tag(name, cell) for cell in cells)}</tr>"

    head, body = row("th", header), "\n".join(row("td", cells) for cells in rows)
    return f'<div class="scroll"><table class="{kind}"><thead>{head}</thead><tbody>\n{body}\n</tbody></table></div>'


def address(content: bytes, media_type: str) -> str:
    return f"data:{media_type};base64,{base64.b64encode(content).decode()}"


def image(png: bytes, description: str, width: int) -> str:
    return f'<img alt="{html.escape(description)}" width="{width}" src="{address(png, "image/png")}">'


def block(*parts: str) -> str:
    """The last two classes turn off MathJax, versions 2 and 3."""
    return "\n".join(['<div class="hillwise tex2jax_ignore mathjax_ignore">', STYLE, *filter(None, parts), "</div>"])
