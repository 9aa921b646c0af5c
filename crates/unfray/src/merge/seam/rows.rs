//! Seams in CSV and in Markdown tables: a repeated header, a restarted row, a lost line break.

use super::{Cut, Splice, is_framed, prose};
use crate::merge::outline::{Body, Row, Rows, is_dashes, names_delimiter};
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

/// Whether `name` is that of a field in which no two records have the same value.
pub fn is_identifier(name: &str) -> bool {
    let name = words::gist(name);
    ["id", "no", "key", "code", "sku", "number", "index"].iter().any(|key| name.ends_with(key))
}

/// Whether `keys`, the latest values under `name`, tell their records apart, so that no record
/// like `latest` can really come twice.
pub fn tell_apart(name: &str, keys: &[&str], latest: &str) -> bool {
    let is_key = is_identifier(name)
        || ["name", "title"].iter().any(|label| words::gist(name).ends_with(label));
    let is_numbered =
        keys.len() > 1 && keys.iter().all(|key| key.contains(|c: char| c.is_ascii_digit()));
    // A label and its amounts may be a line of a bill, which can well be there twice.
    let values =
        latest.split([',', ';', '\t', '|']).map(|field| field.rsplit(':').next().unwrap_or(field));
    let is_described = values.filter(|value| value.contains(char::is_alphabetic)).count() > 1;
    are_distinct(keys) && (is_key || is_numbered || is_described || keys.len() >= 5)
}

/// The name of the first column.
fn key_name<'a>(cut: &Cut<'a>, rows: &Rows) -> &'a str {
    rows.dialect.row(&cut.text[rows.header..]).cells[0]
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
    rows.count == 1 || tell_apart(key_name(cut, rows), &keys(cut, rows), cut.line())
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
    let next = if names_delimiter(next) { words::after_line(next) } else { next };
    let (old, new) = (rows.dialect.row(&cut.text[rows.header..]), rows.dialect.row(next));
    let same_name = |(old, new): (&&str, &&str)| words::gist(old) == words::gist(new);
    let is_same =
        old.cells.len() == new.cells.len() && old.cells.iter().zip(&new.cells).all(same_name);
    // In a single column, a short name or a number may be the end of the cut value.
    let has_letters = |text: &str| text.contains(char::is_alphabetic);
    let is_name =
        has_letters(old.text) && (cut.primed || old.text.len() >= 4 || !has_letters(cut.line()));
    let may_end_value = rows.is_csv() && old.cells.len() == 1 && !is_name;
    let is_cut = cut.mid_line() && (rows.row == rows.header || may_end_value);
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

/// The join in a CSV of one column, where no count of cells tells a new row from the rest of one.
pub fn resume_column<'n>(cut: &Cut, next: &'n str, peeled: &[Rule]) -> Option<Splice<'n>> {
    let Body::Rows(rows) = &cut.outline.body else { return None };
    let is_column = rows.is_csv() && rows.row != rows.header && rows.columns(cut.text) == 1;
    if !is_column || rows.in_quotes() || cut.breaks_before(next) > 0 {
        return None;
    } else if peeled.contains(&Rule::RepeatedHeader) {
        // With nothing before it, the name may have been the end of the value: "user", "name".
        return Some(cut.new_line(1, next).doubtful_if(peeled[0] == Rule::RepeatedHeader));
    }
    let is_header = words::first_line(next) == words::first_line(&cut.text[rows.header..]);
    (is_header || is_framed(peeled)).then(|| cut.doubt(next))
}

/// Whether the cells of `old` before its last, which alone may be cut, are those of `new`.
fn starts_alike(old: &Row, new: &Row) -> bool {
    let mut pairs = old.cells[..old.cells.len() - 1].iter().zip(&new.cells);
    pairs.all(|(old, new)| words::gist(old) == words::gist(new))
}

/// The join for a chunk that starts with a row of its own.
pub fn resume<'n>(cut: &Cut, rows: &Rows, next: &'n str) -> Option<Splice<'n>> {
    let old = last_row(cut, rows)?;
    let columns = rows.columns(cut.text);
    let own_line = words::leading_space(next).contains('\n');
    let new = rows.dialect.row(words::skip_blank_lines(next));
    let is_row =
        may_be_whole(&new, columns) && (new.cells.len() > 1 || (columns == 1 && !rows.is_csv()));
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
    let is_identified = is_identifier(key_name(cut, rows));
    let runs_on = cut.breaks_before(next) == 0 && !cut.text.ends_with('\r');
    if is_whole(&old, columns) {
        let may_be_version = same_key && runs_on && !cut.loose && is_keyed();
        // Without a closing pipe or quote, its last cell may yet be cut.
        let is_closed = old.text.ends_with(if rows.is_csv() { '"' } else { '|' });
        let lacks_last = !is_closed && old.cells[columns - 1].is_empty();
        if may_be_version && (cut.starts_over || (lacks_last && is_identified)) {
            return Some(cut.restart(rows.row, next));
        } else if may_be_version && !is_closed && starts_alike(&old, &new) {
            let (ours, theirs) = (old.cells[columns - 1], new.cells.get(columns - 1));
            let is_version = theirs.is_none_or(|theirs| {
                theirs.starts_with(ours) || prose::whole_words(words::shared(ours, theirs)) > 0
            });
            return Some(match is_version {
                true => cut.restart(rows.row, next),
                false if is_identified => cut.restart(rows.row, next).doubtful_if(true),
                false => cut.new_line(1, next).doubtful_if(true),
            });
        }
        let has_rival = may_be_version && (is_identified || lacks_last);
        return (runs_on || cut.primed).then(|| cut.new_line(1, next).doubtful_if(has_rival));
    }
    // After a line break, a short row may be just a short row.
    let is_cut =
        runs_on || cut.primed || !old.closed || (is_keyed() && new.text.starts_with(old.text));
    if is_cut && same_key {
        let may_be_another = !starts_alike(&old, &new) && !is_identified;
        return Some(cut.restart(rows.row, next).doubtful_if(may_be_another));
    }
    // The model has skipped the rest of the cut row.
    (runs_on && new.ended).then(|| cut.doubt(next))
}
