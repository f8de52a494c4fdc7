"""The Learn panel: Baum-Welch runs, and the passes of gradient training."""

from dataclasses import replace
from functools import partial

from PySide6.QtCore import QTimer
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QMenu

from hmmstudio.gui.controller import TRAINING, Controller
from hmmstudio.gui.exporting import Exportable, ask_path, charts_export
from hmmstudio.gui.figures.drawing import isolated
from hmmstudio.gui.panels.learn.animation import save_animation
from hmmstudio.gui.panels.learn.charts import charts_hint, charts_of, training_charts, training_sheet
from hmmstudio.gui.panels.learn.keeping import keep
from hmmstudio.gui.panels.learn.pages import PathsPage, PosteriorsPage, RunPage, StatesPage, TablesPage
from hmmstudio.gui.panels.learn.player import Moment, Player
from hmmstudio.gui.panels.learn.setup import EXPLAINED, SetupDialog
from hmmstudio.gui.panels.learn.status import caption_of, status_of, training_status
from hmmstudio.gui.panels.paged import Pages
from hmmstudio.gui.panels.panel import Panel
from hmmstudio.gui.widgets.controls import Choice, add_action, button, label, menu_button, tip
from hmmstudio.gui.widgets.curves import Curves
from hmmstudio.gui.widgets.layouts import backstage, card, column, row, splitter, toolbar
from hmmstudio.gui.widgets.transport import Transport
from hmmstudio.workspace.named_model import NamedModel, Passes
from hmmstudio.workspace.run import Run
from hmmstudio.workspace.run_setup import STARTS, Setup
from hmmstudio.workspace.views import LearnView, Start

_RESTARTS = 4
_QUICK_STARTS: tuple[Start, ...] = ("random", "clusters", "uniform", "dictionary", "model")


class LearnPanel(Panel[LearnView]):
    transport: Transport

    def __init__(self, controller: Controller) -> None:
        super().__init__(controller, "learn")
        self._setup: Setup | None = None
        self._passes_so_far: Passes = ()
        self._failure = ""  # why the run that was asked for could not be made
        self._sentence = ""  # in Decode, when the untouched run was made
        self._soon = QTimer(self, singleShot=True, interval=0)  # by then, a link may have started its own run
        self.player = Player(self, controller)
        self.transport = self.player.transport
        self.curves = Curves("Likelihood and accuracy")
        self.runs = Choice("Run")
        self.runs.setMinimumWidth(120)
        self.status = label(wrap=True)
        self.starts = {
            start: button(STARTS[start], partial(self._try_start, start), hint=EXPLAINED[start])
            for start in _QUICK_STARTS
        }
        self.new_run = button("New run…", self._ask_setup, hint="Every start, and all the options")
        self.more = menu_button("Run", self._fill_menu)
        self.tables = TablesPage(controller)
        self.pages: Pages[RunPage] = Pages(
            "View of the iteration",
            {
                "tables": ("A and B", self.tables),
                "posteriors": ("Posteriors", PosteriorsPage(controller)),
                "states": ("States", StatesPage(controller)),
                "paths": ("Every path", PathsPage(controller)),
            },
        )
        self._lay_out()
        self._connect()

    def _lay_out(self) -> None:
        self._starts_bar = toolbar(label("Start Baum-Welch from", "muted"), *self.starts.values())
        bar = toolbar(
            backstage(self.new_run),
            self.runs,
            None,
            self.pages.tabs,
            backstage(self.more),
            self.export_button(),
            grow=self.runs,
        )
        self._body = splitter((card(self.curves), 5), (self.pages, 11))
        controls = row(self.transport, self.player.speed, grow=self.transport)
        self.setLayout(
            column(
                backstage(self._starts_bar),
                bar,
                self.notice,
                self._body,
                self.status,
                controls,
                grow=self._body,
            )
        )

    def _connect(self) -> None:
        self.player.moved.connect(self.invalidate)
        self.player.failed.connect(self._fail)
        self._soon.timeout.connect(self._fill_empty_stage)
        self.player.run_wanted.connect(lambda: self.player.driver.start(self.setup))
        self.runs.chosen.connect(self._choose_run)
        self.curves.clicked.connect(self.player.scrub_to)
        self.controller.pass_finished.connect(self._follow_training)
        self.controller.runs_changed.connect(self._follow_runs)
        self.controller.corpus_changed.connect(self._follow_choice)
        self.controller.model_changed.connect(self._follow_choice)

    @property
    def run(self) -> Run | None:
        return self.player.run

    @property
    def setup(self) -> Setup:
        return self._setup or Setup.suited_to(self.workspace)

    @property
    def passes(self) -> Passes:
        """Of the gradient training that is under way, or else of the chosen model's."""
        if self.controller.jobs.is_running(TRAINING):
            return self._passes_so_far
        if (named := self.workspace.named_model) is None:
            return ()
        return named.passes

    @property
    def _is_untouched(self) -> bool:
        return self.run is not None and self.run is self.player.driver.untouched

    def showEvent(self, event: QShowEvent) -> None:
        if (
            self._is_untouched
            and self.setup.text == "sentence"
            and self._sentence != self.controller.sentence
        ):
            self._choose_run(None)
        super().showEvent(event)
        self._soon.start()

    def _fill_empty_stage(self) -> None:
        is_waiting = self.player.driver.is_busy or self.controller.jobs.is_running(TRAINING)
        is_settled = self.run is not None or self.passes or self._failure or self.player.was_cancelled
        if self.isVisible() and not is_waiting and not is_settled:
            self._preview()

    def _preview(self) -> None:
        self._sentence = self.controller.sentence
        self.player.driver.preview(self.setup)

    def _try_start(self, start: Start) -> None:
        self._setup = next(each for each in Setup.worth_trying(self.workspace) if each.start == start)
        self._choose_run(None)
        self._preview()

    def _fail(self, message: str) -> None:
        if self.run is None:
            self._failure = message
            self.invalidate()
        else:
            self.notice.say(message)

    def _choose_run(self, run: Run | None) -> None:
        if run is not self.run:
            self.controller.explain(None)
        self._failure = ""
        self.player.show_run(run)

    def _follow_runs(self) -> None:
        if self.run is not None and self.run not in self.workspace.runs and not self._is_untouched:
            self.player.show_run(None)
        self.invalidate()

    def _follow_choice(self) -> None:
        """A run stays in the list, but leaves the stage when it belongs to another corpus or example."""
        run = self.run
        named = self.workspace.named_model
        self._failure = ""
        if run is not None and named is not None and named.run_key == run.key:
            self._setup = replace(self.setup, start="model")
        elif (
            run is None
            or self._is_untouched
            or not run.belongs_with(self.workspace.dataset, self.workspace.model)
        ):
            self._setup = None
            self.player.show_run(None)
        self.invalidate()

    def _follow_training(self, passes: Passes) -> None:
        if self.controller.jobs.is_running(TRAINING):
            self._passes_so_far = passes
            self.player.show_run(None)

    def _ask_setup(self) -> None:
        SetupDialog(self, self.setup, self.workspace, self._start_and_play)

    def _start(self, setup: Setup, lent: bool = False) -> None:
        self._choose_run(None)
        self._setup = setup
        self.player.driver.start(setup, lent=lent)

    def _start_and_play(self, setup: Setup) -> None:
        self._start(setup)
        self.player.play()

    def _perturb(self, run: Run) -> None:
        first = run.training.given
        setup = replace(self.setup, start="model", options=run.training.options)
        self._choose_run(None)
        name = f"{first.origin.title or 'the same start'}, perturbed"
        self.player.driver.start(setup, NamedModel(name, first.perturbed(len(self.workspace.runs))))
        self.player.play()

    def restart(self, count: int = _RESTARTS, lent: bool = False) -> None:
        self.transport.pause()
        setup = self.setup
        if self.run is not None:
            training = self.run.training
            options = replace(
                training.options, states=len(training.first.tags), end_state=training.first.has_end
            )
            setup = replace(setup, options=options)
        self.player.driver.restarts(setup, count, lent)

    def refresh(self) -> None:
        moment = self.player.moment
        choices: dict[Run | None, str] = {run: run.name for run in self.workspace.runs}
        if moment is None:
            choices = {None: "Not started", **choices}
        elif self._is_untouched:
            choices[moment.run] = moment.run.name
        self._offer_starts()
        self.runs.set_choices(choices, self.run)
        for page in self.pages.pages.values():
            page.show_moment(moment)
        self._make_room_for_pages(moment is not None or not (self.passes or self._failure))
        self.status.clear()
        self.curves.setToolTip("")
        self.transport.caption.clear()
        if moment is not None:
            self._show_moment(moment)
        elif self.passes:
            self._show_passes(self.passes)
        elif self._failure or self.player.was_cancelled:
            self.curves.show_message(self._failure or "Choose a start, or press play.")
        else:
            self.curves.show_message("Making the first model…")
            self._soon.start()

    def _make_room_for_pages(self, is_wanted: bool) -> None:
        """They keep their room while a first model is being made, so that nothing jumps when it comes."""
        if self.pages.isHidden() == is_wanted:
            self.pages.setVisible(is_wanted)
            self.pages.tabs.setVisible(is_wanted)
            self._body.refresh()

    def _offer_starts(self) -> None:
        """A lesson chooses its own starts, and needs the room."""
        offered = {setup.start for setup in Setup.worth_trying(self.workspace)}
        for start, each in self.starts.items():
            each.setVisible(start in offered)
        self._starts_bar.setVisible(not self.controller.in_lesson)

    def _show_moment(self, moment: Moment) -> None:
        run = moment.run
        self.curves.show_charts(charts_of(run, self.workspace.runs, moment.iteration))
        self.curves.setToolTip(tip(charts_hint(run)))
        self.transport.caption.setText(caption_of(moment))
        self.status.setText(isolated(status_of(moment, self.player.was_cancelled)))
        self._show_notes(run)

    def _show_notes(self, run: Run) -> None:
        notes = [*run.training.notes, *(each.message for each in run.diagnoses)]
        remedies = []
        if any(each.kind == "symmetry" for each in run.diagnoses):
            remedies.append(("Perturb it", partial(self._perturb, run)))
        if (harm := run.harm()) and (best := run.best_held_out) is not None:
            notes.insert(0, harm)
            remedies.append(
                (f"Keep iteration {run.offset + best}", partial(keep, self.controller, run, best))
            )
        self.notice.say(" ".join(notes), remedies)

    def _show_passes(self, passes: Passes) -> None:
        named = self.workspace.named_model
        name = "Training"
        if named is not None and not self.controller.jobs.is_running(TRAINING):
            name = named.name
        self.status.setText(training_status(name, passes))
        self.curves.show_charts(training_charts(passes))

    def _fill_menu(self, menu: QMenu) -> None:
        if (moment := self.player.moment) is not None:
            run = moment.run
            keep_at = partial(keep, self.controller, run)
            add_action(menu, "Keep this iteration's model", partial(keep_at, moment.iteration))
            if (best := run.best_held_out) is not None:
                add_action(menu, "Keep the best held-out model", partial(keep_at, best))
            branch = partial(keep_at, moment.iteration, editable=True)
            add_action(menu, "Branch from here: edit a copy, then start a new run", branch)
            remove = partial(self.controller.close, run)
            add_action(menu, "Remove this run", remove, enabled=not self._is_untouched)
            menu.addSeparator()
        add_action(menu, f"Overlay {_RESTARTS} restarts from other seeds", self.restart)

    def view(self) -> LearnView:
        view = LearnView(page=self.pages.tabs.value, speed=self.player.speed.value)
        if (moment := self.player.moment) is None or self._is_untouched:
            return view
        place = self.workspace.runs.index(moment.run)
        return LearnView(run=place, iteration=moment.iteration, e_step=moment.expecting).over(view)

    def restore(self, view: LearnView) -> None:
        """A run that a lesson's step starts is the lesson's."""
        self.pages.turn_to(view.page or self.pages.tabs.value)
        self.player.set_speed(view.speed or self.player.speed.value)
        if view.run is not None:
            if view.run >= len(self.workspace.runs):
                return
            self.player.show_run(self.workspace.runs[view.run])
        if view.new_run is not None:
            self._start(Setup.asked_for(view.new_run, self.workspace), self.controller.in_lesson)
        elif view.iteration or view.play:
            self.player.driver.adopt(self.controller.in_lesson)
        if view.iteration is not None:
            self.player.go_to(view.iteration, view.e_step)
        if view.restarts:
            self.restart(view.restarts, self.controller.in_lesson)
        if view.play:
            self.player.play()

    def exports(self) -> list[Exportable]:
        if (charts := self.curves.charts) is None:
            return []
        if (run := self.run) is None:
            return [charts_export("training curve", "Training", charts, partial(training_sheet, self.passes))]
        return [charts_export("history", run.name, charts, run.sheet), *self.pages.current.exports()]

    def fill_export_menu(self, menu: QMenu) -> None:
        super().fill_export_menu(menu)
        if self.run is not None:
            add_action(menu, "Save the animation as a GIF…", partial(self._ask_animation, self.run))

    def _ask_animation(self, run: Run) -> None:
        def save(path: str, _filter: str) -> None:
            self.controller.save(path, partial(save_animation, run, path))

        ask_path(self, "Save the animation", "baum-welch", ["GIF (*.gif)"], save)
