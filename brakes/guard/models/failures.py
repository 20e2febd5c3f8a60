"""How a model's failure is put into words. None of them comes from the prompt or the key."""

import sys

from httpx2 import Request, Response

from brakes.guard.meter import current_meter
from brakes.guard.models import wire
from brakes.guard.models.attempt import model_request
from brakes.guard.stop import ProviderError, Stopped

SETUP_FIXES = {
    401: "did not accept the key (HTTP 401): check OPENAI_API_KEY",
    403: "denies this key access (HTTP 403): check OPENAI_API_KEY and the model's name",
    404: "does not know this model or path (HTTP 404): check the model's name and OPENAI_BASE_URL",
}


def provider_failure(request: Request, cause: str) -> BaseException:
    """What to raise when a model gives no usable reply."""
    meter, message = current_meter(), _describe(request, cause)
    if meter and (stop := meter.overdue() or (meter.cooperative and meter.halt("provider", message))):
        return Stopped(stop)
    return ProviderError(message)


def describe_sdk_error(error: BaseException) -> str | None:
    """Describe an error of the OpenAI SDK, if it is a model call's failure and not a wrong setting."""
    openai = sys.modules.get("openai")
    if openai is None or not isinstance(error, openai.APIError) or model_request(error.request) is None:
        return None
    if not isinstance(error, openai.APIStatusError):
        return _describe(error.request, type(error.__cause__ or error).__name__)
    return None if error.status_code in SETUP_FIXES else _describe(error.request, cause_of(error.response))


def cause_of(response: Response) -> str:
    code = wire.error_code(response.content)
    return f"HTTP {response.status_code}" + (f" ({code})" if code else "")


def name_model(request: Request) -> str:
    route, body = model_request(request) or (None, {})
    return f"{body.get('model')!r} at {route.endpoint if route else request.url.host}"


def _describe(request: Request, cause: str) -> str:
    meter = current_meter()
    where = f" in node {meter.node!r}" if meter and meter.node else ""
    return f"Model {name_model(request)} failed{where}: {cause}."
