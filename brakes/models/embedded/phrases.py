"""The words that could be a text fact, such as a name or a reference."""

import re
from collections.abc import Iterator, Sequence

from brakes.models.embedded import prompts
from brakes.models.embedded.entries import Entry, entries_in, opening_run, trim
from brakes.models.embedded.labels import words_beside
from brakes.models.embedded.prompts import MOST_OPTIONS, Answer
from brakes.models.embedded.seeker import Candidate, Check, Seeker
from brakes.models.embedded.statements import Statement, without_unticked
from brakes.rules.quotes import find_words
from brakes.schemas.handoffs import Finding
from brakes.schemas.values import is_missing

ENTRIES = 3  # that the model reads, of those whose labels are nearest the question
LABELLED = 0.3  # how near the question a label must be
CONTEXT = 1_000  # characters
_MOST = 12  # statements
_OPENING = 4  # lines, which say what a document is and whose
_SENTENCE = 20  # words
# A run of words in capitals, with what joins and ends such names.
_CAPITALISED = r"(?!(?:I|A|An|The|This|My|Our|Dear|Mr|Mrs|Ms|Dr)\b)\(?[A-Z][\w'’&.-]*\)?"
_NAME = re.compile(
    rf"{_CAPITALISED}(?:(?:\s(?:&\s)?|,\s(?=[A-Z]\w{{1,2}}\b\.?(?!\s[A-Z\d]))){_CAPITALISED})*(?<![a-z]{{4}}\.)"
)
_IS_NAME = re.compile(r"(?=.{4,90}\Z)[A-Z][^\s\d:]*(?:\s(?:[A-Z(&][^\s\d:]*|of|and))*")


class Passage:
    """What the model reads to find a fact's words. It chooses among what code offers, and also writes its own."""

    def __init__(self, seeker: Seeker, statements: Sequence[Statement]) -> None:
        self._seeker = seeker
        entries = (entry for each in statements for entry in entries_in(each) if _is_stated(entry))
        self._entries = sorted(entries, key=lambda each: -self._fit(each.label))
        distinct = list({each.shown: each for each in reversed(self._entries)}.values())[::-1]
        labelled = [each for each in distinct[:ENTRIES] if self._fit(each.label) >= LABELLED]
        heads = [each for each in map(opening_run, _openings(statements)) if _IS_NAME.fullmatch(each.words)]
        self._statements = _nearest(seeker, statements, [each.statement for each in labelled])
        self._offered = [*labelled, *heads][:MOST_OPTIONS]
        self._found: dict[str, Candidate] = {}
        self.candidates = list(dict.fromkeys(map(self._candidate, self._offered)))
        text = "\n".join(_as_read(each, labelled) for each in self._statements)
        self._check(text, longest_head=max((len(each.words) for each in heads), default=0))
        self.prompts = [prompts.extract(seeker.wording, text)] if text else []
        self.prompts += [check.prompt for each in self.candidates for check in each.checks.values()]

    def _check(self, text: str, longest_head: int) -> None:
        wording = self._seeker.wording
        choice = prompts.choose(wording, text, [each.answer for each in self.candidates])
        for number, each in enumerate(self.candidates):
            each.checks = {"chosen": Check(choice, prompts.letter(number))}
            if each.label:
                each.checks["correct"] = Check(prompts.is_correct(wording, each.text, each.answer), "yes")
                each.checks["answers it"] = Check(prompts.is_answered(wording, each.text), "yes")
            else:
                each.signals |= {"a letterhead": 1.0, "the longest letterhead": float(len(each.answer) == longest_head)}

    def with_written(self, answer: Answer) -> list[Candidate]:
        """Every candidate, with what the model wrote wherever that stands in the passage word for word."""
        for words, chance in answer.likeliest:
            if is_missing(words) or not (places := list(self._places(words))):
                continue
            written = max(places, key=lambda each: self._seeker.nearness(each.statement.plain))
            whole = self._whole(written)
            candidate = self._candidate(whole)
            candidate.signals["written, as a chance"] += chance
            candidate.signals["written whole"] += chance * (whole.words == written.words)
        spoken = sum(each.signals["written, as a chance"] for each in self._found.values())
        for each in self._found.values():
            chance = each.signals["written, as a chance"]
            has_digits = any(map(str.isdigit, each.answer))
            each.signals |= {
                "written": prompts.log_odds(chance),
                "share of the written": chance / (spoken + 0.05),
                "unanswerable": answer.chance("unanswerable"),
                "of the written kind": sum(
                    likelihood * (any(map(str.isdigit, words)) == has_digits)
                    for words, likelihood in answer.likeliest
                    if words != "unanswerable"
                ),
            }
        return list(self._found.values())

    def _places(self, words: str) -> Iterator[Entry]:
        for each in self._statements:
            if span := find_words(each.text, words.strip(" .,")):
                entry = trim(Entry(each, each.start + span[0], each.start + span[1]))
                yield from filter(_is_stated, [entry])

    def _whole(self, part: Entry) -> Entry:
        """Part of an entry or of a name stands for all of it."""
        own = [each for each in (*self._offered, *self._entries) if each.statement is part.statement]
        for each in own:
            is_inside = each.start <= part.start and part.end <= each.end
            is_with_label = part.end == each.end and part.start < each.start and find_words(part.words, each.label)
            if (is_inside and not _is_prose(each)) or is_with_label or each.words == part.words:
                return each
        for name in _NAME.finditer(part.statement.line.text):
            if name.start() <= part.start and part.end <= name.end():
                # Capitals before a name may be a title, unless they open the line.
                return trim(part._replace(start=part.start if name.start() else 0, end=name.end()))
        return part

    def _fit(self, label: str) -> float:
        match = self._seeker.match(label)
        return (self._seeker.bearing(label) + match["accounted for"] + match["name covered"]) / 3

    def _candidate(self, entry: Entry) -> Candidate:
        seeker, statement, words = self._seeker, entry.statement, entry.words
        value = words.casefold()
        if value in self._found:
            return self._found[value]
        text = entry.shown if entry.label else without_unticked(statement.plain)
        finding = Finding(fact=seeker.asked.name, line=statement.line.number, value=words, confidence=0.0)
        candidate = self._found[value] = Candidate(statement, (finding,), value, text, words, label=entry.label)
        about = entry.label or words_beside(statement, entry.start, entry.end).replace("§", "")
        candidate.signals = seeker.match(about) | {
            "written, as a chance": 0.0,
            "written whole": 0.0,
            "sentence near": seeker.nearness(text),
            "value near": seeker.nearness(words),
            "named": float(seeker.is_named_by(entry.label)),
            "headed": float(entry.is_below),
            "a label": float(entry.is_label and not entry.is_below),
            "capitals": float(words[0].isupper()),
            "one word": float(len(words.split()) == 1),
            "repeats the question": seeker.match(words)["accounted for"],
            "a word of the question": seeker.match(words)["best known word"],
            "early": 1 / (1 + statement.place / 5),
        }
        candidate.signals |= {"table": 1.0} if entry.label else {}
        seeker.judge(candidate, entry.start, entry.end)
        return candidate


def _as_read(statement: Statement, labelled: Sequence[Entry]) -> str:
    """The model cannot follow a row's cells to their labels, so it is given the entries in the row's place."""
    entries = [each.shown for each in labelled if each.statement is statement and statement.line.is_row]
    return "\n".join(entries) or without_unticked(statement.plain).replace(" | ", " ")


def _is_prose(entry: Entry) -> bool:
    return any(word.islower() and len(word) > 3 for word in entry.words.split()) or "," in entry.words


def _is_stated(entry: Entry) -> bool:
    """Not so the words beside an unticked box."""
    stated = " ".join(without_unticked(entry.statement.text).replace("|", " ").split())
    return bool(entry.words) and entry.words in stated


def _nearest(seeker: Seeker, statements: Sequence[Statement], labelled: Sequence[Statement]) -> list[Statement]:
    """Those nearest the question and each document's opening, as far as there is room, in their own order."""
    ranked = sorted(statements, key=lambda each: -seeker.bearing(each.plain))
    chosen: set[Statement] = set()
    room = CONTEXT
    for each in (*labelled, *ranked[:1], *_openings(statements), *ranked):
        if each not in chosen and len(each.plain) <= room and len(chosen) < _MOST:
            chosen.add(each)
            room -= len(each.plain)
    return [each for each in statements if each in chosen]


def _openings(statements: Sequence[Statement]) -> list[Statement]:
    """A document's first lines, and its first sentence."""
    first = {each.line.document.name: each.line.number for each in reversed(statements)}
    heads = [each for each in statements if each.line.number < first[each.line.document.name] + _OPENING]
    sentence = next((each for each in statements if len(each.plain.split()) > _SENTENCE), None)
    return [*heads[:MOST_OPTIONS], *filter(None, [sentence])]
