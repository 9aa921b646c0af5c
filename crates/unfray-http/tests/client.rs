//! What only Rust callers use. Each wire format and fault is tested through the command, in `tests/ask`.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpListener;
use std::ops::ControlFlow;

use serde_json::json;
use unfray::ask::{Ask, FailureKind};
use unfray::provider::Provider;
use unfray_http::Client;

/// A client of a loopback server that streams these replies, three characters at a time.
fn client(script: &'static [(&str, &str)]) -> Client {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}/v1", listener.local_addr().unwrap());
    std::thread::spawn(move || {
        for ((text, reason), socket) in script.iter().zip(listener.incoming()) {
            let mut socket = BufReader::new(socket.unwrap());
            let head = socket.by_ref().lines().map(Result::unwrap).take_while(|it| !it.is_empty());
            let length =
                head.filter_map(|it| it.strip_prefix("content-length: ")?.parse::<usize>().ok());
            let mut body = vec![0; length.sum()];
            socket.read_exact(&mut body).unwrap();
            let deltas = text.as_bytes().chunks(3).map(String::from_utf8_lossy);
            let choices = deltas.map(|delta| json!({"delta": {"content": delta}}));
            let mut out =
                String::from("HTTP/1.1 200 OK\r\ncontent-type: text/event-stream\r\n\r\n");
            for choice in choices.chain([json!({"delta": {}, "finish_reason": reason})]) {
                out += &format!("data: {}\n\n", json!({"choices": [choice]}));
            }
            socket.get_mut().write_all(out.as_bytes()).unwrap();
        }
    });
    Client::new(Provider::OpenAi).base_url(url).api_key("sk-secret").retries(0)
}

fn question() -> Ask {
    Ask::new("m").user("Go.")
}

#[test]
fn what_does_not_deserialise_is_asked_for_again() {
    #[derive(serde::Deserialize)]
    struct Pet {
        legs: u8,
    }
    let client = client(&[("{legs: 400}", "stop"), ("{Legs: ", "length"), ("'4'}", "stop")]);
    assert_eq!(client.extract::<Pet>(question()).unwrap().legs, 4);
}

#[test]
fn a_stream_shows_one_text_with_a_reset_where_it_was_taken_back() {
    let client =
        client(&[("1. Stop it.\n2. Install the new vers", "length"), ("2. Install it.\n", "stop")]);
    let (mut shown, mut resets) = (String::new(), 0);
    let answer = client.stream(question(), |update| {
        if update.reset {
            (shown, resets) = (String::new(), resets + 1);
        }
        shown += update.delta();
        ControlFlow::Continue(())
    });
    assert_eq!((shown.as_str(), resets), ("1. Stop it.\n2. Install it.\n", 1));
    assert_eq!(answer.unwrap().text, shown);
}

#[test]
fn a_watcher_may_end_the_call() {
    let client = client(&[("One, two, three.", "stop")]);
    let error = client.stream(question(), |_| ControlFlow::Break(())).unwrap_err();
    assert_eq!((error.kind(), error.answer().text.as_str()), (FailureKind::Provider, "One"));
    assert!(!format!("{client:?} {error:?}").contains("secret"));
}

#[test]
fn urls_are_built_as_the_sdks_build_them() {
    for (provider, base, url) in [
        (Provider::OpenAi, "http://h/v1/", "http://h/v1/chat/completions"),
        (Provider::OpenAi, "http://h/v1/chat/completions?v=1", "http://h/v1/chat/completions?v=1"),
        (Provider::OpenAiResponses, "http://h/v1", "http://h/v1/responses"),
        (Provider::Anthropic, "http://h", "http://h/v1/messages"),
        (Provider::Anthropic, "http://h/v1", "http://h/v1/messages"),
        (
            Provider::Gemini,
            "http://h?v=1",
            "http://h/v1beta/models/m:streamGenerateContent?alt=sse&v=1",
        ),
    ] {
        assert_eq!(Client::new(provider).base_url(base).url("m", true), url);
    }
    for (provider, variable, url) in [
        (Provider::OpenAi, "OPENAI_BASE_URL", "https://api.openai.com/v1/chat/completions"),
        (Provider::Anthropic, "ANTHROPIC_BASE_URL", "https://api.anthropic.com/v1/messages"),
        (
            Provider::Gemini,
            "GOOGLE_GEMINI_BASE_URL",
            "https://generativelanguage.googleapis.com/v1beta/models/m:generateContent",
        ),
    ] {
        if std::env::var_os(variable).is_none() {
            assert_eq!(Client::new(provider).url("m", false), url);
        }
    }
}
