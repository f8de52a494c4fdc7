"""The first step in labelling a text that has no tags: choosing them."""

from dataclasses import replace

from PySide6.QtWidgets import QLineEdit, QWidget

from hmmstudio.core.corpus.corpus import UNTAGGED
from hmmstudio.core.corpus.glossary import UNIVERSAL_TAGS
from hmmstudio.core.corpus.tokeniser import split_on_spaces
from hmmstudio.gui.controller import Controller
from hmmstudio.gui.widgets.controls import button, label, named
from hmmstudio.gui.widgets.layouts import card, column, row

_INTRODUCTION = (
    "Label a few hundred well-chosen tokens, and a tagger learns the rest from them and from this text. "
    "These are the Universal Dependencies tags; type your own in their place if you like. More can be added at any time."
)


class TagSetChooser(QWidget):
    def __init__(self, controller: Controller) -> None:
        super().__init__()
        self._controller = controller
        self.tags = named(QLineEdit(" ".join(UNIVERSAL_TAGS)), "Tags, with spaces between them")
        self.tags.selectAll()  # so that typing replaces them
        self.tags.returnPressed.connect(self._start)
        self.start = button("Start labelling", self._start, "primary")
        heading = label("Teach a tagger this text's language", "heading")
        self.setLayout(
            column(
                card(
                    column(
                        heading,
                        label(_INTRODUCTION, wrap=True),
                        self.tags,
                        row(self.start, None),
                        None,
                        margin=16,
                    )
                )
            )
        )
        self.setFocusProxy(self.tags)

    def _start(self) -> None:
        names = [name.rstrip(",") or name for name in split_on_spaces(self.tags.text())]
        if tags := tuple(dict.fromkeys(name for name in names if name != UNTAGGED)):
            dataset = self._controller.workspace.dataset
            self._controller.revise(dataset, "Choose the tags", lambda latest: replace(latest, tag_set=tags))
