import random
import string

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


def word(seed):
    return "".join(random.Random(seed).choices(string.ascii_lowercase, k=7))


def prose(seed, words=30, vocabulary=5000):
    chooser = random.Random(seed)
    return " ".join(word(chooser.randrange(vocabulary)) for _ in range(words))
