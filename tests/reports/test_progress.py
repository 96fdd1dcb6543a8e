import io
import sys
import threading

import pytest

from jaxrank.reports import progress
from jaxrank.reports.progress import shown, track, working


class Stream(io.StringIO):
    def __init__(self, terminal):
        super().__init__()
        self.terminal, self.changed = terminal, threading.Condition()

    def isatty(self):
        return self.terminal

    def write(self, text):
        with self.changed:
            self.changed.notify()
            return super().write(text)

    def shows(self, text):
        with self.changed:
            return self.changed.wait_for(lambda: text in self.getvalue(), timeout=60)


@pytest.fixture
def errors(monkeypatch):
    def attach(terminal=True, delay=0):
        monkeypatch.setenv("TERM", "xterm")
        monkeypatch.setattr(progress, "DELAY", delay)
        monkeypatch.setattr(sys, "stderr", Stream(terminal))
        return sys.stderr

    return attach


def test_long_work_shows_its_count_under_the_outer_task(errors):
    stream = errors()
    with shown(), working("Reading [red]"):
        assert stream.shows("Reading [red]")
        for member in track("abc", "Resampling"):
            if member == "c":
                assert stream.shows("2/3")


def test_short_work_shows_nothing(errors):
    stream = errors(delay=600)
    with shown():
        assert list(track(iter("abc"), "Resampling")) == ["a", "b", "c"]
    assert stream.getvalue() == ""


def test_nothing_is_drawn_in_a_pipe_or_for_a_library_call(errors):
    threads = threading.active_count()
    stream = errors()
    with working("Fitting"):
        assert threading.active_count() == threads
    stream.terminal = False
    with shown(), working("Fitting"):
        assert threading.active_count() == threads
    assert stream.getvalue() == ""


def test_an_interrupt_gives_the_cursor_back(errors):
    stream = errors()
    members = track(range(3), "Resampling")

    def interrupted():
        with shown():
            next(members)
            assert stream.shows("0/3")
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        interrupted()
    assert "\x1b[?25h" in stream.getvalue().rpartition("0/3")[2]
    assert sys.stderr is stream
