"""The researcher: a finding for each statement that the model is sure answers a question."""

from brakes.models.embedded.prompts import Answers, Plan
from brakes.models.embedded.selection import best_readings
from brakes.models.embedded.statements import read_statements
from brakes.schemas.handoffs import Finding, ResearchReport, ResearchTask


def plan_research(task: ResearchTask) -> Plan[ResearchReport]:
    # Everything that could be found was reported the first time, so a rejected fact is left to a person.
    rejected = {feedback.fact for feedback in task.rejected}
    questions = [question for question in task.questions if question.fact not in rejected]
    statements = read_statements(task.passages) if questions else []
    readings = [
        (question.fact, reading)
        for question in questions
        for reading in best_readings(question, statements, task.as_of, len(questions))
        if reading.tied
    ]

    def finish(answers: Answers) -> ResearchReport:
        findings = (
            Finding(
                fact=fact,
                document=each.statement.document,
                quote=each.statement.text,
                value=found[0],
                confidence=found[1],
            )
            for fact, each in readings
            if (found := each.result(answers))
        )
        return ResearchReport(escalate=None, findings=tuple(findings))

    return Plan([reading.prompt for _, reading in readings if reading.prompt], finish)
