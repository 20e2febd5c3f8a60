"""The numbers and dates that could answer a question, each with what code can tell about it."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal
from itertools import combinations
from math import log
from operator import mul

from brakes.models.embedded import veto
from brakes.models.embedded.derived import asks_age, derived_from
from brakes.models.embedded.labels import head_of, name_of, words_beside
from brakes.models.embedded.seeker import Candidate, Seeker, Signals
from brakes.models.embedded.statements import Statement, without_unticked
from brakes.rules.evidence import check_findings
from brakes.rules.figures import amounts_in, could_be, periods_of
from brakes.rules.working import Rejected
from brakes.schemas.handoffs import Finding
from brakes.text.amounts import Amount
from brakes.text.dates import find_dates
from brakes.text.units import PERIOD
from brakes.text.words import stems

_BEFORE, _AFTER = 170, 90  # characters of a long sentence that the model reads around a figure
_ADDED_UP = 60  # amounts on a page, past which some two always add up to a third
_FIRST = re.compile(r"\b(?:first|initial\w*|original\w*|earliest)\b", re.IGNORECASE)
_AGED = re.compile(r"(?:\baged?(?: is| of)?|\bturned|\bI(?: am|['’]m)(?: \w+)?|\bold are you)\W*\Z", re.IGNORECASE)
_OLD = re.compile(r"[-\s]?(?:old|of age)\b|(?<=yo)|\s?y/o", re.IGNORECASE)
_STRAY_LETTER = re.compile(r"\.\d\d[Kk]\Z")  # a code or a misreading, far more often than thousands
_CENTS = re.compile(r"\d[\d,]*\.\d\d\b")
_ROUNDING = Decimal("0.015")
_FAR = Decimal("1.5")
_NEAR_ENOUGH = 0.15
_PAGE = 800  # characters
_PART = re.compile(r"\b(?:sub|pre|post|non|exc|before|other|part)", re.IGNORECASE)
_ALL = re.compile(r"\b(?:total|inc\b|incl|after|final|overall|all\b)", re.IGNORECASE)


@dataclass(frozen=True)
class Spot:
    """A place in a statement's line, and what research would say of it."""

    start: int
    end: int
    findings: tuple[Finding, ...]
    signals: Signals
    note: str = ""  # tells the model a value that code works out

    @property
    def is_converted(self) -> bool:
        return not self.signals.keys().isdisjoint(("converted", "multiplied"))


def figure_candidates(seeker: Seeker, statements: Sequence[Statement]) -> list[Candidate]:
    asked, candidates = seeker.asked, []
    lines = {each.line.number: each.line for each in statements}
    for statement in statements:
        spots = list(_dates(seeker, statement) if asked.fact.type == "date" else _amounts(seeker, statement))
        spots += [Spot(*each) for each in derived_from(seeker, statement, statements)]
        for spot in spots:
            try:
                evidence = check_findings(spot.findings, [lines[each.line] for each in spot.findings], asked, 0)
                value: object = evidence.between or evidence.value
            except Rejected:
                value = None  # It cannot be the answer, but it can show that another is not.
            candidates.append(_candidate(seeker, statement, spot, value))
    candidates = [each for each in candidates if not _restates(each, candidates)]
    candidates += _total_of_parts(seeker, candidates)
    _compare(seeker, candidates)
    return candidates


def _dates(seeker: Seeker, statement: Statement) -> Iterator[Spot]:
    asked, line = seeker.asked, statement.line
    for written in find_dates(line.text):
        days = written.days(asked.date_order, asked.fact.in_bounds)
        if _is_stated(statement, written.start) and (days or written.stretch):
            day = min(days or written.stretch or (), key=lambda each: abs(each.year - asked.as_of.year))
            finding = Finding(fact=asked.name, line=line.number, value=day.isoformat(), confidence=0.0)
            signals = {"date": 1.0, "rough": float(not days)}
            yield Spot(written.start, written.end, (finding,), signals)


def _amounts(seeker: Seeker, statement: Statement) -> Iterator[Spot]:
    asked, line = seeker.asked, statement.line
    for amount in amounts_in(line, asked.fact):
        if not (_is_stated(statement, amount.numeral.start) and could_be(amount, asked.fact, asked.measure)):
            continue
        number, end = amount.numbers[0], amount.end
        if line.text.startswith(": ", amount.end) and line.text[amount.end + 2 : amount.end + 3].isdigit():
            continue  # It is the end of a label.
        if line.is_row and _STRAY_LETTER.search(line.text, amount.numeral.start, amount.numeral.end):
            continue
        if asked.fact.type == "integer" and number % 1 and not amount.measure.unit:
            continue
        if amount.implied and not number:  # "no" means nothing without what there is none of
            end += len(re.match(r"(?:\s[\w-]+){0,2}", line.text[end:])[0])  # type: ignore[index]
        if number < 0 and line.is_row and _is_taken_off(statement, number):
            number = -number
        finding = Finding(fact=asked.name, line=line.number, value=float(number), confidence=0.0)
        yield Spot(amount.start, end, (finding,), _form(seeker, statement, amount, number))


def _is_stated(statement: Statement, at: int) -> bool:
    before = statement.line.text[statement.start : at]
    return statement.start <= at < statement.end and without_unticked(f"{before}§").endswith("§")


def _is_taken_off(statement: Statement, number: Decimal) -> bool:
    """A minus in a table marks a deduction, and not a debt, if what is left after it stands below."""
    text, at = statement.line.document.text, statement.line.start
    above, below = (
        {Decimal(each.replace(",", "")) for each in _CENTS.findall(part)}
        for part in (text[max(0, at - _PAGE) : at], text[statement.line.end :][:_PAGE])
    )
    left = {each + number for each in above if each + number > 0}
    return bool(left & below) or any(rest - other in below for rest in left for other in above | below if other)


def _form(seeker: Seeker, statement: Statement, amount: Amount, number: Decimal) -> Signals:
    """What the way that it is written says."""
    asked, given = seeker.asked, amount.measure
    wanted, line = asked.measure, statement.line
    digits = line.text[amount.numeral.start : amount.numeral.end]
    is_money, after = asked.fact.type == "money", line.text[amount.numeral.end : amount.numeral.end + 12].strip()
    spelt = re.sub(r"\W", "", (asked.fact.unit or "").casefold())
    own_unit = re.match(r"[a-zµμ]+\s?/\s?[a-z]+", after.casefold())
    has_unit = bool(spelt) and re.sub(r"\W", "", after.casefold()).startswith(spelt[:5])
    has_unit = has_unit or bool(given.unit and wanted.unit) or (given.percent and wanted.percent)
    is_age = bool(_AGED.search(line.text[: amount.start]) or _OLD.match(line.text, amount.end)) and not given.period
    by_document = is_money and wanted.period and not given.period and periods_of(line.document, asked.date_order)
    found = {
        "money-like": is_money and bool(given.currencies or re.search(r"[.,]\d\d\Z", digits)),
        "not money-like": is_money and not (given.currencies or amount.implied or re.search(r"[.,]\d\d\Z", digits)),
        "bare among cents": is_money
        and not given.currencies
        and "." not in digits
        and line.is_row
        and bool(_CENTS.search(line.document.text)),
        "cents, unasked": not is_money and not has_unit and bool(re.search(r"\.\d\d\Z", digits)),
        "percent missing": wanted.percent and not given.percent,
        "unit fits": has_unit,
        "unit missing": not is_money and bool(wanted.unit or wanted.percent or spelt) and not has_unit,
        "another unit": bool(own_unit and spelt and not has_unit and not given.period)
        or bool(given.unit and not wanted.unit),
        "converted": bool(given.unit and wanted.unit and given.unit != wanted.unit)
        or bool(wanted.period and {given.period or next(iter(by_document or ()), None)} - {None, wanted.period}),
        "an age": is_age and asks_age(seeker.question),
        "no age": asks_age(seeker.question) and not is_age,
        "an age, unasked": is_age and not asks_age(seeker.question),
        "period fits": bool(given.period and wanted.period),
        "period missing": bool(wanted.period and not given.period and not by_document and number),
        "period missing in a table": bool(
            wanted.period and not given.period and not by_document and (line.is_row or statement.field)
        ),
        "period unasked": bool(given.period and not wanted.period),
        "zero": not number and not amount.implied,
        "implied": amount.implied,
        "negative": number < 0,
        "a bound": bool(amount.bound) and not line.text[amount.start : amount.end].endswith("+"),
        "in words": not amount.implied and not any(map(str.isdigit, digits)),
        "denied": not amount.implied
        and veto.is_negated(line.text[max(statement.start, amount.start - 25) : amount.start]),
    }
    return {name: 1.0 for name, holds in found.items() if holds}


def _candidate(seeker: Seeker, statement: Statement, spot: Spot, value: object) -> Candidate:
    line, signals = statement.line, dict(spot.signals)
    written = " ".join(line.text[spot.start : spot.end].split())
    # The model cannot convert, so it reads the figure as code has converted it.
    shown = _as_asked(seeker, value, written) if spot.is_converted and value is not None else written
    if named := name_of(statement, spot.start, spot.end):
        label, heading, column, has_siblings = named
        # A heading is often misjudged, so it is shown only where it could tell something.
        if not veto.without_running(label).strip():  # It says when, and not what.
            label, heading = "", label or heading
        if label and not (has_siblings or veto.is_running_total(heading)):
            heading = ""
        about = f"{label} ({heading})" if label and heading else label or heading
        text, signals["table"] = f"{_without_period(about, spot)}: {shown}{spot.note}".lstrip(": "), 1.0
        signals |= _placed(seeker, label, heading, column)
        label = label or heading
    else:
        label = words_beside(statement, spot.start, spot.end)
        about = _without_period(label, spot).replace("§", shown)
        left, right = max(0, spot.start - _BEFORE), spot.end + _AFTER
        before = _without_period(line.text[left : spot.start], spot)
        text = " ".join(f"{before}{shown}{spot.note}{line.text[spot.end : right]}".split())
        signals["sentence near"] = seeker.nearness(text)
        clause = seeker.match(line.text[max(statement.start, left) : min(statement.end, right)])
        signals |= {
            f"clause {name}": clause[name] for name in ("question covered", "accounted for", "least known word")
        }
    signals |= seeker.match(about) | ({"worked out": 1.0} if spot.note or spot.is_converted else {})
    head = seeker.match(head_of(label) if named else label)
    signals |= {
        f"head {name}": head[name]
        for name in ("accounted for", "least known word", "best known word", "question covered")
    }
    signals["a part of it"] = float(bool(_PART.search(label)) and not _PART.search(seeker.question))
    signals["all of it"] = float(bool(_ALL.search(label)) and not _PART.search(label))
    is_running, asks_running = veto.is_running_total(about), veto.is_running_total(seeker.question)
    signals |= {
        "running total, unasked": float(is_running > asks_running),
        "no running total": float(asks_running > is_running),
    }
    candidate = Candidate(
        statement, spot.findings, value, text, spot.note.strip(" ()") or shown, signals, label=label, about=about
    )
    seeker.judge(candidate, spot.start, spot.end)
    return candidate


def _restates(candidate: Candidate, others: Sequence[Candidate]) -> bool:
    """As the second figure of "105 kg (231 lb)" does, to within its rounding."""
    value = candidate.value
    return (
        "converted" in candidate.signals
        and isinstance(value, Decimal)
        and any(
            each.statement.line == candidate.statement.line
            and "converted" not in each.signals
            and isinstance(each.value, Decimal)
            and abs(each.value - value) <= abs(value) * _ROUNDING
            for each in others
        )
    )


def _as_asked(seeker: Seeker, value: object, written: str) -> str:
    unit, period, *_ = seeker.asked.measure
    if isinstance(value, tuple):
        return written
    sign = next(iter(re.findall(r"[$£€¥₹]", written)), "")
    return f"{sign}{value:,}" + (f" {unit.name}s" if unit else "") + (f" a {period.name}" if period else "")


def _without_period(before: str, spot: Spot) -> str:
    """Less the words that gave a converted figure its own period, as in "monthly pay"."""
    return re.sub(rf"(?i){PERIOD}\s?(?=\D*\Z)", "", before, count=1) if spot.is_converted else before


def _total_of_parts(seeker: Seeker, candidates: Sequence[Candidate]) -> list[Candidate]:
    """Where several people have their own part of what is asked, no part is the answer. Their sum may be."""
    if not veto.asks_of_whole(seeker.question) or seeker.asked.fact.type != "money":
        return []
    own = [
        each
        for each in candidates
        if each.person not in ("", "we") and not each.objection and not veto.asks_of_whole(each.statement.text)
        if "table" not in each.signals and "period unasked" not in each.signals and "money-like" in each.signals
        if each.signals["sentence near"] >= _NEAR_ENOUGH or each.signals["near"] >= _NEAR_ENOUGH
    ]
    nearest = {
        each.person: each for each in sorted(own, key=lambda each: each.signals["near"] + each.signals["near a name"])
    }
    if len(nearest) < 2:
        return []
    for each in own:
        each.objection = "it is only one person's part"
    parts = [each for each in own if each in nearest.values()]
    findings = tuple(
        each.model_copy(update={"role": "add"}) if each.role == "answer" else each
        for part in parts
        for each in part.findings
    )
    lines = {each.statement.line.number: each.statement.line for each in candidates}
    try:
        evidence = check_findings(findings, [lines[each.line] for each in findings], seeker.asked, 0)
    except (Rejected, KeyError):
        return []
    signals = {
        name: sum(each.signals.get(name, 0) for each in parts) / len(parts) for part in parts for name in part.signals
    }
    # Another figure of one of them may be a further part, or no part at all.
    signals |= {"one of a group": 0.0, "worked out": 1.0, "added to later": float(len(own) > len(parts))}
    answer = f"{evidence.value:,} {seeker.asked.fact.unit or ''}".strip()
    text = " ".join(dict.fromkeys(each.text for each in parts)) + f" (Together that is {answer}.)"
    first = parts[0]
    return [
        Candidate(
            first.statement, findings, evidence.between or evidence.value, text, answer, signals, label=first.label
        )
    ]


def _placed(seeker: Seeker, label: str, heading: str, column: int) -> Signals:
    running = veto.is_running_total(seeker.question)
    return {
        "named": float(seeker.is_named_by(label) or seeker.is_named_by(heading)),
        "unlabelled": float(not label and not veto.without_running(heading).strip()),
        "heading accounted for": seeker.match(heading)["accounted for"] if label and heading else 0.0,
        "headed": float(bool(label and heading)),
        "later column": float(column > 0 and not running),
        "later column of a running total": float(column > 0 and running),
    }


def _compare(seeker: Seeker, candidates: list[Candidate]) -> None:
    """What a candidate's place among the others says: it recurs, comes first, or is what two others add up to."""
    counts = Counter(each.value for each in candidates)
    amounts = {each.value for each in candidates if isinstance(each.value, Decimal) and "money-like" in each.signals}
    amounts -= {Decimal(0)}
    pairs = list(combinations(amounts, 2)) if len(amounts) <= _ADDED_UP else []
    sums = {a + b for a, b in pairs}
    differences = {abs(a - b) for a, b in pairs}
    largest = max((each for each in amounts if counts[each] > 1), default=Decimal("NaN"))
    nearest = max((each.signals["near"] for each in candidates), default=0)
    close = [each for each in candidates if each.signals["near"] >= nearest - 0.15 and not each.objection]
    wants_first = bool(_FIRST.search(seeker.question))
    _compare_labels(seeker, candidates)
    for place, each in enumerate(candidates):
        is_first = bool(close) and each is close[0]
        each.signals |= {
            "recurs": log(counts[each.value]) if each.value else 0.0,
            "the only one, near": float(len(counts) == 1) * each.signals["near"],
            "the only one": float(len(counts) == 1),
            "the largest": float(each.value == max(amounts, default=None)),
            "the largest that recurs": float(each.value == largest),
            "rivals": log(len(counts)),
            "a sum": float(each.value in sums),
            "a difference": float(each.value in differences),
            "opens": float(place == 0),
            "early": 1 / (1 + each.statement.line.number / 5),
            "first of the near": float(is_first and not wants_first),
            "first, as asked": float(is_first and wants_first),
            "last of the near": float(bool(close) and each is close[-1] and len(close) > 1),
            "behind the nearest": nearest - each.signals["near"],
        }


def _compare_labels(seeker: Seeker, candidates: list[Candidate]) -> None:
    """A word of the question that few labels have tells them apart. Of two figures under one label, the far larger
    is a running total."""
    covered = [seeker.coverage(each.label) for each in candidates]
    worth = [max(word) / (1 + log(1 + sum(each > 0.7 for each in word))) for word in zip(*covered, strict=True)]
    twins: dict[frozenset[str], list[Decimal]] = defaultdict(list)
    keys = [
        stems(veto.without_running(each.label.partition("(")[0])) if "table" in each.signals else frozenset()
        for each in candidates
    ]
    for key, each in zip(keys, candidates, strict=True):
        if key and isinstance(each.value, Decimal) and each.value > 0:
            twins[key].append(each.value)
    asks_running = veto.is_running_total(seeker.question)
    for each, own, key in zip(candidates, covered, keys, strict=True):
        each.signals["telling words"] = sum(map(mul, own, worth)) / (sum(worth) or 1)
        if isinstance(each.value, Decimal) and (others := twins.get(key)):
            is_larger, is_smaller = each.value > min(others) * _FAR, each.value * _FAR < max(others)
            each.signals["the wrong twin"] = float(is_smaller if asks_running else is_larger)
            each.signals["the right twin"] = float(is_larger > is_smaller if asks_running else is_smaller > is_larger)
            if asks_running and is_larger:
                each.signals["no running total"] = 0.0
