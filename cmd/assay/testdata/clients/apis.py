"""Makes calls through the SDKs of Bedrock, Vertex, Ollama and OpenAI, with their default retries.

Reads a call from each line of standard input, and prints a line of JSON with what the SDK made of its reply.
"""

import functools
import json
import sys

import anthropic
import boto3
import botocore.auth
import botocore.awsrequest
import botocore.config
import botocore.credentials
import ollama
import openai

session = boto3.Session(region_name="us-east-1")
anthropic_http = anthropic.DefaultHttpxClient()
openai_http = openai.DefaultHttpxClient()


@functools.cache
def bedrock(url):
    """Sends the bearer key in the environment."""
    return session.client("bedrock-runtime", endpoint_url=url)


@functools.cache
def ollama_client(url):
    return ollama.Client(host=url)


def openai_client(call):
    return openai.OpenAI(base_url=call["url"] + "/v1", api_key="key", http_client=openai_http)


def user(content):
    return [{"role": "user", "content": content}]


def converse(call, got, client=None):
    client = client or bedrock(call["url"])
    request = {"modelId": call["model"], "messages": user([{"text": call["prompt"]}])}
    if not call["streamed"]:
        reply = client.converse(**request)
        for block in reply["output"]["message"]["content"]:
            for part in block.get("citationsContent", {}).get("content", [block]):
                got["text"] += part.get("text", "")
            got["reasoning"] += block.get("reasoningContent", {}).get("reasoningText", {}).get("text", "")
            if "toolUse" in block:
                got["arguments"] += json.dumps(block["toolUse"]["input"], separators=(",", ":"))
        got["finish"] = reply["stopReason"]
        return
    for event in client.converse_stream(**request)["stream"]:
        delta = event.get("contentBlockDelta", {}).get("delta", {})
        got["text"] += delta.get("text", "")
        got["reasoning"] += delta.get("reasoningContent", {}).get("text", "")
        got["arguments"] += delta.get("toolUse", {}).get("input", "")
        got["finish"] += event.get("messageStop", {}).get("stopReason", "")


def signed_converse(call, got):
    keys = {"aws_access_key_id": "AKIDCLIENT", "aws_secret_access_key": "fake"}
    config = botocore.config.Config(signature_version="v4")
    converse(call, got, session.client("bedrock-runtime", endpoint_url=call["url"], config=config, **keys))


def unsigned_converse(call, got):
    config = botocore.config.Config(signature_version=botocore.UNSIGNED)
    converse(call, got, session.client("bedrock-runtime", endpoint_url=call["url"], config=config))


def claude(client, call, got):
    request = {"model": call["model"], "max_tokens": 9, "messages": user(call["prompt"])}
    if call["streamed"]:
        with client.messages.stream(**request) as stream:
            for text in stream.text_stream:
                got["text"] += text
            message = stream.get_final_message()
    else:
        message = client.messages.create(**request)
    got["text"] = "".join(block.text for block in message.content if block.type == "text")
    calls = [block.input for block in message.content if block.type == "tool_use"]
    got["arguments"] = "".join(json.dumps(arguments, separators=(",", ":")) for arguments in calls)
    got["finish"] = message.stop_reason


def claude_on_bedrock(call):
    return anthropic.AnthropicBedrock(base_url=call["url"], aws_region="us-east-1", http_client=anthropic_http)


def claude_on_vertex(call):
    return anthropic.AnthropicVertex(
        base_url=call["url"] + "/v1", region="l", project_id="p", access_token="fake", http_client=anthropic_http
    )


def invoke(call, got):
    claude(claude_on_bedrock(call), call, got)


def vertex(call, got):
    claude(claude_on_vertex(call), call, got)


def completions(call, got):
    reply = openai_client(call).completions.create(model="m", prompt=call["prompt"], stream=call["streamed"])
    for chunk in reply if call["streamed"] else [reply]:
        for choice in chunk.choices:
            got["text"] += choice.text
            got["finish"] += choice.finish_reason or ""


def ollama_chat(call, got):
    reply = ollama_client(call["url"]).chat("m", user(call["prompt"]), stream=call["streamed"])
    for line in reply if call["streamed"] else [reply]:
        got["text"] += line.message.content
        for tool_call in line.message.tool_calls or []:
            got["arguments"] += json.dumps(tool_call.function.arguments, separators=(",", ":"))
        got["finish"] += line.done_reason or ""


def ollama_generate(call, got):
    reply = ollama_client(call["url"]).generate("m", call["prompt"], stream=call["streamed"])
    for line in reply if call["streamed"] else [reply]:
        got["text"] += line.response
        got["finish"] += line.done_reason or ""


def ollama_embed(call, _):
    ollama_client(call["url"]).embed("m", [call["prompt"]])


def count_converse(call, _):
    counted = {"converse": {"messages": user([{"text": call["prompt"]}])}}
    bedrock(call["url"]).count_tokens(modelId=call["model"], input=counted)


def count_invoke(call, _):
    claude_on_bedrock(call).messages.count_tokens(model=call["model"], messages=user(call["prompt"]))


def count_vertex(call, _):
    claude_on_vertex(call).messages.count_tokens(model=call["model"], messages=user(call["prompt"]))


def conversation_create(call, _):
    openai_client(call).conversations.create(items=user(call["prompt"]))


def conversation_items(call, got):
    for item in openai_client(call).conversations.items.list("conv_1").data:
        got["text"] += item.content[0].text


def signature(call, got):
    """Gives the signature that botocore makes for a request that was received."""
    sent = json.loads(call["prompt"])
    request = botocore.awsrequest.AWSRequest("POST", call["url"], sent["headers"], sent["body"].encode())
    request.context["timestamp"] = request.headers["x-amz-date"]
    signer = botocore.auth.SigV4Auth(
        botocore.credentials.Credentials("AKID", sent["secret"]), "bedrock", sent["region"]
    )
    got["text"] = signer.signature(signer.string_to_sign(request, signer.canonical_request(request)), request)


for line in sys.stdin:
    asked = json.loads(line)
    result = {"text": "", "reasoning": "", "arguments": "", "finish": ""}
    try:
        globals()[asked["client"]](asked, result)
    except Exception as error:  # noqa: BLE001
        result.update(error=str(error), kind=type(error).__name__)
    print(json.dumps(result), flush=True)
