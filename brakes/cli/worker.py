"""`brakes worker`: take the cases of batches from a shared Postgres."""

import signal
import time
from contextlib import suppress
from typing import TYPE_CHECKING

import click

from brakes.cli.running import setup_options

if TYPE_CHECKING:
    from brakes.nodes.support.setup import Setup


@click.command("worker")
@click.option(
    "--concurrency",
    type=click.IntRange(1, 1024),
    default=8,
    show_default=True,
    metavar="N",
    help="Cases at once on each worker. The latest worker to start sets it for all.",
)
@setup_options
def command(concurrency: int, setup: "Setup") -> None:
    """Take the cases that `brakes review` puts in the Postgres at BRAKES_DATABASE_URL.

    On Ctrl-C or SIGTERM it finishes the cases that it has, then exits.
    """
    from brakes.batch.workers.queue import queue_url

    url = queue_url()
    from brakes.batch.workers.worker import Worker

    worker = Worker(url, setup, concurrency)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with worker:
        with suppress(KeyboardInterrupt):
            click.echo(f"Worker {worker.member.id} is ready for {concurrency} cases at once.", err=True)
            while True:
                time.sleep(3600)
        # A second signal ends the process at once, and the other workers take over its cases.
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, signal.SIG_DFL)
        click.echo("Finishing the cases in hand.", err=True)
