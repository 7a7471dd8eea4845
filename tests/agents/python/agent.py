"""An agent on the openai package, written as it would be with no Petri. It names its own model."""
import json
import pathlib
import subprocess
import sys

from openai import OpenAI

BASH = {
    "name": "bash",
    "description": "Runs a shell command.",
    "parameters": {"type": "object", "properties": {"command": {"type": "string"}}, "required": ["command"]},
}

client = OpenAI()
messages = [
    {"role": "system", "content": pathlib.Path(__file__).with_name("AGENTS.md").read_text()},
    {"role": "user", "content": sys.stdin.read()},
]
for _ in range(50):
    tools = [{"type": "function", "function": BASH}]
    reply = client.chat.completions.create(model="scripted", messages=messages, tools=tools).choices[0].message
    messages.append(reply)
    if not reply.tool_calls:
        break
    for call in reply.tool_calls:
        command = json.loads(call.function.arguments)["command"]
        done = subprocess.run(["bash", "-c", command], capture_output=True, text=True)
        messages.append({"role": "tool", "tool_call_id": call.id, "content": done.stdout + done.stderr})
print(reply.content)
