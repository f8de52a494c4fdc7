"""A and B as one `from to probability` a line, under the two headings or with none."""

from hmmstudio.core.errors import FileError
from hmmstudio.core.models.pasting import END_NAMES, START_NAMES, is_number
from hmmstudio.core.storage.model_forms.named import Entry, NamedTables, probability_in
from hmmstudio.core.storage.model_forms.sections import Row

_COLUMN_NAMES = ("p", "prob", "probability")
_TRANSITION_MARKS = ("t", "trans", "transition")
_EMISSION_MARKS = ("e", "emit", "emission")


def _without_header(rows: list[Row]) -> list[Row]:
    if rows and len(rows[0].cells) == 3 and rows[0].cells[-1].lower() in _COLUMN_NAMES:
        return rows[1:]
    return rows


def _split_at_commas(rows: list[Row]) -> list[Row]:
    """A CSV file with no heading has not been cut into cells yet."""
    if all(row.cells[0].count(",") >= 2 or row.cells[0].endswith(",") for row in rows):
        return [Row(row.line, [cell.strip() for cell in " ".join(row.cells).split(",")]) for row in rows]
    return rows


def _is_name(cell: str) -> bool:
    return cell.isdigit() or not is_number(cell)


def is_list(rows: list[Row], states: list[str] | None = None) -> bool:
    """A table of two columns has three cells a row too, but it starts with labels. `states` is for emissions."""
    rows = _without_header(rows)
    if not rows or len(rows[0].cells) != 3:
        return False
    source, target, last = rows[0].cells
    if not source or not is_number(last):
        return False
    if states is not None:
        return source in states
    labels = [row.cells[0] for row in rows]
    is_header = {target, last} <= set(labels) and len(set(labels)) == len(labels)
    return _is_name(target) and not is_header


def entries(file: str, rows: list[Row]) -> list[Entry]:
    """Each line as it stands."""
    found = []
    for line, cells in _without_header(rows):
        if len(cells) != 3:
            raise FileError(file, "each line needs three cells: from, to and a probability", line)
        source, target, probability = cells
        found.append(Entry(source, target, probability_in(file, probability, line), line))
    return found


def with_transitions(file: str, listed: list[Entry]) -> NamedTables:
    """The states are all the names but those of the start and the end."""
    sources = {entry.source for entry in listed}
    transitions = []
    for entry in listed:
        if str(entry.source).lower() in START_NAMES:
            entry = entry._replace(source=None)
        if str(entry.target).lower() in END_NAMES and entry.target not in sources:
            entry = entry._replace(target=None)
        transitions.append(entry)
    names = [name for entry in transitions for name in (entry.source, entry.target) if name is not None]
    return NamedTables(file, list(dict.fromkeys(names)), transitions)


def _are_marked(rows: list[Row]) -> bool:
    marks = (*_TRANSITION_MARKS, *_EMISSION_MARKS)
    return all(len(row.cells) == 4 and row.cells[0].lower() in marks for row in rows)


def is_whole_list(rows: list[Row]) -> bool:
    """Whether these lines, with no headings, are a model: the start leads to a name that has lines of its own."""
    rows = _split_at_commas(rows)
    if _are_marked(rows):
        rows = [Row(row.line, row.cells[1:]) for row in rows]
    triples = [row.cells for row in _without_header(rows) if len(row.cells) == 3 and is_number(row.cells[-1])]
    sources = {source for source, _, _ in triples}
    firsts = {target for source, target, _ in triples if source.lower() in START_NAMES}
    return 2 * len(triples) > len(rows) and bool(firsts & sources)


def read_whole_list(file: str, rows: list[Row]) -> NamedTables:
    """A line may begin with `trans` or `emit`. Otherwise it is a transition if it leads to a state."""
    rows = _split_at_commas(rows)
    transitions = []
    emissions = []
    if _are_marked(rows):
        listed = entries(file, [Row(row.line, row.cells[1:]) for row in rows])
        are_transitions = [row.cells[0].lower() in _TRANSITION_MARKS for row in rows]
    else:
        listed = entries(file, rows)
        sources = {entry.source for entry in listed}
        are_transitions = [_is_transition(entry, sources) for entry in listed]
    for entry, is_transition in zip(listed, are_transitions, strict=True):
        if is_transition:
            transitions.append(entry)
        else:
            emissions.append(entry)
    tables = with_transitions(file, transitions)
    tables.emissions = emissions
    return tables


def _is_transition(entry: Entry, sources: set[str | None]) -> bool:
    if str(entry.source).lower() in START_NAMES:
        return True
    target = str(entry.target)
    return target.lower() in END_NAMES or (target in sources and target.lower() not in START_NAMES)
