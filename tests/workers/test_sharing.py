"""How many processes there are, and how long they stay."""

import os
from types import SimpleNamespace

import psutil
import pytest

from codedossier.user_files import Tuning
from codedossier.workers import pool
from codedossier.workers.spare import Spare


@pytest.mark.parametrize(("is_plugged", "niceness", "size"), [(False, 5, 1), (False, 0, 3), (True, 5, 3), (None, 5, 3)])
def test_work_that_nobody_waits_for_keeps_to_one_process_on_battery(monkeypatch, is_plugged, niceness, size):
    monkeypatch.setattr(pool, "tuning", lambda: Tuning(workers=3))
    monkeypatch.setattr(psutil, "sensors_battery", lambda: SimpleNamespace(power_plugged=is_plugged))
    assert pool.WorkerPool(niceness=lambda: niceness).size == size


def test_requests_share_a_process_in_turn_and_never_at_once():
    spare = Spare()
    with spare.borrow() as first:
        kept = first.call(os.getpid)
    with spare.borrow() as second, spare.borrow() as third:
        assert second.call(os.getpid) == kept != (other := third.call(os.getpid))
    spare.close()
    assert not psutil.pid_exists(kept) and not psutil.pid_exists(other)
