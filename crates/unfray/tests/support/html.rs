//! The oracle for rendered transcripts, shared by the property test and the fuzzer.

use unfray::transcript::{self, Limits, Renderer, Version};

const TAGS: &str = "a aside blockquote br code details div em fieldset h1 h2 h3 h4 h5 h6 hr img \
                    input legend li ol p pre s section span strong summary sup table tbody td \
                    template th thead tr ul";
const ATTRIBUTES: &str = "alt class data-line data-text href id src start style title type";

/// Checks that `text` is inert as notes and as a block's fields, and that neither colour nor
/// keeping only `kept` lines in view changes the text on the page.
pub fn check_rendering(text: &str, kept: usize) {
    let plain = Renderer::new().fragment(true).highlight(false).limits(Limits::NONE);
    let blocks = plain.render(text).unwrap().matches("class=\"ai-container").count();
    assert_eq!(blocks, transcript::parse(text).unwrap().len());
    text_of(&plain.render(text).unwrap());

    let kept = Some(kept);
    let cut = plain.clone().highlight(true).limits(Limits {
        prompt_lines: kept,
        response_lines: kept,
        head_lines: kept,
        tail_lines: kept,
        interrupt_lines: kept,
    });
    let block = transcript::write(&Version::new(text, text, text));
    assert_eq!(text_of(&cut.render(&block).unwrap()), text_of(&plain.render(&block).unwrap()));
}

/// The text of `html`, without white space and without what a cut adds or repeats. Panics unless
/// the tags nest properly and none can run a script or load from another host.
pub fn text_of(html: &str) -> String {
    let mut open = Vec::new();
    let mut text = String::new();
    for piece in html.split('<').skip(1) {
        let (tag, content) = piece.split_once('>').expect("a tag has its end");
        if let Some(name) = tag.strip_prefix('/') {
            assert_eq!(open.pop(), Some(name), "{html}");
        } else {
            let (name, attributes) = tag.split_once(' ').unwrap_or((tag, ""));
            assert!(TAGS.split(' ').any(|known| known == name), "<{tag}>");
            check_attributes(attributes);
            if !matches!(name, "br" | "hr" | "img" | "input") {
                open.push(name);
            }
        }
        if !open.iter().any(|name| matches!(*name, "summary" | "thead")) {
            text.extend(content.split_whitespace());
        }
    }
    assert!(open.is_empty(), "{html}");
    unescape(&text)
}

fn check_attributes(mut rest: &str) {
    while let Some((name, after)) = rest.split_once("=\"") {
        let (name, (value, after)) = (name.trim(), after.split_once('"').expect("a closing quote"));
        assert!(ATTRIBUTES.split(' ').any(|known| known == name), "{name}");
        let url = value.to_ascii_lowercase();
        let scheme = url.split_once(':').map(|(scheme, _)| scheme);
        let scheme = scheme.filter(|scheme| scheme.bytes().all(|byte| byte.is_ascii_alphabetic()));
        let is_local = url.starts_with("data:image/") || scheme.is_none() && !url.starts_with("//");
        match name {
            "src" => assert!(is_local, "{url}"),
            "href" => assert!(
                is_local || matches!(scheme, None | Some("http" | "https" | "mailto" | "tel")),
                "{url}"
            ),
            _ => {}
        }
        rest = after;
    }
    assert!(matches!(rest, "" | "hidden" | " disabled" | " disabled checked"), "{rest}");
}

pub fn unescape(html: &str) -> String {
    [("&lt;", "<"), ("&gt;", ">"), ("&quot;", "\""), ("&amp;", "&")]
        .iter()
        .fold(html.into(), |text: String, (entity, character)| text.replace(entity, character))
}
