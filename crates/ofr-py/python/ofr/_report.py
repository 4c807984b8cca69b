"""A report that a notebook shows."""

import html
from typing import Any


class Report(str):
    """The text of an HTML page."""

    __slots__ = ()

    def _repr_html_(self) -> str:
        """In a frame of its own, so that its styles and scripts and the notebook's leave each other alone."""
        frame = 'title="The report of a fit" sandbox="allow-scripts" style="width: 100%; height: 760px; border: 0"'
        return f'<iframe {frame} srcdoc="{html.escape(self)}"></iframe>'

    def _repr_pretty_(self, printer: Any, cycle: bool) -> None:
        """A notebook also saves this plain form, which would hold the page a second time."""
        printer.text("<the report of a fit>")
