"""Errors that are the caller's to fix. A run that is stopped is a result, not one of these."""


class BrakesError(Exception):
    """The message is one line and complete, so the command line prints it with no traceback."""


class InputError(BrakesError, ValueError):
    """A policy, case or file is wrong. The message reads `place: cause`."""


class SetupError(BrakesError):
    """A setting is wrong: a bad key, an unknown model, or a cap that cannot be held."""


def unsupported(package: str, cause: str) -> SetupError:
    return SetupError(
        f"guard() cannot hold its limits, as the installed {package} {cause}. "
        f"Upgrade brakes, or install an earlier {package}"
    )
