//! Where data, a table or a section starts. What the caller or a fence declares needs little proof.

use super::{
    Body, Dialect, Entry, Item, Json, Outline, Rows, heading_level, is_dashes, names_delimiter,
    open_entry, underline_level,
};
use crate::merge::{Format, words};

impl Outline {
    /// Sees what the line at `start` begins.
    pub(super) fn start_body(&mut self, text: &str, start: usize) {
        let line = &text[start..];
        let named = self.block.map(|block| block.format);
        let is_named = named.is_some_and(Format::is_data);
        let found = match self.declared() {
            _ if named == Some(Format::Text) && !self.format.is_data() => return,
            Some(Format::Json) => json_start(line, is_named).map(|at| json(start + at)),
            Some(Format::Csv) if names_delimiter(line) => None,
            Some(Format::Csv) if is_named || !is_remark(line.trim_ascii()) => {
                let dialect = Dialect::of_csv(line).unwrap_or(Dialect::Csv { delimiter: b',' });
                Some(self.csv(dialect, text, start))
            }
            Some(Format::Yaml) if is_named || starts_yaml(line) => Some(self.yaml(text, start)),
            Some(_) => None,
            None if Json::starts(line.trim_ascii()) => Some(json(start + words::indent(line))),
            None => self.table(text, start).or_else(|| self.sniff(text, start)),
        };
        if let Some((body, from)) = found {
            self.markdown |= matches!(body, Body::Rows(rows) if !rows.is_csv());
            (self.body, self.span) = (body, from..from.max(start));
        } else if !self.in_code() && line.trim_ascii_start().starts_with(['#', '*', '-', '=', '1'])
        {
            let heading = heading_level(line).map(|level| (level, start));
            self.markdown |= heading.is_some() || Item::parse(line).is_some();
            if let Some((level, at)) = heading.or_else(|| self.underlined(text, line)) {
                open_entry(&mut self.headings, level, at);
            }
        }
    }

    /// The level and start of the heading above `line`, if that is its underline.
    fn underlined(&self, text: &str, line: &str) -> Option<(usize, usize)> {
        let (level, (at, title)) = (underline_level(line)?, self.above(text)?);
        (title.starts_with(char::is_alphanumeric) && !words::ends_sentence(title))
            .then_some((level, at))
    }

    /// The line above the one being read, and where it starts.
    fn above<'a>(&self, text: &'a str) -> Option<(usize, &'a str)> {
        self.previous.map(|at| (at, words::first_line(&text[at..])))
    }

    fn table(&self, text: &str, start: usize) -> Option<(Body, usize)> {
        let (at, header) = is_dashes(&text[start..]).then(|| self.above(text))??;
        let mut rows =
            Rows::new(Dialect::Table { edged: header.trim_start().starts_with('|') }, at);
        rows.row = start;
        header.contains('|').then_some((Body::Rows(rows), start))
    }

    fn csv(&self, dialect: Dialect, text: &str, start: usize) -> (Body, usize) {
        let hint = self.above(text).filter(|(_, above)| names_delimiter(above));
        (Body::Rows(Rows::new(dialect, start)), hint.map_or(start, |(at, _)| at))
    }

    fn yaml(&self, text: &str, start: usize) -> (Body, usize) {
        let line = &text[start..];
        // A key with capitals or spaces reads as prose until its entries follow.
        let parent =
            self.above(text).filter(|(_, it)| it.ends_with(':') && words::indent(line) > 0);
        let entry = |(at, line)| Some((Entry::parse(line)?.rank(), at));
        let parents = parent.into_iter().chain([(start, line)]).filter_map(entry).collect();
        (Body::Yaml(parents), parent.map_or(start, |(at, _)| at))
    }

    /// CSV or YAML that nobody declared, if it opens the text or a bare block.
    fn sniff(&self, text: &str, start: usize) -> Option<(Body, usize)> {
        let is_first = |at: usize| match self.block {
            Some(block) => block.format == Format::Auto && at - block.start < 16,
            None => self.format == Format::Auto && at < 16,
        };
        if !is_first(self.previous.unwrap_or(start)) {
            return None;
        }
        let line = &text[start..];
        let is_name =
            |key: &str| key.bytes().all(|b| b.is_ascii_alphanumeric() || b"_-".contains(&b));
        if let Some(entry) = Entry::parse(line) {
            let key = entry.key.filter(|key| is_name(key))?;
            let is_yaml = match self.above(text) {
                Some((_, above)) => above.ends_with(':') && entry.indent > 0,
                None => self.block.is_some() || !key.starts_with(char::is_uppercase),
            };
            return is_yaml.then(|| self.yaml(text, start));
        }
        let is_top = self.above(text).is_none_or(|(_, above)| names_delimiter(above));
        let dialect = Dialect::of_csv(line).filter(|_| is_top)?;
        let cells = dialect.row(line).cells;
        let is_label = |cell: &&str| {
            (1..64).contains(&cell.len())
                && words::count(cell) <= 8
                && !cell.contains(['=', '{', '|', '*', '<'])
        };
        let is_prose = line.contains(", ") || line.contains("; ") || words::ends_sentence(line);
        let is_quoted = line.starts_with('"') && line.contains("\",\"");
        let is_header = is_quoted || (!is_prose && cells.iter().all(is_label));
        is_header.then(|| self.csv(dialect, text, start))
    }
}

fn json(start: usize) -> (Body, usize) {
    (Body::Json(Json::new(start)), start)
}

/// Where JSON that was asked for starts in `line`, perhaps after a few words.
fn json_start(line: &str, is_named: bool) -> Option<usize> {
    let content = line.trim_ascii();
    let is_citation = content.split_once(']').is_some_and(|(_, after)| !after.is_empty());
    let alone =
        content.starts_with('{') || (content.starts_with('[') && (is_named || !is_citation));
    line.match_indices(['{', '[']).map(|(at, _)| at).find(|&at| alone || Json::starts(&line[at..]))
}

/// Whether `line`, which comes before any row, is a title or an introduction.
fn is_remark(line: &str) -> bool {
    let is_title = heading_level(line).is_some() && Dialect::of_csv(line).is_none();
    is_title || (words::is_sentence(line) && (words::ends_sentence(line) || !line.contains(',')))
}

/// Whether `line` can start YAML that was asked for, and is no introduction to it.
fn starts_yaml(line: &str) -> bool {
    match Entry::parse(line) {
        Some(Entry { dash: false, key: Some(key), value: "", .. }) => key.split(' ').count() < 3,
        Some(_) => true,
        None => line.starts_with(['#', '%', '[', '{']) || line.starts_with("---"),
    }
}
