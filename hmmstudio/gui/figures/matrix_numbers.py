"""How a heat map writes its numbers. Short of room they are rounded or left out, and never cut."""

import math

import numpy as np

from hmmstudio.core import notation
from hmmstudio.core.table import Table
from hmmstudio.gui.figures.drawing import Type


def cell_text(value: float, unit: str) -> str:
    """Three significant digits, or two decimals for logs and weights."""
    if unit not in ("log", "weight") or not math.isfinite(value):
        return notation.number(value, 3)
    if abs(value) >= 1000 or value == 0 or (unit == "weight" and value == int(value)):
        return notation.number(value)
    if abs(value) < 0.01:  # two decimals would make it zero
        return notation.number(value, 2)
    return f"{value:.2f}".replace("-", "−")


def longest_texts(table: Table) -> list[str]:
    """Texts as long as any in the table's cells, found without writing them all."""
    least, greatest = table.extent
    texts = [cell_text(least, table.unit), cell_text(greatest, table.unit)]
    some = table.values.values[:500]
    has_fractions = bool((some != np.round(some)).any())
    if table.unit == "probability":
        texts += ["0.00123", f"1.23e{math.floor(math.log10(least))}"]
    elif table.unit == "count" and has_fractions:
        texts.append("1.23e-10")
    elif has_fractions:
        texts.append("−0.0012")
    return texts


def rounded_to_fit(value: float, type_: Type, width: float) -> str:
    """To two significant digits. With one, 0.96 would read 1, and 1,499 would read 1k."""
    text = notation.number(value, 2)
    forms = [text, text.replace(",", "")]
    if text.startswith("0."):
        forms.append(text.removeprefix("0"))
    if value >= 1000:
        forms.append(notation.number(value / 1000, 2) + "k")
    for form in forms:
        passes_for_certain = form == "1" and not math.isclose(value, 1)
        if type_.width(form) <= width and not passes_for_certain:
            return form
    return "…"
