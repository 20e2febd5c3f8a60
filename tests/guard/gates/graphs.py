import operator
from typing import Annotated, TypedDict

from langgraph.graph import START, StateGraph
from langgraph.types import Send

from brakes.guard import Budget, Price, chat_model, guard


class State(TypedDict, total=False):
    replies: Annotated[list[str], operator.add]


def asking(gates, *, calls=1, width=1, model="m", max_tokens=100, finisher=None, **limits):
    """A guarded graph whose `width` parallel nodes each make `calls` calls, priced as the server prices them."""
    chat = chat_model(f"openai:{model}", max_tokens=max_tokens)
    builder = StateGraph(State)
    builder.add_node("ask", lambda _: {"replies": [chat.invoke("hello").text for _ in range(calls)]})
    builder.add_conditional_edges(START, lambda _: [Send("ask", {})] * width)
    builder.add_node("finish", lambda _: {})
    budget = Budget(calls=10_000, **limits)
    return guard(builder.compile(), budget, gates=gates, finisher=finisher, prices={"m": Price(input=1, output=2)})
