//! Which addresses a model's Markdown may use.

/// Where the address of a link or an image leads.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Target {
    /// A relative path, or a picture held in the address itself. An image of this kind loads.
    Local,
    /// The web, mail or a telephone. An image of this kind becomes a link, since loading it would
    /// send whatever the model put into the address.
    Remote,
    /// Any other scheme, such as `javascript:`. The link or image stays text.
    Refused,
}

impl Target {
    /// Judges `url` as a browser would read it.
    pub fn of(url: &str) -> Self {
        const REMOTE: [&str; 4] = ["http:", "https:", "mailto:", "tel:"];
        const PICTURES: [&str; 4] =
            ["data:image/png;", "data:image/jpeg;", "data:image/gif;", "data:image/webp;"];
        let starts_with = |start: &&str| {
            url.get(..start.len()).is_some_and(|ours| ours.eq_ignore_ascii_case(start))
        };
        // Browsers skip blanks and controls, and take a backslash for a slash.
        let mut ink = url.bytes().filter(|&byte| byte > b' ');
        let names_host = (0..2).all(|_| matches!(ink.next(), Some(b'/' | b'\\')));
        let has_scheme = url.bytes().find(|byte| b":/?#".contains(byte)) == Some(b':');
        if names_host || REMOTE.iter().any(starts_with) {
            Self::Remote
        } else if !has_scheme || PICTURES.iter().any(starts_with) {
            Self::Local
        } else {
            Self::Refused
        }
    }
}
