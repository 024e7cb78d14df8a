"""Stands in for a provider at http://127.0.0.1:8767/v1. Its model "large" knows every capital, and "small" knows two."""

import json
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

CAPITALS = {
    "Australia": "Canberra",
    "Canada": "Ottawa",
    "Kenya": "Nairobi",
    "Morocco": "Rabat",
    "New Zealand": "Wellington",
    "Nigeria": "Abuja",
    "Pakistan": "Islamabad",
    "Turkey": "Ankara",
}
KNOWN = {"large": list(CAPITALS), "small": ["Canada", "Kenya"]}


def answer(model: str, prompt: str) -> str:
    for country in KNOWN[model]:
        if country not in prompt:
            continue
        if "in a word" in prompt:
            return CAPITALS[country]
        return f"Thank you for asking. The capital of {country} is {CAPITALS[country]}."
    return "I do not know."


class Provider(BaseHTTPRequestHandler):
    def do_GET(self) -> None:
        """Say that the server is up."""
        self.send_response(204)
        self.end_headers()

    def do_POST(self) -> None:
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        prompt = " ".join(message["content"] for message in request["messages"])
        reply = answer(request["model"], prompt)
        completion = {
            "choices": [{"message": {"role": "assistant", "content": reply}, "finish_reason": "stop"}],
            "usage": {"prompt_tokens": len(prompt.split()), "completion_tokens": len(reply.split())},
        }
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps(completion).encode())

    def log_message(self, *_: object) -> None:
        """Keep the terminal for assay's output."""


ThreadingHTTPServer(("127.0.0.1", 8767), Provider).serve_forever()
