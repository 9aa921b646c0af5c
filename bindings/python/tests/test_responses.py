"""`extract` on the responses of the official SDKs."""

import pytest
import unfray
from anthropic.types import Message
from google.genai.types import GenerateContentResponse
from openai.types.chat import ChatCompletion
from openai.types.responses import Response


def responses(text, cut=False):
    """Each provider's response as a dict, as its SDK's object, and as that object's dump."""
    chat = {
        "choices": [{"finish_reason": "length" if cut else "stop", "message": {"content": text}}]
    }
    output = [{"type": "message", "content": [{"type": "output_text", "text": text}]}]
    newer = {"status": "incomplete" if cut else "completed", "output": output}
    content = [{"type": "text", "text": text}]
    claude = {"stop_reason": "max_tokens" if cut else "end_turn", "content": content}
    parts = [{"text": "[0]", "thought": True}, {"text": text}]
    candidate = {"finishReason": "MAX_TOKENS" if cut else "STOP", "content": {"parts": parts}}
    gemini = {"candidates": [candidate]}
    objects = [
        ChatCompletion.construct(**chat),
        Response.construct(**newer),
        Message.construct(**claude),
        GenerateContentResponse.model_validate(gemini),
    ]
    return [chat, newer, claude, gemini, *objects, *(it.model_dump() for it in objects)]


@pytest.mark.parametrize("response", responses('{"city": "Łódź"'))
def test_a_response_that_stopped_has_its_closers_repaired(response):
    assert unfray.extract(response) == {"city": "Łódź"}
    assert unfray.Extractor().report(response).span == (0, 15)


@pytest.mark.parametrize("response", responses('{"city": "Łódź"', cut=True))
def test_a_cut_response_is_truncated(response):
    with pytest.raises(unfray.TruncatedError):
        unfray.extract(response)
    with pytest.raises(unfray.TruncatedError):
        unfray.extract(response, finish_reason="stop")
    assert unfray.extract_many([response], finish_reasons=["stop"])[0].kind == "truncated"


def test_a_choice_has_its_finish_reason_and_a_message_takes_the_callers():
    choice = {"finish_reason": "stop", "message": {"role": "assistant", "content": "[1, 2"}}
    [choice] = ChatCompletion.construct(choices=[choice]).choices
    assert unfray.extract(choice) == unfray.extract(choice.message, finish_reason="stop") == [1, 2]


def test_tool_arguments_keep_their_order_and_digits():
    arguments = {"z": 10**30, "a": ["é", None, True]}
    block = {"type": "tool_use", "id": "t", "name": "f", "input": arguments}
    value = unfray.extract(Message.construct(stop_reason="tool_use", content=[block]))
    assert list(value.items()) == list(arguments.items())


def test_a_refusal_is_passed_on():
    response = ChatCompletion.construct(choices=[{"message": {"refusal": "I cannot."}}])
    with pytest.raises(unfray.NotFoundError, match="refused: I cannot"):
        unfray.extract(response)


@pytest.mark.parametrize("other", [None, b"[1]", 7, {"n": 1}, [1]])
def test_anything_else_is_a_type_error(other):
    with pytest.raises(TypeError, match="expected a str"):
        unfray.extract(other)
