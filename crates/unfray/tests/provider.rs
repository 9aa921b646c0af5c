//! Reading each provider's responses, and writing its messages.

use serde_json::{Value, json};
use unfray::provider::{Body, Finish, Image, Message, Provider, Response};
use unfray::{ErrorKind, Extractor};

/// The id, and the value or the error, which must be the same from either kind of tree.
fn outcome(response: &Value) -> (Option<String>, Result<String, (ErrorKind, String)>) {
    let text = response.to_string();
    let body = Body::parse(&text).unwrap();
    let read = Response::read(&body.value()).unwrap_or_else(|| panic!("not read: {text}"));
    assert_eq!(Response::read(&response).as_ref(), Some(&read));
    let value = read.report(&Extractor::new()).map(|report| report.value().to_string());
    (read.id.as_deref().map(Into::into), value.map_err(|it| (it.kind(), it.message().into())))
}

fn with_text(text: &str, [openai, responses, anthropic, gemini]: [&str; 4]) -> [Value; 6] {
    let details = (responses != "completed").then(|| json!({"reason": responses}));
    let status = if details.is_some() { "incomplete" } else { "completed" };
    [
        json!({"id": "x", "choices": [{"finish_reason": openai,
            "message": {"content": text, "reasoning_content": "[0]", "refusal": null}}]}),
        json!({"id": "x", "status": status, "incomplete_details": details, "error": null, "output": [
            {"type": "reasoning", "content": [{"text": "[0]"}]},
            {"type": "message", "phase": "commentary", "content": [{"text": "[0]"}]},
            {"type": "message", "content": [{"type": "output_text", "text": text}]}]}),
        json!({"id": "x", "type": "message", "stop_reason": anthropic, "content": [
            {"type": "thinking", "thinking": "[0]"}, {"type": "text", "text": text}]}),
        json!({"responseId": "x", "candidates": [{"finishReason": gemini,
            "content": {"parts": [{"text": "[0]", "thought": true}, {"text": text}]}}]}),
        json!({"id": "x", "done": true, "done_reason": openai, "message": {"content": text}}),
        json!({"id": "x", "done": true, "done_reason": openai, "response": text}),
    ]
}

const STOPPED: [&str; 4] = ["stop", "completed", "end_turn", "STOP"];
const CUT: [&str; 4] = ["length", "max_output_tokens", "max_tokens", "MAX_TOKENS"];

#[test]
fn the_finish_reason_decides_whether_a_missing_closer_is_a_slip() {
    for response in with_text(r#"{"n": "a""#, STOPPED) {
        assert_eq!(outcome(&response), (Some("x".into()), Ok(r#"{"n":"a"}"#.into())));
    }
    for response in with_text(r#"{"n": "a""#, CUT).into_iter().chain(with_text("[1, 2", ["new"; 4]))
    {
        assert_eq!(outcome(&response).1.unwrap_err().0, ErrorKind::Truncated, "{response}");
    }
}

fn with_call(cut: bool) -> [Value; 5] {
    let ([openai, responses, anthropic, gemini], arguments) =
        if cut { (CUT, r#"{"n": 1,"#) } else { (STOPPED, r#"{"n": 1}"#) };
    [
        json!({"choices": [{"finish_reason": openai, "message": {"content": "See [0]",
            "tool_calls": [{"function": {"arguments": arguments}}]}}]}),
        json!({"status": responses, "output": [{"type": "function_call", "arguments": arguments}]}),
        json!({"stop_reason": anthropic, "content": [{"type": "text", "text": "{\"a\": 0}"},
            {"type": "tool_use", "input": {"n": 1}}]}),
        json!({"candidates": [{"finishReason": gemini,
            "content": {"parts": [{"functionCall": {"args": {"n": 1}}}]}}]}),
        json!({"done": true, "done_reason": openai, "message": {"content": "",
            "tool_calls": [{"function": {"arguments": {"n": 1}}}]}}),
    ]
}

#[test]
fn tool_arguments_win_over_text_and_a_cut_call_is_never_whole() {
    for response in with_call(false) {
        assert_eq!(outcome(&response).1.as_deref(), Ok(r#"{"n":1}"#), "{response}");
    }
    for response in with_call(true) {
        assert_eq!(outcome(&response).1.unwrap_err().0, ErrorKind::Truncated, "{response}");
    }
    let two = json!({"stop_reason": "tool_use", "content": [
        {"type": "tool_use", "input": {"n": 1}}, {"type": "tool_use", "input": {"n": 2}}]});
    assert_eq!(outcome(&two).1.as_deref(), Ok(r#"[{"n":1},{"n":2}]"#));
}

#[test]
fn batch_lines_keep_the_callers_id() {
    let [chat, responses, anthropic, gemini, ..] = with_text("[1]", STOPPED);
    for line in [
        json!({"id": "b", "custom_id": "7", "response": {"status_code": 200, "body": chat}, "error": null}),
        json!({"custom_id": 7, "response": {"body": responses}}),
        json!({"custom_id": "7", "result": {"type": "succeeded", "message": anthropic}}),
        json!({"key": "7", "response": gemini}),
        json!({"key": "7", "status": "", "request": {}, "response": gemini}),
    ] {
        assert_eq!(outcome(&line), (Some("7".into()), Ok("[1]".into())), "{line}");
    }
}

#[test]
fn failures_and_refusals_pass_on_the_providers_words() {
    let error = json!({"message": "expired"});
    for line in [
        json!({"custom_id": "7", "response": null, "error": error}),
        json!({"custom_id": "7", "response": {"status_code": 400, "body": {"error": error}}}),
        json!({"custom_id": "7", "result": {"type": "errored", "error": {"type": "error", "error": error}}}),
        json!({"custom_id": "7", "result": {"type": "expired"}}),
        json!({"status": "expired", "request": {}, "response": {}}),
        json!({"error": "expired"}),
        json!({"status": "failed", "output": [], "error": error}),
        json!({"choices": [{"message": {"content": "[1]"}, "error": error}]}),
        json!({"choices": [{"message": {"content": null, "refusal": "It expired [1]"}}]}),
        json!({"promptFeedback": {"blockReason": "expired"}}),
    ] {
        let (kind, message) = outcome(&line).1.unwrap_err();
        assert!(kind == ErrorKind::NotFound && message.contains("expired"), "{line}: {message}");
    }
}

#[test]
fn other_records_are_not_responses() {
    for record in [
        json!({"response": "[1]"}),
        json!({"output": "[1]", "status": "ok"}),
        json!({"content": "[1]", "type": "message"}),
        json!({"question": "Which?", "choices": ["a", "b"], "response": "[1]"}),
        json!([1]),
    ] {
        assert_eq!(Response::read(&&record), None, "{record}");
    }
}

#[test]
fn a_body_is_never_repaired() {
    for text in ["", "7", "{a: 1}", "[1,]", "[1", "x [1]", "[1] x", "[1, ...]", "[True]", "[1 2]"] {
        assert!(Body::parse(text).is_err(), "{text}");
    }
    let body = Body::parse(r#" ["\frac \times", "\ud83d"] "#).unwrap();
    assert_eq!(
        body.value().to_string(),
        json!(["\u{c}rac \times", "\u{fffd}"]).to_string().replace("\\f", "\\u000c")
    );
}

#[test]
fn recorded_streams_and_bodies_of_a_real_server_are_read() {
    let mut cuts = 0;
    for line in include_str!("../../../tests/cases/llama-exchanges.jsonl").lines() {
        let case: Value = serde_json::from_str(line).unwrap();
        let (name, body) = (case["name"].as_str().unwrap(), case["body"].as_str().unwrap());
        if !name.contains("cut") || case["path"] == "/v1/responses" {
            continue;
        }
        let events = body.lines().filter_map(|line| line.strip_prefix("data: "));
        let mut nodes: Vec<Value> = events.filter_map(|it| serde_json::from_str(it).ok()).collect();
        let is_stream = !nodes.is_empty();
        nodes.extend(serde_json::from_str::<Value>(body));
        let read = |node| {
            if is_stream { Some(Response::read_event(&node)) } else { Response::read(&node) }
        };
        let pieces: Vec<_> = nodes.iter().filter_map(read).collect();
        assert!(pieces.iter().any(|piece| !piece.text.is_empty()), "{name}");
        assert_eq!(pieces.iter().rev().find_map(|it| it.finish), Some(Finish::Length), "{name}");
        cuts += 1;
    }
    assert!(cuts >= 4);
}

#[test]
fn messages_take_each_providers_form() {
    let image = Image::from_bytes(b"GIF89a").unwrap();
    let messages = [Message::system("S"), Message::user("Q").image(image), Message::assistant("A")];
    let wire = |provider: Provider| Value::Object(provider.messages(&messages));
    let url = "data:image/gif;base64,R0lGODlh";
    assert_eq!(
        wire(Provider::OpenAi),
        json!({"messages": [
        {"role": "system", "content": "S"},
        {"role": "user", "content": [{"type": "image_url", "image_url": {"url": url}}, {"type": "text", "text": "Q"}]},
        {"role": "assistant", "content": "A"}]})
    );
    assert_eq!(
        wire(Provider::OpenAiResponses),
        json!({"input": [
        {"role": "system", "content": "S"},
        {"role": "user", "content": [{"type": "input_image", "image_url": url, "detail": "auto"}, {"type": "input_text", "text": "Q"}]},
        {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": "A"}]}]})
    );
    assert_eq!(
        wire(Provider::Anthropic),
        json!({"system": "S", "messages": [
        {"role": "user", "content": [
            {"type": "image", "source": {"type": "base64", "media_type": "image/gif", "data": "R0lGODlh"}},
            {"type": "text", "text": "Q"}]},
        {"role": "assistant", "content": "A"}]})
    );
    assert_eq!(
        wire(Provider::Gemini),
        json!({"systemInstruction": {"parts": [{"text": "S"}]}, "contents": [
        {"role": "user", "parts": [{"inlineData": {"mimeType": "image/gif", "data": "R0lGODlh"}}, {"text": "Q"}]},
        {"role": "model", "parts": [{"text": "A"}]}]})
    );
    assert!(Image::from_bytes(b"<svg/>").is_err());
}

#[test]
fn a_choice_or_a_message_is_read_without_its_response() {
    let message = json!({"role": "assistant", "content": "[1]"});
    let item = json!({"type": "output_text", "text": "[1]"});
    for part in [
        json!({"role": "assistant", "tool_calls": [{"function": {"arguments": "[1]"}}]}),
        json!({"role": "assistant", "content": [{"type": "tool_use", "input": [1]}]}),
        json!({"role": "assistant", "type": "message", "content": [item]}),
        message.clone(),
    ] {
        assert_eq!(Response::read(&&part).unwrap().text, "[1]", "{part}");
    }
    let choice = json!({"message": message, "finish_reason": "length"});
    assert_eq!(Response::read(&&choice).unwrap().finish_reason.as_deref(), Some("length"));
    assert_eq!(Response::read(&&json!({"role": "user", "content": "[1]"})), None);
}

#[test]
fn a_providers_words_cannot_drive_a_terminal() {
    let failed = json!({"error": {"message": "a\u{1b}[2J\u{7}\u{9b}"}});
    let message = Response::read(&&failed).unwrap().reply().unwrap_err().to_string();
    assert_eq!(message, r"the request failed: a\u{1b}[2J\u{7}\u{9b}");
}

#[test]
fn the_pieces_of_other_choices_are_passed_over() {
    let chat = |index, text| json!({"choices": [{"index": index, "delta": {"content": text}}]});
    let gemini = |index, text| json!({"candidates": [{"index": index, "content": {"parts": [{"text": text}]}}]});
    for event in [chat, gemini] {
        let mut events = unfray::provider::Events::default();
        let pieces = [(0, "a"), (1, "x"), (0, "b")].map(|(index, text)| event(index, text));
        assert_eq!(String::from_iter(pieces.iter().map(|it| events.read(&it).unwrap())), "ab");
    }
}
