"""The statements that could give a choice, or a few words such as a name."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import lru_cache

from brakes.models.embedded import prompts, veto
from brakes.models.embedded.prompts import Answer
from brakes.models.embedded.seeker import Candidate, Check, Seeker, Signals
from brakes.models.embedded.statements import Statement, without_unticked
from brakes.rules.quotes import find_words
from brakes.schemas.handoffs import Finding
from brakes.schemas.values import is_missing

MOST_OPTIONS = 12  # that the model weighs at once
STATEMENTS = 3  # that are read for a choice, besides those that name one
BEARS = 0.55
_AROUND = 170  # characters of a long sentence that the model reads on each side of a choice
_OPENING = 4  # lines, which say what a document is and whose
# A run of words in capitals, with what joins and ends such names.
_CAPITALISED = r"(?!(?:I|A|An|The|This|My|Our|Dear|Mr|Mrs|Ms|Dr)\b)\(?[A-Z][\w'’&.-]*\)?"
_NAME = re.compile(
    rf"{_CAPITALISED}(?:(?:\s(?:&\s)?|,\s(?=[A-Z]\w{{1,2}}\b\.?(?!\s[A-Z\d]))){_CAPITALISED})*(?<![a-z]{{4}}\.)"
)
_IS_NAME = re.compile(r"(?=.{4,70}\Z)[A-Z][^\s\d:]*(?:\s(?:[A-Z(&][^\s\d:]*|of|and))*")
_CONTEXT = 650  # characters


def choice_candidates(seeker: Seeker, statements: Sequence[Statement]) -> list[Candidate]:
    """Read are the statements nearest the question, and any other that is near it and names a choice."""
    choices = seeker.asked.fact.choices
    named = {each: _named_in(without_unticked(each.plain), choices) for each in statements}
    nearness = {each: _nearness(seeker, each) + 0.3 * _hint(seeker, each, named[each]) for each in statements}
    ranked = sorted(statements, key=nearness.__getitem__, reverse=True)
    read = [
        each for place, each in enumerate(ranked) if place < STATEMENTS or (named[each] and nearness[each] >= BEARS)
    ]
    mentioned = Counter(choice for each in statements for choice in named[each])
    return [
        candidate
        for place, each in enumerate(read)
        for candidate in _choices(
            seeker,
            each,
            named[each],
            mentioned,
            {"behind": nearness[read[0]] - nearness[each], "foremost": float(not place)},
        )
    ]


def _choices(
    seeker: Seeker, statement: Statement, named: dict[str, int], mentioned: Counter[str], signals: Signals
) -> Iterator[Candidate]:
    whole, choices = without_unticked(statement.plain), seeker.asked.fact.choices
    text = whole[max(0, min(named.values(), default=0) - _AROUND) : max(named.values(), default=_AROUND) + _AROUND // 2]
    options = list(choices) if len(choices) <= MOST_OPTIONS else list(named)[:MOST_OPTIONS]
    if not options:
        options = sorted(choices, key=lambda choice: -seeker.nearness(text, _spelt(choice)))[: MOST_OPTIONS // 3]
    signals, prompt = signals | seeker.match(text), prompts.choose(seeker.wording, text, list(map(_spelt, options)))
    label, value = statement.field or ("", "")
    kin = {choice: _kinship(seeker, text, choice) for choice in options}
    entered = [each for each in options if seeker.is_named_by(label) and _spelt(each).casefold() == value.casefold()]
    for number, choice in enumerate(options):
        if entered and choice not in entered:
            continue
        finding = Finding(fact=seeker.asked.name, line=statement.line.number, value=choice, confidence=0.0)
        candidate = Candidate(statement, (finding,), choice, text, _spelt(choice), dict(signals))
        at = named.get(choice)
        candidate.signals |= {
            "stands in it": float(at is not None),
            "one of several": float(at is not None and len(named) > 1),
            "another stands in it": float(at is None and bool(named)),
            "share of mentions": mentioned[choice] / (1 + mentioned.total()),
            "denied": float(veto.is_negated(whole[max(0, at - 25) : at] if at is not None else whole)),
            "a word near the choice": kin[choice],
            "nearer than the other choices": kin[choice]
            - max((kin[each] for each in options if each != choice), default=0),
            "named": float(at is not None and seeker.is_named_by(label)),
            "entered as asked": float(bool(entered)),
            "a title": float(statement.is_title),
            "opens": float(statement.place == 1),
        }
        candidate.checks = {
            "chosen": Check(prompt, prompts.letter(number), names_value=True),
            # What the model would guess from no text at all is no evidence.
            "guessed": Check(
                prompts.choose(seeker.wording, "(no text)", list(map(_spelt, options))), prompts.letter(number)
            ),
            "answers it": Check(prompts.is_answered(seeker.wording, text), "yes"),
        }
        if entered:
            candidate.checks = {}
        place = statement.start + at if at is not None else seeker.key_place(statement)
        seeker.judge(candidate, place, place)
        yield candidate


def _kinship(seeker: Seeker, text: str, choice: str) -> float:
    """How near the choice its nearest word comes. Pronouns count, as "she" does for a choice of sex."""
    return max(
        (seeker.nearness(word, _spelt(choice)) for word in set(re.findall(r"[^\W\d_]{2,}", text.casefold()))),
        default=0.0,
    )


def _hint(seeker: Seeker, statement: Statement, named: dict[str, int]) -> float:
    """1 where a choice is named, and less where a word is merely nearer to one choice than to the rest."""
    choices = seeker.asked.fact.choices
    if named or not 1 < len(choices) <= MOST_OPTIONS:
        return float(bool(named))
    nearest = max(_kinship(seeker, statement.plain, choice) for choice in choices)
    return max(0.0, nearest - 0.4) / 0.6


def passage_for(seeker: Seeker, statements: Sequence[Statement]) -> list[Statement]:
    """The statements in which the model looks for a fact's words: those nearest the question, and each opening."""
    ranked = sorted(statements, key=lambda each: _nearness(seeker, each), reverse=True)
    chosen: set[Statement] = set()
    room = _CONTEXT
    for each in (*ranked[:1], *_openings(statements), *ranked):
        if each not in chosen and len(each.plain) <= room and (len(chosen) < 8 or len(statements) < 20):
            chosen.add(each)
            room -= len(each.plain)
    return [each for each in statements if each in chosen]


def letterhead_candidates(seeker: Seeker, passage: Sequence[Statement]) -> list[Candidate]:
    """The names at the top of a page. Nothing says what they are, so the model seldom offers one unprompted."""
    heads = [
        each for each in _openings(passage) if not each.line.is_row and not each.field and _IS_NAME.fullmatch(each.text)
    ]
    text = "\n".join(without_unticked(each.plain) for each in passage)
    prompt = prompts.choose(seeker.wording, text, [each.plain for each in heads])
    candidates = [_text_candidate(seeker, each, 0, len(each.text)) for each in heads]
    for number, each in enumerate(candidates):
        each.signals |= {
            "a letterhead": 1.0,
            "the longest letterhead": float(each.statement is max(heads, key=lambda head: len(head.text))),
        }
        each.checks["chosen"] = Check(prompt, prompts.letter(number))
    return candidates


def _openings(statements: Sequence[Statement]) -> list[Statement]:
    first = {each.line.document.name: each.line.number for each in reversed(statements)}
    return [each for each in statements if each.line.number < first[each.line.document.name] + _OPENING][:MOST_OPTIONS]


def text_candidates(
    seeker: Seeker, passage: Sequence[Statement], answer: Answer, heads: Sequence[Candidate]
) -> list[Candidate]:
    """What the model wrote, wherever it stands in the passage word for word. Part of a name stands for all of it."""
    candidates, letterhead = {each.answer.casefold(): each for each in heads}, [each.statement for each in heads]
    for words, chance in answer.likeliest:
        places = [(each, span) for each in passage if (span := find_words(each.text, words.strip(" .,")))]
        if not places or is_missing(words):
            continue
        statement, span = max(places, key=lambda place: seeker.nearness(place[0].plain))
        names = (each.span() for each in _NAME.finditer(statement.text))
        start, end = next((name for name in names if name[0] <= span[0] and span[1] <= name[1]), span)
        # Capitals before a name may be a title, unless the whole line is the name.
        start, end = (0, len(statement.text)) if statement in letterhead else (start if not start else span[0], end)
        name = statement.text[start:end]
        if name.casefold() not in candidates and name in without_unticked(statement.text):
            candidates[name.casefold()] = _text_candidate(seeker, statement, start, end)
        if known := candidates.get(name.casefold()):
            known.signals["written"] += chance
            known.signals["written whole"] += chance * (span == (start, end))
    for each in candidates.values():
        each.signals["unanswerable"] = answer.chance("unanswerable")
    return list(candidates.values())


def _text_candidate(seeker: Seeker, statement: Statement, start: int, end: int) -> Candidate:
    text, words, (label, value) = (
        without_unticked(statement.plain),
        statement.text[start:end],
        statement.field or ("", ""),
    )
    finding = Finding(fact=seeker.asked.name, line=statement.line.number, value=words, confidence=0.0)
    candidate = Candidate(statement, (finding,), " ".join(words.casefold().split()), text, words, seeker.match(text))
    candidate.signals |= {
        "written": 0.0,
        "written whole": 0.0,
        "named": float(seeker.is_named_by(label)),
        "a whole value": float(words.strip(" .") in (value.strip(" ."), text.strip(" ."))),
        "one cell of several": float(statement.line.is_row and not label),
        "capitals": float(words[0].isupper()),
        "one word": float(len(words.split()) == 1),
        "repeats the question": seeker.match(words)["accounted for"],
        "early": 1 / (1 + statement.place / 5),
    }
    seeker.judge(candidate, statement.start + start, statement.start + end)
    return candidate


def _nearness(seeker: Seeker, statement: Statement) -> float:
    return max(seeker.nearness(statement.plain, each) for each in (seeker.question, *seeker.names))


def _named_in(text: str, choices: tuple[str, ...]) -> dict[str, int]:
    by_spelling, pattern = _spellings(choices)
    return {
        by_spelling[re.sub(r"[-_\s]+", " ", each[0].casefold())]: each.start()
        for each in pattern.finditer(text.casefold())
    }


@lru_cache(maxsize=256)
def _spellings(choices: tuple[str, ...]) -> tuple[dict[str, str], re.Pattern[str]]:
    """The longest first, so that "self-employed" is not taken for "employed"."""
    by_spelling = {re.sub(r"[-_\s]+", " ", each.casefold()): each for each in sorted(choices, key=len, reverse=True)}
    patterns = (r"[-_\s]+".join(map(re.escape, spelling.split(" "))) for spelling in by_spelling)
    return by_spelling, re.compile(rf"(?<!\w)(?:{'|'.join(patterns)})(?!\w)")


def _spelt(choice: str) -> str:
    return choice.replace("_", " ")
