//! `--explain`: the reply, with each repair or the error underlined.

use std::io::{IsTerminal, Write};

use annotate_snippets::{AnnotationKind, Level, Renderer, Snippet};
use unfray::Report;

use crate::{Failure, io};

/// More marks than this are counted, not drawn.
const MOST_DRAWN: usize = 200;

pub fn draw(reply: &str, name: &str, outcome: &unfray::Result<Report<'_>>) -> Result<(), Failure> {
    // The same number of bytes, so that spans hold, but nothing that could drive a terminal.
    let harmless = |c: char| match c {
        '\n' | '\r' | '\t' => c,
        '\0'..='\u{7f}' if c.is_control() => '?',
        _ if c.is_control() => '¤',
        _ => c,
    };
    let reply: String = reply.chars().map(harmless).collect();
    let (level, title, marks) = match outcome {
        Ok(report) => {
            let repairs = report.repairs();
            let marks = repairs.iter().take(MOST_DRAWN).map(|repair| {
                let rule = repair.rule();
                AnnotationKind::Primary.span(repair.span()).label(format!(
                    "{}: {}",
                    rule.name(),
                    rule.summary()
                ))
            });
            let count = match repairs.len() {
                0 => "no repairs".into(),
                1 => "1 repair".into(),
                count @ ..=MOST_DRAWN => format!("{count} repairs"),
                count => format!("{count} repairs, the first {MOST_DRAWN} shown"),
            };
            let whole = if report.is_complete() { "whole" } else { "partial" };
            (
                Level::NOTE,
                format!("{whole} {} value, {count}", report.format().name().to_uppercase()),
                marks.collect(),
            )
        }
        Err(error) => {
            let mark = error
                .span()
                .map(|span| AnnotationKind::Primary.span(span).label(error.kind().name()));
            (Level::ERROR, io::printable(error.message()), Vec::from_iter(mark))
        }
    };
    let snippet =
        (!marks.is_empty()).then(|| Snippet::source(reply.as_str()).path(name).annotations(marks));
    let colour = std::io::stderr().is_terminal() && std::env::var_os("NO_COLOR").is_none();
    let renderer = if colour { Renderer::styled() } else { Renderer::plain() };
    Ok(writeln!(
        std::io::stderr(),
        "{}",
        renderer.render(&[level.primary_title(title).elements(snippet)])
    )?)
}
