//! `bench-ask REPLY`: times one round without its I/O, beside serde_json on the reply.

use std::error::Error;
use std::hint::black_box;

use serde_json::{Value, json};
use unfray::ask::Ask;
use unfray::provider::{Body, Response};
use unfray_bench::least_time;

fn main() -> Result<(), Box<dyn Error>> {
    let reply = std::fs::read_to_string(std::env::args().nth(1).ok_or("usage: bench-ask REPLY")?)?;
    let body = json!({"choices": [{"message": {"content": reply}, "finish_reason": "stop"}]});
    let body = body.to_string();
    let ask = Ask::new("m").user("Write the plan.").schema(&json!({"type": "object"}))?;
    let round = || -> Result<_, Box<dyn Error>> {
        let mut exchange = ask.clone().start()?;
        black_box(exchange.request());
        exchange.receive(Response::read(&Body::parse(&body)?.value()).ok_or("no response")?);
        Ok(exchange.finish()?)
    };
    let answer = round()?.value().ok_or("no value")?.to_string();
    assert_eq!(answer.parse::<Value>()?, reply.parse::<Value>()?);
    println!(
        "{}",
        json!([least_time(round), least_time(|| serde_json::from_str::<Value>(&reply))])
    );
    Ok(())
}
