//! `bench-merge FILE`: times the merging of each `[text, chunks]` that FILE lists, and serde_json on
//! the first text.

use serde_json::{Value, json};
use unfray::merge::{Format, merge};
use unfray_bench::least_time;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let file = std::env::args().nth(1).ok_or("usage: bench-merge FILE")?;
    let replies: Vec<(String, Vec<String>)> = serde_json::from_slice(&std::fs::read(file)?)?;
    let mut ours = Vec::new();
    for (text, chunks) in &replies {
        if merge(chunks, Format::Auto)?.text() != text {
            return Err("unfray gave a wrong answer".into());
        }
        ours.push(least_time(|| merge(chunks, Format::Auto)));
    }
    let theirs = least_time(|| serde_json::from_str::<Value>(&replies[0].0));
    println!("{}", json!([ours, theirs]));
    Ok(())
}
