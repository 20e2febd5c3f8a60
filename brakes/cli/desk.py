"""`brakes desk`: serve the pages on which people finish cases."""

from pathlib import Path
from threading import Thread
from typing import TYPE_CHECKING

import click

from brakes.cli.answer import by_option
from brakes.cli.reading import reading_options
from brakes.cli.running import running_options, setup_options
from brakes.errors import InputError, SetupError

if TYPE_CHECKING:
    from brakes.files import Reading
    from brakes.nodes.support.setup import Setup
    from brakes.schemas.context import Context


@click.command("desk")
@click.argument("policy_path", metavar="POLICY", type=click.Path(path_type=Path))
@click.option("--port", type=click.IntRange(0, 65535), default=0, metavar="N", help="[default: any that is free]")
@click.option("--no-browser", is_flag=True, help="Only print the link.")
@click.option("--url", metavar="URL", help="The https:// address of your proxy, at which colleagues reach the desk.")
@by_option
@running_options
@click.option("--batch-usd", metavar="DOLLARS", help="Dollars for each upload.")
@setup_options
@reading_options
def command(
    policy_path: Path,
    port: int,
    no_browser: bool,
    url: str | None,
    by: str | None,
    batch_usd: str | None,
    context: "Context",
    setup: "Setup",
    reading: "Reading",
) -> None:
    """Open the cases of POLICY in a browser, to answer, override and write to applicants.

    It listens on this machine only, and prints a link that signs you in. The other options are for the cases that
    people add there, as in `brakes review`.
    """
    from brakes.schemas.base import parse
    from brakes.schemas.policy_file import load_policy
    from brakes.traces.detail import detail

    try:
        from brakes.batch.run import Options
        from brakes.desk.office import Office
        from brakes.desk.web.server import Server
    except ModuleNotFoundError as error:
        raise SetupError(f"the desk needs {error.name}, which comes with brakes and not with brakes-slim") from None

    if (level := detail()) != "full":
        raise SetupError(f"BRAKES_TRACES={level} stores nothing about a case, so the desk would have none; unset it")
    if reading.documents:
        raise InputError("--documents: at the desk, add the documents together with their spreadsheet")
    model = context.model if click.get_current_context().params["model"] else None
    batch = {"usd": parse(Options, {"usd": batch_usd}, "--batch-usd").usd}
    server = Server(Office(load_policy(policy_path), context, setup, reading, model, batch), port, url)
    link = server.link_for(by or "Owner")
    click.echo(link)
    click.echo("This link signs you in, so keep it to yourself. Ctrl-C closes the desk.", err=True)
    if not no_browser:
        # A browser that runs in the terminal would otherwise wait for a desk that waits for it.
        Thread(target=click.launch, args=[server.passing_link(link)], daemon=True).start()
    server.serve()
