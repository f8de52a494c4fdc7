"""The Learn panel: play, step and rewind Baum-Welch."""

from dataclasses import asdict, replace
from functools import partial
from typing import Any

from PySide6.QtWidgets import QMenu

from hmmstudio.core import notation
from hmmstudio.core.evaluation.run import Run
from hmmstudio.core.models.hmm import Hmm
from hmmstudio.core.storage.shelf import Entry, Passes
from hmmstudio.core.table import Sheet
from hmmstudio.core.training.diagnoses import perturbed
from hmmstudio.core.training.em_options import EmOptions
from hmmstudio.gui import exporting
from hmmstudio.gui.exporting import Exportable
from hmmstudio.gui.jobs import CANCELLED
from hmmstudio.gui.panels.learn.animation import save_animation
from hmmstudio.gui.panels.learn.charts import charts_of, training_charts
from hmmstudio.gui.panels.learn.driver import Driver
from hmmstudio.gui.panels.learn.pages import (
    Moment,
    PathsPage,
    PosteriorsPage,
    RunPage,
    StatesPage,
    TablesPage,
)
from hmmstudio.gui.panels.learn.setup import STARTS, TEXTS, Setup, SetupDialog
from hmmstudio.gui.panels.learn.status import status_of
from hmmstudio.gui.panels.paged import Pages
from hmmstudio.gui.panels.panel import Panel, State
from hmmstudio.gui.widgets.controls import Choice, add_action, button, label, menu_button
from hmmstudio.gui.widgets.curves import ChartsFigure, Curves
from hmmstudio.gui.widgets.drawing import isolated
from hmmstudio.gui.widgets.layouts import card, column, row, splitter, toolbar
from hmmstudio.gui.widgets.transport import Transport
from hmmstudio.gui.workspace import Workspace

_SPEEDS = {"slow": "E and M steps", "steady": "Steady", "full": "Full speed"}
_INTERVALS = {"slow": 900, "steady": 240, "full": 240}
_RESTARTS = 4


class LearnPanel(Panel):
    """The timeline has two stops an iteration: the model (after its M-step), then the E-step under it."""

    transport: Transport

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace, "learn")
        self.run: Run | None = None
        self._setup: Setup | None = None
        self._wanted_position: int | None = None
        self._cancelled = False
        self._passes: Passes = ()
        self.driver, self.curves = Driver(self, workspace), Curves("Likelihood and accuracy")
        self.transport, self.speed = Transport("Iteration", _INTERVALS["steady"]), Choice("Speed", _SPEEDS)
        self.runs, self.status = Choice("Run"), label(wrap=True)
        self.new_run = button("New run…", lambda: SetupDialog(self, self.setup, self.start))
        self.tables = TablesPage(workspace)
        self.pages = Pages("View of the iteration", {
            "tables": ("A and B", self.tables),
            "posteriors": ("Posteriors", PosteriorsPage(workspace)),
            "states": ("States", StatesPage(workspace)),
            "paths": ("Every path", PathsPage(workspace)),
        })  # fmt: skip
        self.more = menu_button("Run", self._fill_menu)
        body = splitter((card(self.curves), 1), (self.pages, 2))
        bar = toolbar(
            self.new_run, self.runs, None, self.pages.tabs, self.more, self.export_button(), grow=self.runs
        )
        self.runs.setMinimumWidth(120)
        self.setLayout(
            column(
                bar,
                self.notice,
                body,
                self.status,
                row(self.transport, self.speed, grow=self.transport),
                grow=body,
            )
        )
        self._connect()
        self._set_speed("steady")

    def _connect(self) -> None:
        self.driver.started.connect(self._started)
        self.driver.grew.connect(self._grew)
        self.workspace.passed.connect(self._follow_training)
        self.driver.failed.connect(self._failed)
        self.transport.moved.connect(self.invalidate)
        self.transport.more_wanted.connect(self._more)
        self.transport.play_toggled.connect(self._play_toggled)
        self.speed.chosen.connect(self._set_speed)
        self.runs.chosen.connect(self.show_run)
        self.curves.clicked.connect(self._scrub_to)
        self.workspace.corpus_changed.connect(self._follow_workspace)
        self.workspace.model_changed.connect(self._follow_workspace)

    @property
    def setup(self) -> Setup:
        return self._setup or Setup.suited_to(self.workspace)

    def _follow_workspace(self) -> None:
        """A run stays in the list, but leaves the stage when it belongs to another corpus or example."""
        entry, dataset = self.workspace.entry, self.workspace.dataset
        if self.run in self.workspace.runs and entry is not None and entry.run is self.run:
            self._setup = replace(self.setup, start="model")
        elif not (
            self.run
            and self.run in self.workspace.runs
            and self.run.belongs_with(dataset, self.workspace.model)
        ):
            self._setup = None
            self.show_run(None)
        self.invalidate()

    def _follow_training(self, passes: Passes) -> None:
        if self.workspace.jobs.is_running("train"):
            self._passes = passes
            self.show_run(None)

    @property
    def passes(self) -> Passes:
        """Of the gradient training that is under way, or else of the current model's."""
        entry = self.workspace.entry
        return self._passes if self.workspace.jobs.is_running("train") else entry.passes if entry else ()

    def _show_passes(self, passes: Passes) -> None:
        (loss, accuracy), name = passes[-1], self.workspace.entry.name if self.workspace.entry else ""
        scores = f"loss {loss:.3g} per token" + f", held-out accuracy {notation.percent(accuracy)}" * (
            accuracy >= 0
        )
        doing = "Training" if self.workspace.jobs.is_running("train") else name
        self.status.setText(f"{doing}   ·   pass {len(passes)}: {scores}")
        self.curves.show_charts(training_charts(passes))

    def start(self, setup: Setup, play: bool = True) -> None:
        self.show_run(None)
        self._setup = setup
        self.driver.start(setup)
        if play:
            self.transport.toggle()

    def show_run(self, run: Run | None) -> None:
        self.transport.pause()
        self.driver.stop()
        self.run, self._cancelled, self._wanted_position = run, False, None
        self._extend_timeline(2 * len(run.frames) - 2 if run else 0)

    def _started(self, run: Run) -> None:
        self.run, self._cancelled = run, False
        self._extend_timeline(0)
        self._carry_on()

    def _grew(self, run: Run) -> None:
        if run is self.run:
            self._extend_timeline(2 * len(run.frames) - 2)
            self._carry_on()

    def _carry_on(self) -> None:
        if self.run and (wanted := self._wanted_position) is not None:
            if wanted > self.transport.slider.maximum() and not self.run.stopped:
                return self.driver.advance(
                    self.run, to_the_end=wanted >= 2 * self.run.training.options.iterations
                )
            self._wanted_position = None
            self.transport.slider.setValue(wanted)
        if self.run and self.run.stopped and self.transport.position == self.transport.slider.maximum():
            self.transport.pause()
        elif self.run and self.transport.is_playing and self.speed.value == "full":
            self.driver.advance(self.run, to_the_end=True)
        return None

    def _extend_timeline(self, position: int) -> None:
        run = self.run
        self.transport.open_ended = run is None or run.stopped is None
        self.transport.set_range(2 * len(run.frames) - 1 - bool(run.stopped) if run else 0, position)
        self.invalidate()

    def _more(self) -> None:
        self._cancelled = False
        if self.run is not None:
            self.driver.advance(self.run, to_the_end=self.transport.is_playing and self.speed.value == "full")
        elif not self.driver.is_busy:
            self.driver.start(self.setup)

    def _play_toggled(self, playing: bool) -> None:
        if playing and self.transport.position >= self.transport.slider.maximum() - 1:
            self._more()
        elif not playing and self.run is not None:
            self.driver.stop()
            self._extend_timeline(self.transport.position)

    def _set_speed(self, speed: str) -> None:
        self.speed.set_value(speed)
        self.transport.timer.setInterval(_INTERVALS[self.speed.value])
        self.transport.stride = 1 if self.speed.value == "slow" else 2
        if self.run is not None and self.transport.is_playing:
            self.driver.stop()

    def _failed(self, why: str) -> None:
        self.transport.pause()
        self._cancelled, self._wanted_position = why == CANCELLED, None
        self._extend_timeline(self.transport.position)
        self.notice.say("" if self._cancelled else why)

    @property
    def moment(self) -> Moment | None:
        iteration, expecting = divmod(self.transport.position, 2)
        hurried = self.driver.is_busy or (self.transport.is_playing and self.speed.value == "full")
        return Moment(self.run, iteration, bool(expecting), hurried) if self.run else None

    def refresh(self) -> None:
        moment, runs = self.moment, self.workspace.runs
        self.runs.set_choices(
            ({None: "Not started"} if moment is None else {}) | {run: run.name for run in runs}, self.run
        )
        for page in self.pages.pages.values():
            assert isinstance(page, RunPage)
            page.show_moment(moment)
        for each in (self.pages, self.pages.tabs):
            each.setVisible(moment is not None)
        if moment is None:
            self.status.clear()
            self.transport.caption.setText("")
            if self.passes:
                return self._show_passes(self.passes)
            plan = f"Learn from: {TEXTS[self.setup.text].lower()}. Start from: {STARTS[self.setup.start].lower()}."
            return self.curves.show_message(
                f"Press play to run Baum-Welch.\n{plan}\nNew run… has other starts."
            )
        self.curves.show_charts(charts_of(moment.run, runs, moment.iteration))
        self.transport.caption.setText(
            f"Iteration {moment.run.offset + moment.iteration}" + ", E-step" * moment.expecting
        )
        self.status.setText(isolated(status_of(moment, self._cancelled)))
        diagnoses = moment.run.diagnoses
        remedies = [("Perturb it", self._perturb)] * any(each.kind == "symmetry" for each in diagnoses)
        return self.notice.say(
            " ".join([*moment.run.training.notes, *(each.message for each in diagnoses)]), remedies
        )

    def _perturb(self) -> None:
        if self.run and isinstance(first := self.run.training.first, Hmm):
            setup, name = (
                replace(self.setup, start="model", options=self.run.training.options),
                f"{self.run.name.removeprefix('From ')}, perturbed",
            )
            self.show_run(None)
            self.driver.start(setup, perturbed(first, len(self.workspace.runs)), name)
            self.transport.toggle()

    def _scrub_to(self, iteration: float) -> None:
        if self.run is not None:
            self.transport.slider.setValue(2 * (round(iteration) - self.run.offset))

    def _fill_menu(self, menu: QMenu) -> None:
        moment, best = self.moment, self.run.best_held_out if self.run else None
        shown = moment.iteration if moment else None
        add_action(
            menu,
            "Keep this iteration's model",
            lambda: self.keep(shown),
            enabled=bool(moment),
        )
        add_action(menu, "Keep the best held-out model", lambda: self.keep(best), enabled=best is not None)
        add_action(
            menu,
            "Branch from here: edit a copy, then start a new run",
            lambda: self.keep(shown, True),
            enabled=bool(moment),
        )
        menu.addSeparator()
        add_action(menu, f"Overlay {_RESTARTS} restarts from other seeds", self.restart)
        add_action(menu, "Remove this run", self._remove, enabled=bool(moment))

    def restart(self, count: int = _RESTARTS) -> None:
        self.transport.pause()
        setup = self.setup
        if self.run is not None:
            first = self.run.training.first
            setup = replace(
                setup,
                options=replace(self.run.training.options, states=len(first.tags), end_state=first.has_end),
            )
        self.driver.restarts(setup, count)

    def keep(self, iteration: int | None, editable: bool = False) -> None:
        if (run := self.run) is None or iteration is None:
            return
        dataset = self.workspace.dataset if run.held_out is not None else None

        def work() -> Entry:
            at = run.offset + iteration
            return Entry(
                f"{run.name}, iteration {at}",
                run.model_at(iteration),
                dataset,
                editable=editable,
                iteration=at,
                run=run,
            ).warmed()

        def done(entry: Entry) -> None:
            self.workspace.add(entry)
            self.workspace.modified.emit()
            self.workspace.announced.emit(
                "Edit it, then start a new run in Learn from the current model."
                if editable
                else f"{entry.name} is now the current model."
            )
            if editable:
                self.workspace.go_to("model", table="transition", form="probabilities")

        self.workspace.work("keep", "Keeping the model", work, done)

    def _remove(self) -> None:
        self.workspace.runs = [each for each in self.workspace.runs if each is not self.run]
        self.workspace.modified.emit()
        self.show_run(None)

    def state(self) -> dict[str, Any]:
        shown = (
            {"run": self.workspace.runs.index(self.run), "position": self.transport.position}
            if self.run in self.workspace.runs
            else {}
        )
        return {"page": self.pages.tabs.value, "speed": self.speed.value, **shown}

    def restore(self, state: State) -> None:
        """A lesson's `start` begins a new run; `iteration` and `e_step` move to a stop, computing up to it."""
        self.pages.turn_to(state.get("page", self.pages.tabs.value))
        self._set_speed(state.get("speed", self.speed.value))
        if state.get("run") in range(len(self.workspace.runs)):
            self.show_run(self.workspace.runs[state["run"]])
            self.transport.slider.setValue(int(state.get("position", 0)))
        if "start" in state:
            options = EmOptions(
                **asdict(Setup().options)
                | {name: state[name] for name in asdict(EmOptions()) if name in state and name != "start"}
            )
            self.start(
                Setup(
                    state["start"],
                    state.get("learn_from", Setup.suited_to(self.workspace).text),
                    options,
                    state.get("tagged", 50),
                ),
                play=False,
            )
        if "iteration" in state:
            self._wanted_position = 2 * int(state["iteration"]) + bool(state.get("e_step"))
            self._carry_on()
        if state.get("restarts"):
            self.restart(int(state["restarts"]))
        if state.get("play") and not self.transport.is_playing:
            self.transport.toggle()

    def exports(self) -> list[Exportable]:
        if (charts := self.curves.charts) is None:
            return []
        if (run := self.run) is None:
            sheet = Sheet(
                "Training",
                ("pass", "loss per token", "held-out accuracy"),
                [(n, loss, None if right < 0 else right) for n, (loss, right) in enumerate(self.passes, 1)],
            )
            return [
                Exportable(
                    "training curve",
                    lambda: sheet,
                    lambda: ChartsFigure("Training", charts),
                    on_window_thread=True,
                )
            ]
        return [
            Exportable("history", run.history, lambda: ChartsFigure(run.name, charts), on_window_thread=True),
            *self.pages.exports(),
        ]

    def fill_export_menu(self, menu: QMenu) -> None:
        super().fill_export_menu(menu)
        if self.run is not None:
            add_action(
                menu,
                "Save the animation as a GIF…",
                partial(
                    exporting.ask_path,
                    self,
                    "Save the animation",
                    "baum-welch",
                    ["GIF (*.gif)"],
                    self.save_animation,
                ),
            )

    def save_animation(self, path: str, _filter: str = "") -> None:
        if self.run is not None:
            exporting.save_in_background(self.workspace, path, partial(save_animation, self.run, path))
