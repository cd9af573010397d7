"""Topics, tables and running commands for the tests of streams."""

import itertools
import json
import os
import signal
import subprocess
from contextlib import suppress
from pathlib import Path

from support.servers import wait_for

NAMES = (f"taxi{number}" for number in itertools.count())


class Topic:
    def __init__(self, kafka, partitions, name=None):
        """`partitions` are lists of events."""
        self.client, self.name, self.count = kafka.client, name or next(NAMES), len(partitions)
        self.url = kafka.url(self.name)
        self.client.create_topic(self.name, self.count)
        self.add(partitions)

    def add(self, partitions):
        for number, events in enumerate(partitions):
            self.client.send(self.name, number, [one.line() for one in events])

    def messages(self):
        return [message for i in range(self.count) for message in self.client.read(self.name, i)]

    def anomalies(self):
        return [list(map(str, json.loads(value).values())) for _, value in self.messages()]


class Table:
    def __init__(self, database, rights="ALL"):
        self.database, self.name = database, next(NAMES)
        self.url = database.create(self.name, rights)

    def rows(self):
        if ["taxi_traffic"] not in self.database.query(f"SHOW TABLES FROM {self.name}"):
            return []
        return sorted(self.database.query(f"SELECT * FROM {self.name}.taxi_traffic"))


def family_of(pid):
    """A process and its descendants, the youngest first."""
    family = [pid]
    with suppress(OSError):
        for task in Path(f"/proc/{pid}/task").glob("*/children"):
            for child in task.read_text().split():
                family = family_of(int(child)) + family
    return family


class Background:
    """A command that runs while the test goes on."""

    def __init__(self, geoshard, *arguments, ranks=1):
        self.log = geoshard.folder / f"{next(NAMES)}.log"
        with self.log.open("w") as log:
            self.process = subprocess.Popen(
                geoshard.command(*arguments, ranks=ranks),
                cwd=geoshard.folder,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
            )

    def said(self):
        return self.log.read_text()

    def wait_for(self, condition, what):
        wait_for(lambda: self.process.poll() is not None or condition(), what, 60)
        assert self.process.poll() is None, self.said()

    def kill(self):
        if self.process.poll() is None:
            for pid in family_of(self.process.pid):
                with suppress(ProcessLookupError):
                    os.kill(pid, signal.SIGKILL)
        self.process.wait()

    def stop(self):
        self.process.terminate()
        assert self.process.wait(60) == 0, self.said()
