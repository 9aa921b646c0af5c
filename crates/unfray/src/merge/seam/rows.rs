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
    let is_broken = |cell: &&str| cell.is_empty() || cell.trim_matches(':').contains([':', ' ']);
    let has_broken_dashes = !rows.is_csv()
        && is_dashes(old.text)
        && rows.count == 1
        && row.ended
        && row.cells.iter().any(is_broken);
    Some(usize::from(has_broken_dashes || !may_be_whole(&row, rows.columns(cut.text))))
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

/// Whether the overlap `piece` may be real cells. A row may have the same cell twice, and where rows
/// are much alike, one can be the end of the row above it and the start of the row below it.
pub fn may_be_cells(cut: &Cut, rows: &Rows, piece: &str, next: &str) -> bool {
    let is_near = words::breaks(piece) == 0 || (words::breaks(piece) == 1 && piece.len() < 32);
    piece.starts_with([',', ';', '|']) && is_near && flaws(cut, rows, cut.gap(), next) == Some(0)
}

/// What follows the header with which `next` starts the open table or CSV again.
pub fn header<'n>(cut: &Cut, next: &'n str) -> Option<(Rule, &'n str)> {
    let Body::Rows(rows) = &cut.outline.body else { return None };
    let next = words::skip_blank_lines(next);
    let (old, new) = (rows.dialect.row(&cut.text[rows.header..]), rows.dialect.row(next));
    let same_name = |(old, new): (&&str, &&str)| words::gist(old) == words::gist(new);
    let is_same =
        old.cells.len() == new.cells.len() && old.cells.iter().zip(&new.cells).all(same_name);
    let is_cut = cut.mid_line() && (rows.row == rows.header || old.cells.len() == 1);
    let is_open = words::breaks(cut.gap()) < 2 || cut.primed || cut.outline.format.is_data();
    if !is_same
        || is_cut
        || !is_open
        || !new.closed
        || !(new.ended || rows.is_csv() && new.text == old.text)
    {
        return None;
    }
    let rest = words::after_line(&next[new.text.len()..]);
    if !rows.is_csv() && is_dashes(words::first_line(rest)) {
        return Some((Rule::RepeatedHeader, words::after_line(rest)));
    }
    // Without a header, the first row is data and may come again. Years may be names.
    let is_value = |cell: &&str| {
        cell.is_empty() || cell.parse::<f64>().is_ok_and(|n| n.fract() != 0.0 || n < 1000.0)
    };
    let is_data = old.cells[1..].iter().any(is_value)
        || words::after_line(&cut.text[rows.header..]).starts_with(old.text);
    (!is_data).then_some((Rule::RepeatedHeader, rest))
}

/// The join for a chunk that starts with a row of its own.
pub fn resume<'n>(cut: &Cut, rows: &Rows, next: &'n str) -> Option<Splice<'n>> {
    let old = last_row(cut, rows)?;
    let columns = rows.columns(cut.text);
    let own_line = words::leading_space(next).contains('\n');
    let new = rows.dialect.row(words::skip_blank_lines(next));
    let is_row = may_be_whole(&new, columns) && new.cells.len() > 1;
    if rows.row == rows.header {
        // The cut line is the header itself, so only the rows after it tell its columns.
        let second = rows.dialect.row(words::after_line(next));
        let is_lost = cut.breaks_before(next) == 0
            && second.ended
            && is_whole(&second, columns)
            && old.closed;
        return (is_row && new.ended && (cut.primed || is_lost)).then(|| cut.new_line(1, next));
    }
    let same_key = old.cells[0].trim_matches('*') == new.cells[0].trim_matches('*')
        && !old.cells[0].is_empty();
    let is_own_row = cut.primed && is_row && new.ended && (same_key || is_whole(&old, columns));
    let gap = if cut.loose { "" } else { cut.gap() };
    if flaws(cut, rows, gap, next) == Some(0) && !is_own_row {
        return (cut.loose && !own_line).then(|| cut.plain_without_gap(next));
    } else if !is_row {
        // It may be a row or a header with other columns.
        let is_wider = cut.breaks_before(next) == 0 && new.ended && new.cells.len() > columns;
        return is_wider.then(|| cut.doubt(next));
    }
    let is_keyed = || are_distinct(&keys(cut, rows));
    let runs_on = cut.breaks_before(next) == 0 && !cut.text.ends_with('\r');
    if is_whole(&old, columns) {
        // Its last cell may yet be cut.
        if same_key && runs_on && !cut.loose && is_keyed() {
            return Some(cut.restart(rows.row, next));
        }
        return (runs_on || cut.primed).then(|| cut.new_line(1, next));
    }
    // After a line break, a short row may be just a short row.
    let is_cut =
        runs_on || cut.primed || !old.closed || (is_keyed() && new.text.starts_with(old.text));
    if is_cut && same_key {
        return Some(cut.restart(rows.row, next));
    }
    // The model has skipped the rest of the cut row.
    (runs_on && new.ended).then(|| cut.doubt(next))
}
