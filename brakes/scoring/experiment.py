"""Report a score to LangSmith as an experiment."""

import os
import uuid
from datetime import UTC, datetime, timedelta

from langsmith import Client
from langsmith.utils import LangSmithError

from brakes.errors import SetupError
from brakes.schemas.decision import Decision
from brakes.schemas.policy import Policy
from brakes.scoring.facts import mark, tally
from brakes.scoring.labels import Labels
from brakes.scoring.score import Score
from brakes.wording import excerpt


def langsmith_client() -> Client:
    if not (os.environ.get("LANGSMITH_API_KEY") or os.environ.get("LANGCHAIN_API_KEY")):
        raise SetupError("--langsmith needs LANGSMITH_API_KEY")
    return Client(auto_batch_tracing=False)


def upload(client: Client, dataset: str, policy: Policy, score: Score) -> str:
    """Sends case ids, outcomes, scores and costs, but no value or document. Returns the experiment's name."""
    end = datetime.now(UTC)
    name, summary = f"{score.model} {end:%Y-%m-%d %H:%M:%S}", score.summary()
    wrong = {decision.id for _, decision in score.wrong_verdicts}
    rates = {key: summary[key] for key in ("accuracy", "wrong_verdict_rate")}
    rates |= {f"facts_{key}": rate for key, rate in tally(score.marked).items() if key.endswith("_rate")}
    rows = [
        {
            # The same case keeps its row, so that LangSmith can compare experiments.
            "row_id": str(uuid.uuid5(uuid.NAMESPACE_URL, f"{dataset}/{decision.id}")),
            "inputs": {"id": decision.id},
            "expected_outputs": {"outcome": labels.outcome},
            "actual_outputs": {"outcome": decision.outcome},
            "evaluation_scores": _scores(labels, decision, decision.id in wrong),
            "start_time": (end - timedelta(seconds=decision.used.seconds)).isoformat(),
            "end_time": end.isoformat(),
            "run_metadata": {"run_id": decision.run_id, "used": decision.used.model_dump(mode="json")},
        }
        for labels, decision in score.cases
    ]
    experiment = {
        "experiment_name": name,
        "dataset_name": dataset,
        "experiment_start_time": (
            end - timedelta(seconds=max(each.used.seconds for _, each in score.cases))
        ).isoformat(),
        "experiment_end_time": end.isoformat(),
        "experiment_metadata": {"model": score.model, "policy": policy.name, "policy_version": policy.version},
        "summary_experiment_scores": [
            {"key": key, "score": round(rate, 4)} for key, rate in rates.items() if rate is not None
        ],
        "results": rows,
    }
    try:
        client.request_with_retries("POST", "/datasets/upload-experiment", request_kwargs={"json": experiment})
    except LangSmithError as error:
        raise SetupError(f"LangSmith did not take the experiment: {excerpt(str(error), 200)}") from None
    return name


def _scores(labels: Labels, decision: Decision, is_wrong: bool) -> list[dict[str, object]]:
    scores = {"right": decision.outcome == labels.outcome, "wrong_verdict": is_wrong} if labels.outcome else {}
    counts = tally(mark(labels, decision))
    scores |= {f"facts_{key}": counts[key] for key in ("found", "suggested", "wrong") if counts["labels"]}
    return [{"key": key, "score": int(score)} for key, score in scores.items()]
