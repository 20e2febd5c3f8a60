"""Each provider's own LangChain class, with its default settings, pointed at a BillingServer."""

import os
from importlib.metadata import version

from brakes.guard import chat_model

os.environ |= {"AWS_EC2_METADATA_DISABLED": "true", "AWS_CONFIG_FILE": os.devnull}
os.environ["AWS_SHARED_CREDENTIALS_FILE"] = os.devnull
AWS = {"region_name": "us-east-1", "aws_access_key_id": "dummy", "aws_secret_access_key": "dummy"}
SONNET = "us.anthropic.claude-sonnet-4-5-20250929-v1:0"
NAMES = {"anthropic": "claude-sonnet-4-6", "gemini": "gemini-2.5-pro", "ollama": "llama3.1"}
NAMES |= {"converse": SONNET, "invoke": SONNET, "chat": "m", "responses": "m", "azure": "prod"}
# Before version 4 it speaks gRPC, which no loopback HTTP server can answer.
FORMATS = [name for name in NAMES if name != "gemini" or int(version("langchain-google-genai")[0]) >= 4]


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
