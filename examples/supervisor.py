"""Guard a supervisor that routes in circles, and one that gives up and calls it done.

The models are scripted, so this needs no key: python examples/supervisor.py
"""

from itertools import cycle
from typing import Literal

from langchain_core.language_models import BaseChatModel
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.types import Command

from brakes.guard import Budget, guard, stop_of, usage_of
from brakes.testing import ScriptedModel


class State(MessagesState):
    refunded: bool


def billing(state: State) -> dict:
    return {"messages": [("ai", "The parcel never arrived, so this is for shipping.")]}


def shipping(state: State) -> dict:
    return {"messages": [("ai", "The customer wants money back, so this is for billing.")]}


def build_graph(model: BaseChatModel):
    def supervisor(state: State) -> Command[Literal["billing", "shipping", "__end__"]]:
        choice = model.invoke([("system", "Who acts next: billing, shipping or nobody?"), *state["messages"]]).text
        return Command(goto="__end__" if choice == "nobody" else choice)

    builder = StateGraph(State).add_node(supervisor).add_node(billing).add_node(shipping)
    for source in (START, "billing", "shipping"):
        builder.add_edge(source, "supervisor")
    return builder.compile()


def main() -> None:
    for title, choices in [("Circles", cycle(["billing", "shipping"])), ("Gives up", ["billing", "nobody"])]:
        app = guard(build_graph(ScriptedModel(choices)), Budget(steps=100), done=lambda state: state["refunded"])
        out = app.invoke({"messages": [("user", "Refund my lost parcel.")], "refunded": False})
        stop = stop_of(out)
        print(f"{title}: stopped for {stop.reason!r} after {usage_of(out).calls} calls. {stop}")


if __name__ == "__main__":
    main()
