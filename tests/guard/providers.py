"""Each provider's own LangChain class, with its default settings, pointed at a BillingServer."""

import json
import os
from functools import partial
from importlib import import_module
from importlib.metadata import version

import anthropic
import boto3
import ollama
import openai

from brakes.guard import chat_model

os.environ |= {"AWS_EC2_METADATA_DISABLED": "true", "AWS_CONFIG_FILE": os.devnull}
os.environ["AWS_SHARED_CREDENTIALS_FILE"] = os.devnull
AWS = {"region_name": "us-east-1", "aws_access_key_id": "dummy", "aws_secret_access_key": "dummy"}
SONNET = "us.anthropic.claude-sonnet-4-5-20250929-v1:0"
NAMES = {"anthropic": "claude-sonnet-4-6", "gemini": "gemini-2.5-pro", "ollama": "llama3.1"}
NAMES |= {"converse": SONNET, "invoke": SONNET, "chat": "m", "responses": "m", "azure": "prod"}
# Before version 4 it speaks gRPC, which no loopback HTTP server can answer.
FORMATS = [name for name in NAMES if name != "gemini" or int(version("langchain-google-genai")[0]) >= 4]
OTHERS = {
    "ollama embeddings": "nomic-embed-text",
    "gemini embeddings": "gemini-embedding-001",
    "titan embeddings": "amazon.titan-embed-text-v2:0",
    "vertex": "claude-sonnet-4-5@20250929",
    "llama": "meta.llama3-70b-instruct-v1:0",
    "mistral": "mistral.mistral-7b-instruct-v0:2",
    "titan": "amazon.titan-text-express-v1",
    "nova": "amazon.nova-lite-v1:0",
}
_INVOKE_BODIES = {
    **dict.fromkeys(["llama", "mistral"], lambda prompt: {"prompt": prompt}),
    **dict.fromkeys(["titan", "titan embeddings"], lambda prompt: {"inputText": prompt}),
    "nova": lambda prompt: {"messages": [{"role": "user", "content": [{"text": prompt}]}]},
}


def model_for(format, billing, max_tokens=None, retries=None):
    url, name = billing.url.removesuffix("/v1"), NAMES[format]
    options = {"num_predict" if format == "ollama" else "max_tokens": max_tokens} if max_tokens else {}
    if format in ("converse", "invoke"):
        from botocore.config import Config

        config = None if retries is None else Config(retries={"total_max_attempts": retries + 1})
        provider = "bedrock" if format == "invoke" else "bedrock_converse"
        return chat_model(f"{provider}:{name}", endpoint_url=url, config=config, **AWS, **options)
    if format == "ollama":
        return chat_model(f"ollama:{name}", base_url=url, **options)
    options |= {"api_key": "test-key"} | ({} if retries is None else {"max_retries": retries})
    if format == "azure":
        return chat_model(f"azure_openai:{name}", azure_endpoint=url, api_version="2024-10-21", **options)
    if format in ("chat", "responses"):
        return chat_model("openai:m", base_url=billing.url, use_responses_api=format == "responses", **options)
    return chat_model(f"{'google_genai' if format == 'gemini' else format}:{name}", base_url=url, **options)


def other_requests(billing):
    """The formats that no chat model above speaks, each as a function of a prompt, through the vendor's own SDK."""
    url = billing.url.removesuffix("/v1")
    aws = boto3.client("bedrock-runtime", endpoint_url=url, **AWS)
    gpt = openai.OpenAI(base_url=billing.url, api_key="test-key")
    claude = anthropic.AnthropicVertex(region="us-east5", project_id="p", access_token="dummy", base_url=billing.url)

    def invoke(model, body, prompt):
        return json.load(aws.invoke_model(modelId=model, body=json.dumps(body(prompt)))["body"])

    def invoke_streamed(model, prompt):
        return list(aws.invoke_model_with_response_stream(modelId=model, body=json.dumps({"prompt": prompt}))["body"])

    def vertex(prompt, stream=False):
        messages = [{"role": "user", "content": prompt}]
        return list(claude.messages.create(model=OTHERS["vertex"], max_tokens=900, messages=messages, stream=stream))

    requests = {
        "embeddings": lambda prompt: gpt.embeddings.create(model="m", input=prompt),
        "compaction": lambda prompt: gpt.responses.compact(model="m", input=prompt),
        "ollama embeddings": partial(ollama.Client(url).embed, OTHERS["ollama embeddings"]),
        "vertex": vertex,
        "vertex streamed": partial(vertex, stream=True),
        "llama streamed": partial(invoke_streamed, OTHERS["llama"]),
    }
    requests |= {name: partial(invoke, OTHERS[name], body) for name, body in _INVOKE_BODIES.items()}
    if "gemini" in FORMATS:
        client = partial(import_module("google.genai").Client, api_key="test-key", http_options={"base_url": url})
        gemini, on_vertex = client(vertexai=False), client(vertexai=True)
        requests["gemini embeddings"] = lambda prompt: gemini.models.embed_content(
            model=OTHERS["gemini embeddings"], contents=prompt
        )
        requests["gemini on vertex"] = lambda prompt: on_vertex.models.generate_content(
            model=NAMES["gemini"], contents=prompt
        )
    return requests
