"""An OpenAI Agents model that calls `refund` once, and then repeats the tool's result."""

import json

from agents import Model, ModelResponse, Usage
from openai.types.responses import ResponseFunctionToolCall, ResponseOutputMessage, ResponseOutputText


class ScriptedModel(Model):
    async def get_response(self, *, input, tools, **_):
        (tool,) = tools
        assert (tool.name, tool.description) == ("refund", "Refunds an order.")
        properties = tool.params_json_schema["properties"]
        assert {name: schema["type"] for name, schema in properties.items()} == {
            "order": "string",
            "amount": "number",
        }
        if input[-1].get("type") == "function_call_output":
            text = ResponseOutputText(type="output_text", text=input[-1]["output"], annotations=[])
            item = ResponseOutputMessage(
                id="1", type="message", role="assistant", status="completed", content=[text]
            )
        else:
            arguments = json.dumps({"order": "A-1001", "amount": 20})
            item = ResponseFunctionToolCall(
                type="function_call", call_id="call_0", name="refund", arguments=arguments
            )
        return ModelResponse(output=[item], usage=Usage(), response_id=None)

    def stream_response(self, *args, **kwargs):
        raise NotImplementedError


model = ScriptedModel()
