"""Threads and a Dask cluster give the file that one job gives."""

import os
import signal
import socket

import pytest
from distributed import LocalCluster

import unwritten
from bench.datasets import noisy


@pytest.fixture(scope="module")
def train(tmp_path_factory):
    return noisy("knapsack", 20, "flipped").make(tmp_path_factory.mktemp("knapsack")) / "train"


@pytest.fixture(scope="module")
def alone(train):
    return str(unwritten.learn(train))


@pytest.fixture(scope="module")
def cluster():
    quiet = {"dashboard_address": "127.0.0.1:0", "scheduler_kwargs": {"dashboard": False}, "silence_logs": 60}
    with LocalCluster(n_workers=2, threads_per_worker=1, host="127.0.0.1", **quiet) as cluster:
        yield cluster


def test_two_jobs_give_the_same_file(train, alone):
    assert str(unwritten.learn(train, jobs=2)) == alone


def test_a_cluster_gives_the_same_file(train, alone, cluster):
    assert str(unwritten.learn(train, scheduler=cluster.scheduler_address)) == alone


def test_a_worker_that_is_killed_changes_nothing(train, alone, cluster):
    victims = [next(iter(cluster.workers.values())).pid]

    def progress(stage, share):
        if stage == "Choosing rules" and victims:
            os.kill(victims.pop(), signal.SIGKILL)

    assert str(unwritten.learn(train, scheduler=cluster.scheduler_address, progress=progress)) == alone
    assert not victims


def test_a_scheduler_that_does_not_answer_is_a_clear_error(train):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        with pytest.raises(unwritten.InputError, match="no Dask scheduler answers"):
            unwritten.learn(train, scheduler=f"tcp://127.0.0.1:{deaf.getsockname()[1]}")
