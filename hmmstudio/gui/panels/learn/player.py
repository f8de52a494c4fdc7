"""Plays, steps and rewinds a run, computing more of it whenever the end is reached."""

from dataclasses import dataclass

from PySide6.QtCore import QObject, Signal

from hmmstudio.core.errors import StudioError
from hmmstudio.gui.controller import Controller
from hmmstudio.gui.jobs import JobCancelled
from hmmstudio.gui.panels.learn.driver import Driver
from hmmstudio.gui.widgets.controls import Choice
from hmmstudio.gui.widgets.transport import Transport
from hmmstudio.workspace.run import Run
from hmmstudio.workspace.run_pictures import Move, Picture
from hmmstudio.workspace.views import Speed

_STOPS = 2  # an iteration: its model, and then the E-step under that model
_SPEEDS = {"slow": "Slow: E, then M", "steady": "Steady speed", "full": "Full speed"}
_MILLISECONDS = {"slow": 900, "steady": 240, "full": 240}
_STRIDES = {"slow": 1, "steady": _STOPS, "full": _STOPS}


@dataclass(frozen=True)
class Moment:
    run: Run
    iteration: int
    expecting: bool = False  # at the E-step that follows this iteration's model
    hurried: bool = False  # at full speed, fading would take processor time from the run


@dataclass(frozen=True)
class Still:
    """A moment with its picture, and the cells that its M-step moved most."""

    moment: Moment
    picture: Picture
    moves: list[Move]

    @classmethod
    def at_hand(cls, moment: Moment) -> "Still | None":
        """None if a long run has let one of the pictures go."""
        kept = moment.run.pictures
        earlier = kept.get(max(moment.iteration - 1, 0))
        picture = kept.get(moment.iteration)
        if earlier is None or picture is None:
            return None
        return cls._between(moment, earlier, picture)

    @classmethod
    def recomputed(cls, moment: Moment) -> "Still":
        """Slow: call it in the background."""
        earlier = moment.run.picture_at(max(moment.iteration - 1, 0))
        return cls._between(moment, earlier, moment.run.picture_at(moment.iteration))

    @classmethod
    def _between(cls, moment: Moment, earlier: Picture, picture: Picture) -> "Still":
        if moment.expecting:
            return cls(moment, picture, [])
        return cls(moment, picture, moment.run.shown.moved_most(earlier, picture))


class Player(QObject):
    moved = Signal()
    failed = Signal(str)
    run_wanted = Signal()  # Play was pressed, and there is no run yet

    def __init__(self, parent: QObject, controller: Controller) -> None:
        super().__init__(parent)
        self.run: Run | None = None
        self.was_cancelled = False
        self._wanted_position: int | None = None
        self.driver = Driver(self, controller)
        self.transport = Transport("Iteration", _MILLISECONDS["steady"])
        self.speed = Choice("Speed", _SPEEDS)
        self.driver.started.connect(self._started)
        self.driver.grew.connect(self._grew)
        self.driver.failed.connect(self._failed)
        self.transport.moved.connect(lambda: self.moved.emit())
        self.transport.more_wanted.connect(self._compute_more)
        self.transport.play_toggled.connect(self._play_toggled)
        self.speed.chosen.connect(self.set_speed)
        controller.rest_wanted.connect(self._rest)
        controller.lesson_ended.connect(self._rest)
        self.set_speed("steady")

    @property
    def moment(self) -> Moment | None:
        if self.run is None:
            return None
        iteration, stop = divmod(self.transport.position, _STOPS)
        return Moment(self.run, iteration, stop == 1, self.driver.is_busy or self._is_racing)

    @property
    def _is_racing(self) -> bool:
        return self.transport.is_playing and self.speed.value == "full"

    def set_speed(self, speed: Speed) -> None:
        self.speed.set_value(speed)
        self.transport.timer.setInterval(_MILLISECONDS[speed])
        self.transport.stride = _STRIDES[speed]
        if self.run is not None and self.transport.is_playing:
            self.driver.stop()

    def show_run(self, run: Run | None) -> None:
        """At its last iteration."""
        self.transport.pause()
        self.driver.stop()
        if run is not self.driver.untouched:
            self.driver.untouched = None
        self.run = run
        self.was_cancelled = False
        self._wanted_position = None
        self._extend_timeline()

    def go_to(self, iteration: int, expecting: bool = False) -> None:
        """Computes up to there first, if need be. The run itself may still be in the making."""
        self._wanted_position = _STOPS * iteration + int(expecting)
        self._carry_on()

    def scrub_to(self, iteration: float) -> None:
        """As numbered on the charts, and no further than the run has got."""
        if self.run is not None:
            self.transport.slider.setValue(_STOPS * (round(iteration) - self.run.offset))

    def play(self) -> None:
        if not self.transport.is_playing:
            self.transport.toggle()

    def _rest(self) -> None:
        self.transport.pause()
        self._wanted_position = None
        self.driver.stop(wait=self.run is not None)
        self._extend_timeline(self.transport.position)

    def _started(self, run: Run) -> None:
        self.run = run
        self.was_cancelled = False
        self._extend_timeline(0)
        self._carry_on()

    def _grew(self, run: Run) -> None:
        if run is self.run:
            self._extend_timeline()
            self._carry_on()

    def _carry_on(self) -> None:
        if (run := self.run) is None:
            return
        slider = self.transport.slider
        if (wanted := self._wanted_position) is not None:
            if wanted > slider.maximum() and not run.stopped:
                self.driver.advance(run, to_the_end=wanted >= _STOPS * run.training.options.iterations)
                return
            self._wanted_position = None
            slider.setValue(wanted)
        if run.stopped and slider.value() == slider.maximum():
            self.transport.pause()
        elif self._is_racing:
            self.driver.advance(run, to_the_end=True)

    def _extend_timeline(self, position: int | None = None) -> None:
        """To as far as the run has got. With no position, go to its newest model."""
        newest = 0
        last = 0
        self.transport.open_ended = self.run is None or self.run.stopped is None
        if self.run is not None:
            newest = _STOPS * self.run.last
            last = newest + int(self.transport.open_ended)  # no E-step follows the final model
        if position is None:
            position = newest
        self.transport.set_range(last, position)
        self.moved.emit()

    def _compute_more(self) -> None:
        self.was_cancelled = False
        if self.run is not None:
            self.driver.advance(self.run, to_the_end=self._is_racing)
        elif not self.driver.is_busy:
            self.run_wanted.emit()

    def _play_toggled(self, playing: bool) -> None:
        if playing and self.transport.position >= self.transport.slider.maximum() - 1:
            self._compute_more()
        elif not playing and self.run is not None:
            self.driver.stop()
            self._extend_timeline(self.transport.position)

    def _failed(self, error: StudioError) -> None:
        self.was_cancelled = isinstance(error, JobCancelled)
        self._rest()
        self._extend_timeline()  # the run may have got further than was last shown
        if not self.was_cancelled:
            self.failed.emit(str(error))
