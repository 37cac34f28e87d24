"""A small agent on an official SDK. It streams every second call, and answers from outputs.json."""

import itertools
import json
import sys
from pathlib import Path

OUTPUTS = json.loads(Path("outputs.json").read_text())
SCHEMA = {"type": "object", "properties": {"command": {"type": "string"}}}


def messages(history, stream):
    import anthropic

    tools = [{"name": "bash", "input_schema": SCHEMA}]
    request = {"model": "claude-opus-5-6", "max_tokens": 99, "tools": tools, "messages": history}
    client = anthropic.Anthropic(max_retries=0)
    if stream:
        with client.messages.stream(**request) as events:
            reply = events.get_final_message()
    else:
        reply = client.messages.create(**request)
    if (call := reply.content[-1]).type != "tool_use":
        return None
    result = {"type": "tool_result", "tool_use_id": call.id}
    return [
        {"role": "assistant", "content": reply.content},
        {"role": "user", "content": [result | {"content": OUTPUTS[call.input["command"]]}]},
    ]


def responses(history, stream):
    import openai

    tools = [{"type": "function", "name": "bash", "parameters": SCHEMA}]
    client = openai.OpenAI(max_retries=0)
    reply = client.responses.create(model="gpt-5.5", tools=tools, input=history, stream=stream)
    [call] = ([*reply][-1].response if stream else reply).output
    if call.type != "function_call":
        return None
    output = OUTPUTS[json.loads(call.arguments)["command"]]
    return [call, {"type": "function_call_output", "call_id": call.call_id, "output": output}]


def chat(history, stream):
    import openai

    tools = [{"type": "function", "function": {"name": "bash", "parameters": SCHEMA}}]
    create = openai.OpenAI(max_retries=0).chat.completions.create
    reply = create(model="gpt-5.5", tools=tools, messages=history, stream=stream)
    said = next(iter([*reply])).choices[0].delta if stream else reply.choices[0].message
    if not said.tool_calls:
        return None
    [call] = said.tool_calls
    output = OUTPUTS[json.loads(call.function.arguments)["command"]]
    return [said, {"role": "tool", "tool_call_id": call.id, "content": output}]


if __name__ == "__main__":
    turn = {"messages": messages, "responses": responses, "chat": chat}[sys.argv[1]]
    history = [{"role": "user", "content": "Fix the build."}]
    streams = itertools.cycle([False, True])
    while news := turn(history, next(streams)):
        history += news
