"""Guard an ordinary writer-reviewer graph whose reviewer is never satisfied.

The models are scripted and served on loopback, so this needs no key: python examples/writer_reviewer.py
"""

from typing import TypedDict

from langchain_core.language_models import BaseChatModel
from langgraph.graph import END, START, StateGraph

from brakes.guard import Budget, Price, chat_model, guard, stop_of
from brakes.testing import BillingServer, Request


class State(TypedDict, total=False):
    topic: str
    draft: str
    review: str


def build_graph(model: BaseChatModel):
    def writer(state: State) -> State:
        prompt = f"Write a slogan for {state['topic']}. The last review said: {state.get('review', 'nothing')}"
        return {"draft": model.invoke(prompt).text}

    def reviewer(state: State) -> State:
        return {"review": model.invoke(f"Review this slogan, or say APPROVED: {state['draft']}").text}

    builder = StateGraph(State).add_sequence([writer, reviewer]).add_edge(START, "writer")
    builder.add_conditional_edges("reviewer", lambda state: END if state["review"] == "APPROVED" else "writer")
    return builder.compile()


def scripted_reply(request: Request) -> str:
    return "Bread worth waking up for." if request.text.startswith("Write") else "Make it punchier."


def main() -> None:
    with BillingServer(scripted_reply) as server:
        model = chat_model("openai:scripted", base_url=server.url, api_key="unused")
        app = guard(build_graph(model), Budget(calls=20, usd="0.01"), prices={"scripted": Price(input=1, output=2)})
        out = app.invoke({"topic": "a bakery"})

    print(stop_of(out))
    print(f"Kept draft: {out['draft']}")
    print(f"Kept review: {out['review']}")
    print(f"The server billed {server.bill.requests} calls, ${server.bill.usd}.")


if __name__ == "__main__":
    main()
