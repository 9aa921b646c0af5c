//! `bench-transcript FILE`: times the rendering of a Markdown file, and counts the blocks shown.

use serde_json::json;
use unfray::transcript::Renderer;
use unfray_bench::least_time;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let file = std::env::args().nth(1).ok_or("usage: bench-transcript FILE")?;
    let markdown = std::fs::read_to_string(file)?;
    let coloured = Renderer::new().fragment(true);
    let plain = coloured.clone().highlight(false);
    let times = json!({
        "plain": least_time(|| plain.render(&markdown)),
        "coloured": least_time(|| coloured.render(&markdown)),
        "blocks": plain.render(&markdown).matches("<fieldset").count(),
    });
    println!("{times}");
    Ok(())
}
