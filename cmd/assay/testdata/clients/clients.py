"""Holds one conversation through each client, streamed and not, with its default retries.

The arguments are the gateway's URL and the user's turns. Prints a line of JSON for each conversation.
"""

import asyncio
import json
import sys

import agents
import anthropic
import openai

url, *turns = sys.argv[1:]
agents.set_tracing_disabled(True)
openai_client = openai.AsyncOpenAI(base_url=f"{url}/v1", api_key="key")
anthropic_client = anthropic.AsyncAnthropic(base_url=url, api_key="key")


async def openai_chat(model, messages, streamed):
    reply = await openai_client.chat.completions.create(model=model, messages=messages, stream=streamed)
    if not streamed:
        return reply.choices[0].message.content
    return "".join([chunk.choices[0].delta.content or "" async for chunk in reply])


async def openai_responses(model, messages, streamed):
    reply = await openai_client.responses.create(model=model, input=messages, stream=streamed)
    if not streamed:
        return reply.output_text
    return "".join([event.delta async for event in reply if event.type == "response.output_text.delta"])


async def anthropic_messages(model, messages, streamed):
    if not streamed:
        reply = await anthropic_client.messages.create(model=model, messages=messages, max_tokens=99)
        return reply.content[0].text
    async with anthropic_client.messages.stream(model=model, messages=messages, max_tokens=99) as stream:
        return await stream.get_final_text()


def agent_on(api):
    async def ask(model, messages, streamed):
        agent = agents.Agent(name="helper", model=api(model, openai_client))
        if not streamed:
            return (await agents.Runner.run(agent, messages)).final_output
        run = agents.Runner.run_streamed(agent, messages)
        async for _ in run.stream_events():
            pass
        return run.final_output

    return ask


CLIENTS = {
    "openai-chat": openai_chat,
    "openai-responses": openai_responses,
    "anthropic": anthropic_messages,
    "agents-chat": agent_on(agents.OpenAIChatCompletionsModel),
    "agents-responses": agent_on(agents.OpenAIResponsesModel),
}


async def converse(ask, model, streamed):
    messages, results = [], []
    for turn in turns:
        # As an agent does, keep a turn that failed.
        messages.append({"role": "user", "content": turn})
        try:
            text = await ask(model, messages, streamed)
        except (openai.APIError, anthropic.APIError, agents.ModelBehaviorError) as error:
            results.append({"error": str(error), "kind": type(error).__name__})
        else:
            messages.append({"role": "assistant", "content": text})
            results.append({"text": text})
    return results


async def main():
    for name, ask in CLIENTS.items():
        for streamed in (False, True):
            model = f"{name}-streamed" if streamed else name
            print(json.dumps({"model": model, "results": await converse(ask, model, streamed)}))


asyncio.run(main())
