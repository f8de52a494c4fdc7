from itertools import combinations

import pytest
from PySide6.QtCore import QSizeF

import hmmstudio
from hmmstudio.gui.figures.diagram_figure import DiagramFigure
from hmmstudio.gui.shell.application import application

ROOM = QSizeF(700, 420)


def assert_is_clear(diagram):
    application("light")
    figure = DiagramFigure(diagram)
    figure.fit(ROOM)
    states = [figure.box_of(n) for n in range(len(diagram.states))]
    for arc, path in zip(diagram.arcs, figure.paths, strict=True):
        points = [path.pointAtPercent(n / 100) for n in range(101)]
        others = [box for n, box in enumerate(states) if n not in (arc.source, arc.target)]
        assert not any(box.contains(point) for box in others for point in points)
    assert set(figure.label_boxes) == {n for n, arc in enumerate(diagram.arcs) if arc.label}
    boxes = [*states, *figure.label_boxes.values()]
    assert not any(one.intersects(other) for one, other in combinations(boxes, 2))
    return figure


@pytest.mark.parametrize("name", ["ice-cream", "ababb", "race", "people-jump", "janet"])
def test_a_textbook_diagram_is_clear_without_shrinking_its_type(name):
    figure = assert_is_clear(hmmstudio.load_model(f"example:{name}").diagram())
    assert figure.size().width() <= ROOM.width() + 1


def test_arcs_go_round_states_and_every_label_has_its_own_place(sample):
    model = hmmstudio.train(sample)
    for focus in range(0, len(model.tags), 5):
        assert_is_clear(model.diagram(focus))
    assert_is_clear(next(hmmstudio.baum_welch(sample, states=5, start="random")).model.diagram())
