"""Taking one iteration's model out of a run."""

from functools import partial

from hmmstudio.gui.controller import CHANGES, Controller
from hmmstudio.workspace.dataset import Dataset
from hmmstudio.workspace.named_model import NamedModel
from hmmstudio.workspace.run import Run
from hmmstudio.workspace.views import TableView


def keep(controller: Controller, run: Run, iteration: int, editable: bool = False) -> None:
    """It becomes the chosen model. An editable one is opened, as the start of a branch."""
    dataset = None
    if run.held_out is not None and run.belongs_with(controller.workspace.dataset, None):
        dataset = controller.workspace.dataset

    def done(named: NamedModel) -> None:
        controller.workspace.add(named)
        if editable:
            controller.announced.emit("Edit it, then start a new run in Learn from the current model.")
            controller.go_to(TableView(table="transition", form="probabilities"))
        else:
            controller.announced.emit(f"{named.name} is now the current model.")

    controller.queue(CHANGES, "Keeping the model", partial(_named, run, iteration, dataset, editable), done)


def _named(run: Run, iteration: int, dataset: Dataset | None, editable: bool) -> NamedModel:
    number = run.offset + iteration
    name = f"{run.name}, iteration {number}"
    model = run.model_at(iteration)
    return NamedModel(name, model, dataset, editable=editable, iteration=number, run_key=run.key).warmed()
