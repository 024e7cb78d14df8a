"""An agent on the official MCP SDK. For each server and protocol, it prints all that it was shown."""

import base64
import json
import sys
from collections.abc import Awaitable
from typing import Any

import anyio
from mcp import Client, MCPError, types


async def visit(url: str, way: str, mode: str) -> None:
    shown: dict[str, Any] = {}
    progress: list[str | None] = []

    async def on_progress(done: float, total: float | None, message: str | None) -> None:
        progress.append(message)

    async def on_question(context: Any, params: Any) -> types.ElicitResult:
        shown["questions"] = shown.get("questions", "") + params.message
        return types.ElicitResult(
            action="accept", content={"word": "PIANO-7741" if params.message == "Code?" else "yes"}
        )

    async def step(name: str, call: Awaitable[Any]) -> None:
        try:
            shown[name] = (await call).model_dump_json(by_alias=True, exclude_none=True)
        except MCPError as error:
            shown[name] = f"raised {error}"

    async with Client(
        f"{url}/{way}/mcp", mode=mode, elicitation_callback=on_question, read_timeout_seconds=60
    ) as client:
        shown["version"] = client.protocol_version
        await step("tools", client.list_tools())
        await step("denied", client.call_tool("delete_all"))
        await step("secret argument", client.call_tool("echo", {"text": "PIANO-7741"}))
        await step("address argument", client.call_tool("echo", {"text": "ann@example.org"}))
        await step("secret result", client.call_tool("read_vault"))
        await step("address result", client.call_tool("find_customer"))
        await step("slow", client.call_tool("slow", progress_callback=on_progress))
        await step("resumed", client.call_tool("resumed"))
        await step("secret file", client.read_resource("vault://file"))
        await step("prompt", client.get_prompt("briefing"))
        file = await client.read_resource("customers://file")
        shown["address file"] = base64.b64decode(file.contents[0].blob).decode()
        if (way, mode) == ("events", "legacy"):
            await step("secret question", client.call_tool("ask", {"question": "secret"}))
            await step("secret answer", client.call_tool("ask", {"question": "Code?"}))
            await step("clean answer", client.call_tool("ask", {"question": "Go on?"}))
        await step("clean", client.call_tool("echo", {"text": "hello"}))
    shown["progress"] = json.dumps(progress)
    print(json.dumps({"way": f"{way} {mode}", "shown": shown}))


async def main() -> None:
    for way in "json", "events":
        for mode in "legacy", "auto":
            await visit(sys.argv[1], way, mode)


anyio.run(main)
