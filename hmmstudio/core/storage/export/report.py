"""One self-contained HTML page about a model and its scores."""

import base64
import html
from collections.abc import Mapping

from hmmstudio.core.corpus.corpus import Corpus
from hmmstudio.core.evaluation.comparison import Trial
from hmmstudio.core.evaluation.scoring import Evaluation
from hmmstudio.core.models.tagger import Tagger
from hmmstudio.core.notation import plural, visible
from hmmstudio.core.storage.export.tables import sheet_text
from hmmstudio.core.table import Sheet
from hmmstudio.version import __version__

_LISTED_FILES = 8
_STYLE = """
body { font: 15px/1.5 system-ui, sans-serif; color: #1b2130; max-width: 60rem; margin: 2rem auto; padding: 0 1rem }
table { border-collapse: collapse; margin: 1.5rem 0; font-variant-numeric: tabular-nums }
caption, figcaption { text-align: left; font-weight: 600; font-size: 1.1em; white-space: nowrap }
td, th { padding: .2rem 1.2rem .2rem 0; border-bottom: 1px solid #dfe3ea }
th { color: #5d6679; font-weight: 400 }
figure { margin: 1.5rem 0 } img { max-width: 100% }
.warning { background: #ffece0; padding: .5rem .8rem; border-radius: 6px }
"""


def _scores_sheet(evaluation: Evaluation) -> Sheet:
    interval = Trial((evaluation,), None, 1).interval_text()
    rows = [*evaluation.headlines(), ("95% interval of the accuracy", interval)]
    return Sheet("Scores", ("measure", "result"), rows)


def _corpus_sheet(model: Tagger, corpus: Corpus, description: str) -> Sheet:
    trained_on = "given tables"
    if model.origin.corpus:
        trained_on = f"{model.origin.corpus}: {plural(int(model.vocabulary.counts.sum()), 'token')}"
    files = [source.name.rpartition("/")[2] for source in corpus.report.sources]
    if len(files) > _LISTED_FILES:
        files[_LISTED_FILES:] = ["…"]
    rows = [
        ("Trained on", trained_on),
        ("Scored on", description),
        ("Files", ", ".join(files)),
        ("Tag column", str(corpus.tag_column)),
        ("Tag edits", "; ".join(edit.title for edit in corpus.tag_map) or "none"),
        ("Sentences set aside as malformed", f"{corpus.report.set_aside:,}"),
    ]
    return Sheet("Corpus", ("fact", "value"), rows)


def _model_sheet(model: Tagger) -> Sheet:
    settings = {"kind": model.kind, "seed": "none needed", **model.origin.options, "HMM Studio": __version__}
    rows = []
    for name, value in settings.items():
        shown = str(value)
        if isinstance(value, list | tuple):
            shown = ", ".join(value) or "none"
        rows.append((name, shown))
    return Sheet("Model", ("option", "value"), rows)


def _figure(caption: str, picture: bytes) -> str:
    source = f"data:image/png;base64,{base64.b64encode(picture).decode()}"
    text = html.escape(visible(caption))
    return f'<figure><figcaption>{text}</figcaption><img alt="{text}" srcset="{source} 2x"></figure>'


def report_html(
    name: str, model: Tagger, evaluation: Evaluation, description: str, pictures: Mapping[str, bytes]
) -> str:
    """`pictures` are PNG files by their captions."""
    title = html.escape(visible(name))
    parts = [
        f'<!doctype html>\n<html lang="en"><meta charset="utf-8"><title>{title}</title><style>{_STYLE}</style>',
        f"<h1>{title}</h1>",
    ]
    parts += [f'<p class="warning">{html.escape(visible(warning))}</p>' for warning in evaluation.warnings]
    facts = (
        _scores_sheet(evaluation),
        _corpus_sheet(model, evaluation.corpus, description),
        _model_sheet(model),
    )
    parts += [sheet_text(sheet, "html") for sheet in facts]
    parts += [_figure(caption, picture) for caption, picture in pictures.items()]
    details = *evaluation.sheets(), evaluation.pairs_sheet(20), evaluation.words_sheet(20)
    parts += [sheet_text(sheet, "html") for sheet in details]
    return "\n".join([*parts, "</html>\n"])
