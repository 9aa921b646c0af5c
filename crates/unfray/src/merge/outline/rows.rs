//! What is open at a point of a CSV text or a Markdown table.

use crate::merge::words;

/// How the cells of a row are separated.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dialect {
    Csv {
        delimiter: u8,
    },
    /// `edged` tables have a pipe at both ends of a row.
    Table {
        edged: bool,
    },
}

/// Where a scan of CSV stands within a cell.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Cell {
    Start,
    Bare,
    Quoted,
    /// Just past a quote, which either closes the cell or is the first of two.
    Closed,
}

impl Cell {
    fn after(self, byte: u8, delimiter: u8) -> Self {
        match (self, byte) {
            (Self::Quoted, b'"') => Self::Closed,
            (Self::Quoted, _) | (Self::Start | Self::Closed, b'"') => Self::Quoted,
            _ if byte == delimiter || byte == b'\n' => Self::Start,
            (Self::Start | Self::Closed, b' ' | b'\r') => self,
            _ => Self::Bare,
        }
    }
}

/// The first row of some text.
pub struct Row<'a> {
    /// The row without its line break.
    pub text: &'a str,
    /// The cells, without their padding and quotes.
    pub cells: Vec<&'a str>,
    /// Whether it has no open quote, and the pipes at its ends that the table has.
    pub closed: bool,
    /// Whether text follows the closing quote of a cell.
    pub garbled: bool,
    /// Whether a line break ends it.
    pub ended: bool,
}

impl Dialect {
    /// The CSV dialect in which `line` has the most cells, if it has several.
    pub fn of_csv(line: &str) -> Option<Self> {
        [b',', b';', b'\t']
            .into_iter()
            .filter(|&delimiter| line.contains(char::from(delimiter)))
            .map(|delimiter| Self::Csv { delimiter })
            .max_by_key(|dialect| dialect.row(line).cells.len())
    }

    pub fn row(self, text: &str) -> Row<'_> {
        let text = words::head(text, 4 * words::LINE);
        let (mut cells, mut start, mut end) = (Vec::new(), 0, text.len());
        let (mut cell, mut garbled, mut before) = (Cell::Start, false, 0);
        for (at, byte) in text.bytes().enumerate() {
            let splits = match self {
                Self::Table { .. } => byte == b'|' && before != b'\\',
                Self::Csv { delimiter } => {
                    let next = cell.after(byte, delimiter);
                    garbled |= cell == Cell::Closed && next == Cell::Bare;
                    cell = next;
                    byte == delimiter && cell == Cell::Start
                }
            };
            if byte == b'\n' && cell != Cell::Quoted {
                end = at;
                break;
            } else if splits {
                cells.push(&text[start..at]);
                start = at + 1;
            }
            before = byte;
        }
        cells.push(&text[start..end]);
        cells.iter_mut().for_each(|cell| *cell = cell.trim().trim_matches('"'));
        let mut closed = cell != Cell::Quoted;
        if let Self::Table { edged } = self {
            let left = text.trim_start().starts_with('|');
            cells.drain(..usize::from(left).min(cells.len() - 1));
            let right = cells.len() > 1 && cells.pop_if(|cell| cell.is_empty()).is_some();
            closed = !edged || (left && right);
        }
        let ended = end < text.len();
        Row { text: text[..end].trim_end_matches('\r'), cells, closed, garbled, ended }
    }
}

/// The state of a scan of rows.
#[derive(Clone, Copy, Debug)]
pub struct Rows {
    pub dialect: Dialect,
    /// Where the first row starts.
    pub header: usize,
    /// Where the latest row starts.
    pub row: usize,
    /// How many rows have started, not counting a table's line of dashes.
    pub count: usize,
    cell: Cell,
}

impl Rows {
    pub fn new(dialect: Dialect, header: usize) -> Self {
        Self { dialect, header, row: header, count: 1, cell: Cell::Start }
    }

    pub fn is_csv(&self) -> bool {
        matches!(self.dialect, Dialect::Csv { .. })
    }

    pub fn in_quotes(&self) -> bool {
        self.cell == Cell::Quoted
    }

    pub fn columns(&self, text: &str) -> usize {
        self.dialect.row(&text[self.header..]).cells.len()
    }

    pub fn feed(&mut self, piece: &str) {
        let Dialect::Csv { delimiter } = self.dialect else { return };
        let bytes = piece.as_bytes();
        // Without a quote, a whole line leaves the state as it found it.
        if self.cell != Cell::Start || !piece.ends_with('\n') || bytes.contains(&b'"') {
            self.cell = bytes.iter().fold(self.cell, |cell, &byte| cell.after(byte, delimiter));
        }
    }
}

/// Whether `line` is the `sep=;` that tells a spreadsheet the delimiter, and so is no row.
pub fn names_delimiter(line: &str) -> bool {
    let line = words::first_line(words::head(line, 16)).trim_matches('"');
    line.len() == "sep=;".len() && line.as_bytes()[..4].eq_ignore_ascii_case(b"sep=")
}

/// Whether `line` is the line of dashes under a table's header, or the start of one.
pub fn is_dashes(line: &str) -> bool {
    line.bytes().all(|byte| b"|-: \t\r\n".contains(&byte)) && line.contains('-')
}
