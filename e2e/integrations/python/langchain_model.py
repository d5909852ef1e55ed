"""A LangChain model that calls `refund` once, and then repeats the tool's result."""

from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage, ToolMessage
from langchain_core.outputs import ChatGeneration, ChatResult


class ScriptedModel(BaseChatModel):
    @property
    def _llm_type(self):
        return "scripted"

    def bind_tools(self, tools, **_):
        (tool,) = tools
        assert (tool.name, tool.description) == ("refund", "Refunds an order.")
        assert {name: schema["type"] for name, schema in tool.args.items()} == {
            "order": "string",
            "amount": "number",
        }
        return self

    def _generate(self, messages, stop=None, **_):
        if isinstance(messages[-1], ToolMessage):
            message = AIMessage(messages[-1].content)
        else:
            call = {"id": "call_0", "name": "refund", "args": {"order": "A-1001", "amount": 20}}
            message = AIMessage("", tool_calls=[call])
        return ChatResult(generations=[ChatGeneration(message=message)])


model = ScriptedModel()
