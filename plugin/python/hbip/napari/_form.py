"""A field for each of an operation's option rows."""

import html
from itertools import groupby
from typing import Any

from napari.layers import Image, Labels, Layer
from qtpy.QtCore import Signal
from qtpy.QtWidgets import QCheckBox, QComboBox, QFormLayout, QLabel, QLineEdit, QWidget

from .. import Option, options


class LayerChoice(QComboBox):
    """Follows the viewer's layers when `refresh` is called."""

    def __init__(self, optional: bool) -> None:
        super().__init__()
        self._optional = optional
        self._layers: list[Layer | None] = []

    def layer(self) -> Layer | None:
        return self._layers[self.currentIndex()] if self._layers else None

    def refresh(self, layers: list[Layer]) -> None:
        chosen = self.layer()
        kinds = (Image, Labels) if self._optional else Image
        self.blockSignals(True)
        self._layers = [None] * self._optional + [one for one in layers if isinstance(one, kinds)]
        self.clear()
        self.addItems(["(none)" if one is None else one.name for one in self._layers])
        self.setCurrentIndex(self._layers.index(chosen) if chosen in self._layers else 0)
        self.blockSignals(False)
        if self.layer() != chosen:
            self.currentIndexChanged.emit(self.currentIndex())


class Form(QWidget):
    changed = Signal()

    def __init__(self, op: str) -> None:
        super().__init__()
        self.fields: dict[str, Any] = {}
        layout = QFormLayout(self)
        for heading, rows in groupby(options(op), lambda row: row.heading):
            layout.addRow(QLabel(f"<b>{heading}</b>"))
            for row in rows:
                self.fields[row.keyword] = field = self._field(row)
                takes = f" Takes {row.takes}." if isinstance(field, QLineEdit) else ""
                field.setToolTip(f"<p>{html.escape(row.help + takes)}</p>")
                layout.addRow(f"{row.name} ({row.unit})" if row.unit else row.name, field)

    def _field(self, row: Option) -> QWidget:
        field: Any
        if row.kind in ("flag", "output"):
            field = QCheckBox()
            field.toggled.connect(self.changed)
        elif row.kind == "image":
            field = LayerChoice(optional=True)
            field.currentIndexChanged.connect(self.changed)
        elif row.kind == "choice":
            field = QComboBox()
            field.addItems(["auto"] * row.allows_auto + list(row.choices))
            field.setCurrentText(row.default)
            field.currentIndexChanged.connect(self.changed)
        else:
            field = QLineEdit()
            field.setPlaceholderText(row.default or "")
            field.editingFinished.connect(self.changed)
        return field

    def refresh(self, layers: list[Layer]) -> None:
        for field in self.findChildren(LayerChoice):
            field.refresh(layers)

    def values(self) -> dict[str, Any]:
        """By keyword: text, a truth value or a layer. An empty field is left out."""
        values = {keyword: _value(field) for keyword, field in self.fields.items()}
        return {keyword: value for keyword, value in values.items() if value not in (None, "")}


def _value(field: Any) -> Any:
    if isinstance(field, QCheckBox):
        return field.isChecked()
    if isinstance(field, LayerChoice):
        return field.layer()
    return field.currentText() if isinstance(field, QComboBox) else field.text().strip()
