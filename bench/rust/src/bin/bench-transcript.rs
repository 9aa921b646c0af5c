//! `bench-transcript FILE`: times the reading and rendering of a Markdown file, and counts its blocks.

use serde_json::json;
use unfray::transcript::{Renderer, parse};
use unfray_bench::least_time;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let file = std::env::args().nth(1).ok_or("usage: bench-transcript FILE")?;
    let markdown = std::fs::read_to_string(file)?;
    let coloured = Renderer::new().fragment(true);
    let plain = coloured.clone().highlight(false);
    let blocks = [parse(&markdown)?.len(), plain.render(&markdown)?.matches("<fieldset").count()];
    let times = json!({
        "parse": least_time(|| parse(&markdown)),
        "render": least_time(|| plain.render(&markdown)),
        "coloured": least_time(|| coloured.render(&markdown)),
        "blocks": blocks,
    });
    println!("{times}");
    Ok(())
}
