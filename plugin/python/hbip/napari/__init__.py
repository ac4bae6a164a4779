"""hbip's panel in napari: Plugins > hbip."""

from ._panel import Panel

__all__ = ["Panel"]
