import operator
import random
import string
from typing import Annotated, Any, TypedDict
from uuid import UUID

from langgraph.graph import END, START, StateGraph, add_messages

DRAFT = (
    "Our new kettle boils a litre of water in ninety seconds and switches itself off when it is lifted from the base."
)
DEMANDS = [
    "Make the tone warmer.",
    "Mention the warranty somewhere near the end.",
    "Too informal now, aim at professional buyers.",
    "Could we open with a question instead?",
    "Legal wants a disclaimer about hard water.",
    "Cut every adjective you can spare.",
    "Add a quote from a happy customer.",
    "It needs a stronger call to action.",
]
REWORDINGS = [
    "I could not find the invoice, so I will search the archive again.",
    "I will search the archive again, as I could not find the invoice.",
    "The invoice I could not find, so again I will search the archive.",
    "So I will search the archive for the invoice again; I could not find it.",
    "Again I could not find the invoice, and will search the archive.",
    "I could not find it in the archive, so I will search for the invoice again.",
]


ROUNDS = 40
FREE_KEYS = "i n count iteration attempt page x y draft feedback status queue tasks cursor request_id stamp document"
FREE_KEYS += " current_step last_id last_updated_at tokens_used tokens_left cost usage llm_calls time"
State = TypedDict(
    "State",
    {
        **dict.fromkeys(FREE_KEYS.split(), Any),
        "messages": Annotated[list, add_messages],
        "log": Annotated[list, operator.add],
        "total": Annotated[int, operator.add],
    },
    total=False,
)


def circle(*, schema=State, rounds=ROUNDS, **nodes):
    """The nodes in turn, for some rounds. Each is given the state and the number of the round."""
    builder, names, clock = StateGraph(schema), list(nodes), [0]
    for name, node in nodes.items():
        builder.add_node(name, lambda state, node=node: node(state, clock[0]))
    for name, following in zip([START, *names], names, strict=False):
        builder.add_edge(name, following)

    def again(_):
        clock[0] += 1
        return names[0] if clock[0] < rounds else END

    return builder.add_conditional_edges(names[-1], again).compile()


def uuid(number):
    return UUID(int=(number + 1) * 0x9E3779B97F4A7C15F39CC0605CEDC835 % 2**128, version=4)


def word(seed):
    return "".join(random.Random(seed).choices(string.ascii_lowercase, k=7))


def prose(seed, words=30, vocabulary=5000):
    chooser = random.Random(seed)
    return " ".join(word(chooser.randrange(vocabulary)) for _ in range(words))
