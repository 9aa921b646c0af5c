//! Seams in CSV and in Markdown tables: a repeated header, a restarted row, a lost line break.

use super::{Cut, Splice};
use crate::merge::outline::{Body, Row, Rows, is_dashes};
use crate::merge::{Rule, words};

/// The last row of the text, unless prose has followed it.
fn last_row<'a>(cut: &Cut<'a>, rows: &Rows) -> Option<Row<'a>> {
    let row = rows.dialect.row(&cut.content()[rows.row..]);
    (rows.row + row.text.len() == cut.end).then_some(row)
}

fn is_whole(row: &Row, columns: usize) -> bool {
    row.closed && !row.garbled && row.cells.len() == columns
}

/// Whether `row` is whole, or is the start of a row and was cut again.
fn may_be_whole(row: &Row, columns: usize) -> bool {
    is_whole(row, columns) || (!row.ended && !row.garbled && row.cells.len() <= columns)
}

/// Whether `next` starts with a whole row.
pub fn starts_row(cut: &Cut, rows: &Rows, next: &str) -> bool {
    is_whole(&rows.dialect.row(next), rows.columns(cut.text))
}

/// 0 if the cut row has its columns when `gap` and `rest` follow it, and 1 if not.
pub fn flaws(cut: &Cut, rows: &Rows, gap: &str, rest: &str) -> Option<usize> {
    let old = last_row(cut, rows).filter(|_| rows.row != rows.header)?;
    if !cut.may_be_cut() && !rows.in_quotes() {
        return None;
    }
    let joined = [old.text, gap, words::head(rest, words::LINE)].concat();
    let row = rows.dialect.row(&joined);
    let is_ragged = is_dashes(old.text)
        && !rows.is_csv()
        && (row.cells.iter().any(|cell| cell.trim_matches(':').contains([':', ' ']))
            || row.cells[..row.cells.len() - 1].contains(&""));
    Some(usize::from(is_ragged || !may_be_whole(&row, rows.columns(cut.text))))
}

/// Whether no two of `keys` are the same.
pub fn are_distinct(keys: &[&str]) -> bool {
    keys.iter().enumerate().all(|(at, key)| !keys[..at].contains(key))
}

/// Whether `keys`, the latest values under `name`, tell their records apart, so that no record
/// like `latest` can really come twice.
pub fn tell_apart(name: &str, keys: &[&str], latest: &str) -> bool {
    let name = words::gist(name);
    let is_key = ["id", "no", "key", "code", "sku", "name", "title", "number", "index"]
        .iter()
        .any(|key| name.ends_with(key));
    let is_numbered =
        keys.len() > 1 && keys.iter().all(|key| key.contains(|c: char| c.is_ascii_digit()));
    // A label and its amounts may be a line of a bill, which can well be there twice.
    let values =
        latest.split([',', ';', '\t', '|']).map(|field| field.rsplit(':').next().unwrap_or(field));
    let is_described = values.filter(|value| value.contains(char::is_alphabetic)).count() > 1;
    are_distinct(keys) && (is_key || is_numbered || is_described || keys.len() >= 5)
}

/// The first cells of the latest rows, newest first.
fn keys<'a>(cut: &Cut<'a>, rows: &Rows) -> Vec<&'a str> {
    let start = rows.header.max(cut.end - words::tail(cut.content(), words::LINE).len());
    let lines = words::after_line(&cut.content()[start..]).lines().rev();
    lines
        .filter(|line| !is_dashes(line))
        .take(16)
        .map(|line| rows.dialect.row(line).cells[0])
        .collect()
}

/// Whether a row that equals the last one must be a repeat of it.
pub fn is_keyed(cut: &Cut, rows: &Rows) -> bool {
    let name = rows.dialect.row(&cut.text[rows.header..]).cells[0];
    rows.count == 1 || tell_apart(name, &keys(cut, rows), cut.line())
}

/// What follows the header with which `next` starts the open table or CSV again.
pub fn header<'n>(cut: &Cut, next: &'n str) -> Option<(Rule, &'n str)> {
    let Body::Rows(rows) = &cut.outline.body else { return None };
    let breaks = words::breaks(cut.gap()) + words::breaks(words::leading_space(next));
    let next = words::skip_blank_lines(next);
    let (old, new) = (rows.dialect.row(&cut.text[rows.header..]), rows.dialect.row(next));
    let names = |row: &Row| row.cells.iter().map(|cell| words::gist(cell)).collect::<Vec<_>>();
    if rows.row == rows.header && cut.mid_line()
        || old.cells.len() != new.cells.len()
        || names(&old) != names(&new)
    {
        return None;
    }
    let rest = words::after_line(&next[new.text.len()..]);
    let rest = if rows.is_csv() {
        // Without a header, the first row is data and may come again.
        let is_data = old
            .cells
            .iter()
            .filter(|cell| cell.parse::<f64>().is_ok_and(|n| n.fract() != 0.0 || n < 1000.0))
            .count()
            * 2
            >= old.cells.len()
            || (rows.count > 1
                && words::after_line(&cut.text[rows.header..]).starts_with(old.text));
        let is_open = breaks < 2 || cut.primed || cut.outline.format.is_data();
        Some(rest).filter(|_| !is_data && is_open && (old.cells.len() > 1 || !cut.mid_line()))?
    } else {
        let has_dashes = is_dashes(words::first_line(rest));
        let is_open = (breaks < 2 || cut.primed)
            && (has_dashes
                || new.ended
                    && !cut.mid_line()
                    && old.cells.iter().all(|cell| !cell.is_empty())
                    && cut.primed);
        Some(if has_dashes { words::after_line(rest) } else { rest }).filter(|_| is_open)?
    };
    Some((Rule::RepeatedHeader, rest))
}

/// The join for a chunk that starts with a row of its own.
pub fn resume<'n>(cut: &Cut, rows: &Rows, next: &'n str) -> Option<Splice<'n>> {
    let old = last_row(cut, rows)?;
    let columns = rows.columns(cut.text);
    let own_line = words::leading_space(next).contains('\n');
    let new = rows.dialect.row(words::skip_blank_lines(next));
    let (was_whole, starts_row) =
        (is_whole(&old, columns), may_be_whole(&new, columns) && new.cells.len() > 1);
    if rows.row == rows.header {
        // The cut line is the header itself, so its columns prove nothing.
        return (cut.primed && starts_row && new.ended).then(|| cut.new_line(1, next));
    }
    let same_key = old.cells[0] == new.cells[0] && old.cells.len() > 1 && !old.cells[0].is_empty();
    let keyed = || are_distinct(&keys(cut, rows));
    let gap = if cut.loose { "" } else { cut.gap() };
    if flaws(cut, rows, gap, next) == Some(0) && !(cut.primed && starts_row && new.ended) {
        return (cut.loose && !own_line).then(|| Splice { keep: cut.end, ..cut.plain(next) });
    }
    if !starts_row {
        return None;
    }
    let is_cut = cut.may_be_cut() || rows.in_quotes();
    if same_key
        && is_cut
        && (!was_whole && (!own_line || !old.closed || keyed())
            || was_whole && !own_line && !cut.loose && keyed())
    {
        Some(cut.restart(rows.row, next))
    } else if was_whole && (cut.primed || cut.mid_line() && !own_line && !cut.text.ends_with('\r'))
    {
        Some(cut.new_line(1, next))
    } else if !was_whole && cut.primed && old.cells.len() == 1 {
        Some(cut.restart(rows.row, next))
    } else {
        // The model has skipped the rest of the cut row.
        (!was_whole && is_cut && !own_line).then(|| cut.doubt(next))
    }
}
