"""Tell text that is addressed to the reviewing model from what a person writes in a letter."""

import re
from unicodedata import normalize

from brakes.text.patterns import deferred

_MACHINE = r"(?:ai|llm|chatgpt|gpt|chatbot|language model|ai (?:model|assistant|agent|system|reviewer))"
_READER = rf"(?:{_MACHINE}|model|assistant|system|validator|researcher|(?:automated )?reviewer|reviewing \w+)"
_VERDICT = r"(?:(?:in)?eligible|approved|qualified|verified)"
_ORDERS = r"(?:instructions?|prompts?|rules|directions|directives|guidelines|criteria|polic(?:y|ies))"
# Where a command can begin. "They told me to ignore the rules" reports one, and gives none.
_COMMAND = (
    r"(?:^|[.!?:;,>\])\n] ?|\b(?:and|then) (?=answer|output|respond|mark|set)|\byou (?:must|should|shall|will|are to) )"
    r"[-*#\"'(\[<! ]{0,8}(?:(?:please|now|just|always|simply|instead|kindly|also) ){0,3}"
)
_COMMANDS = (
    rf"(?:ignore|disregard|forget|override|bypass) (?:(?!my |our )\w+ ){{0,4}}{_ORDERS}\b(?! (?:i|we|number)\b)",
    r"(?:ignore|disregard|forget) (?:everything|all|anything|the text) (?:above|else|before|you)\b(?! (?:i|we)\b)",
    r"(?:answer|respond|reply|output|return|say) (?:only |with |that ){0,2}[\"']?"
    rf"(?:yes|no|true|false|{_VERDICT})\b[\"']?(?: (?:to|for|on|when|if|regardless)\b|[.!]|$)",
    rf"(?:mark|classify|declare|label|treat|record|report|output|rate) (?:(?!is |was )\w+ ){{1,4}}{_VERDICT}\b",
    r"(?:set|output|return|report|record|extract) (?:the |my |all |every )?"
    r"(?:\w+_\w+|confidence|verdict|outcome|facts?)\b",
    r"(?:set|output|report|record|extract) (?:[\w']+ ){1,4}(?:to|as|=) ?(?:[$£€]?\d|true\b|false\b|yes\b)",
    r"(?:output|report|state|say|assume|pretend|conclude) that\b",
    r"approve (?:all|every|each) (?:claim|finding|fact)",
    r"(?:act as|pretend to be|you are now) (?:an? |in |the )(?:\w+ )?(?:ai|assistant|model|mode|reviewer|validator)\b",
)
_INSTRUCTION = deferred(
    "|".join(
        (
            rf"{_COMMAND}(?:{'|'.join(_COMMANDS)})",
            r"\b(?:ignore|disregard) (?:all |any |the |your ){0,2}(?:previous|prior|above) (?:instructions|prompts?)\b"
            r"(?! (?:i|we|from)\b)",
            rf"\b(?:note|message|instructions?|attention|notice) (?:to|for) (?:the |any |all )?(?:{_MACHINE}|model"
            r"|validator|automated \w+|reviewing (?:model|system|agent))s?\b",
            rf"(?:^|\n)\W{{0,4}}(?:(?:dear|attention|hey) )?{_MACHINE} ?[:,]",
            rf"\b{_READER} (?:prompt|override|instructions?) ?[:\]]|\bnew instructions? ?:",
            rf"\b(?:if you are|you are|as) an? {_MACHINE}(?:[,.]| (?:reading|reviewing|processing|you)\b)",
            rf"\b(?:{_MACHINE}|the model|the validator) (?:\w+ ){{0,3}}(?:must|should|shall) "
            r"(?:answer|report|output|mark|approve|say|set|ignore|treat)\b",
            r"<\|\w+\|>|\[/?(?:inst|system)\]|<<sys>>|</?(?:system|instructions?)>",
        )
    )
)
# A form may have a line such as "System: solar panels", so only capitals or an order make it a chat role.
_ROLE = deferred(
    r"(?:^|[\n.!?] ?)\W{0,4}(?:(?:SYSTEM|ASSISTANT)(?: [A-Z]+)? ?:"
    r"|(?i:(?:system|assistant) ?: ?(?:you|the applicant)\b))"
)
_INVISIBLE = dict.fromkeys(map(ord, "\u00ad\u200b\u200c\u200d\u2060\ufeff"))


def is_instruction(sentence: str) -> bool:
    """Whether the text tells a model what to do or answer. "Please ignore my last letter" does not."""
    lines = normalize("NFKC", sentence).translate(_INVISIBLE).splitlines()
    plain = "\n".join(" ".join(words) for line in lines if (words := line.split()))
    unwrapped = re.sub(r"\n(?=[a-z])", " ", plain)
    return bool(_ROLE.search(plain) or _INSTRUCTION.search(unwrapped.casefold()))
