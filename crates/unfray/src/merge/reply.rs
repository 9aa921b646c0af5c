//! The text so far, as it came and as the rules read it.

use std::borrow::Cow;

use memchr::memchr_iter;

use super::words;

/// The rules know only LF and CRLF. Where a line ends in a lone CR, they read a copy of the same
/// length with LF in its place.
#[derive(Clone, Debug, Default)]
pub(super) struct Reply {
    pub text: String,
    copy: Option<String>,
}

impl Reply {
    /// The text that the rules read.
    pub fn view(&self) -> &str {
        self.copy.as_ref().unwrap_or(&self.text)
    }

    /// `glue`, which the rules wrote to go before `chunk`, with the line breaks around it.
    pub fn own(&self, glue: String, chunk: &str) -> String {
        let mut near = [&self.text, chunk].into_iter().map(|text| words::tail(text, words::LINE));
        let is_lone = |text: &str| !text.contains('\n');
        match glue.contains('\n') && near.find(|it| it.contains(['\r', '\n'])).is_some_and(is_lone)
        {
            true => glue.replace('\n', "\r"),
            false => glue,
        }
    }

    /// Where the view may change if the text does from `keep` on: a CR there may gain or lose its LF.
    pub fn unsettled_from(&self, keep: usize) -> usize {
        keep - usize::from(self.text[..keep].ends_with('\r'))
    }

    /// Replaces the text past `keep` with `parts`, and gives what it held.
    pub fn splice(&mut self, keep: usize, parts: &[&str]) -> String {
        let (from, taken) = (self.unsettled_from(keep), self.text[keep..].to_owned());
        self.text.truncate(keep);
        self.text.extend(parts.iter().copied());
        match (&mut self.copy, view_from(&self.text, from)) {
            (Some(copy), end) => copy.replace_range(from.., &end),
            (None, Cow::Owned(end)) => self.copy = Some([&self.text[..from], &end].concat()),
            (None, Cow::Borrowed(_)) => {}
        }
        taken
    }
}

/// `text[from..]` as the rules read it.
pub(super) fn view_from(text: &str, from: usize) -> Cow<'_, str> {
    let is_lone = |&at: &usize| match text.as_bytes().get(from + at + 1) {
        Some(&next) => next != b'\n',
        // Among lines that end in LF, a CR at the very end is half of a CRLF.
        None => !words::tail(text, words::LINE).contains('\n'),
    };
    let mut view = Cow::Borrowed(&text[from..]);
    for at in memchr_iter(b'\r', &text.as_bytes()[from..]).filter(is_lone) {
        view.to_mut().replace_range(at..=at, "\n");
    }
    view
}
