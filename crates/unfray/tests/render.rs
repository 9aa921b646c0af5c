//! Rendering `:::ai` blocks. What needs a browser is tested with the npm package.

#![cfg(feature = "transcript")]

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use unfray::ErrorKind;
use unfray::transcript::{self, Limits, Renderer, Version};

#[path = "support/html.rs"]
mod html;

fn fragment() -> Renderer {
    Renderer::new().fragment(true).highlight(false)
}

fn between<'a>(html: &'a str, start: &str, end: &str) -> &'a str {
    html.split_once(start).and_then(|(_, rest)| rest.split_once(end)).expect(html).0
}

/// The HTML of a response that starts on line 4 and keeps its last `kept` lines. Line feeds between
/// tags are left out, and `[[` and `]]` stand for the tags around the hidden lines.
fn response_with(renderer: Renderer, markdown: &str, kept: Option<usize>) -> String {
    let block = transcript::write(&Version::new("", "", markdown));
    let html =
        renderer.limits(Limits { response_lines: kept, ..Limits::NONE }).render(&block).unwrap();
    let html = between(&html, "<div class=\"ai-response\" data-line=\"3\">", "</div>\n</section>");
    let html = html.split_once("</summary>").map_or(html.into(), |(_, rest)| format!("[[\n{rest}"));
    html.replace(">\n", ">").replace("[[\n\n", "[[").replace("</details>", "]]").replace('"', "'")
}

fn response(markdown: &str) -> String {
    response_with(fragment(), markdown, None)
}

#[test]
fn a_block_shows_every_version_on_its_true_lines() {
    let markdown = "# T\n:::ai\n\nversions:\n- prompt: |\n\n    a\n    b\n  model: <m>\n\n  \
                    response: c\n- response: >\n    d\n    e\n\n    # f\n:::\nafter";
    let html = fragment().render(markdown).unwrap();
    let (frame, source) = html.split_once("<template class=\"ai-source\" data-text=\"").unwrap();
    assert_eq!(
        frame,
        r#"<h1 id="t" data-line="0">T</h1>
<fieldset class="ai-container" data-line="1">
<legend>ai</legend>
<section class="ai-version">
<div class="ai-label"><span class="ai-count">Version 1 of 2</span><span class="ai-model">&lt;m&gt;</span></div>
<div class="ai-prompt" data-line="4"><p data-line="6">a<br>
b</p>
</div>
<hr class="ai-separator">
<div class="ai-response" data-line="10"><p data-line="10">c</p>
</div>
</section>
<section class="ai-version">
<div class="ai-label"><span class="ai-count">Version 2 of 2</span></div>
<div class="ai-prompt"></div>
<hr class="ai-separator">
<div class="ai-response" data-line="11"><p data-line="12">d e</p>
<h1 data-line="15">f</h1>
</div>
</section>
"#
    );
    assert!(
        source.ends_with("# f\n:::\"></template>\n</fieldset>\n<p data-line=\"17\">after</p>\n")
    );
    let saved = format!("\u{feff}{}", markdown.replace('\n', "\r\n"));
    assert_eq!(fragment().render(&saved).unwrap(), html);
}

#[test]
fn errors_stay_in_place() {
    let html = fragment().render(":::ai\n:::\n\n:::ai\n<oops>\n:::\nrest").unwrap();
    assert_eq!(html.matches("<div class=\"ai-container ai-error\"").count(), 2);
    assert!(html.contains("data-line=\"0\">\n<p><strong>Empty AI container</strong>"));
    assert!(html.contains("on line 4 has no") && html.contains("&lt;oops&gt;"));
    assert!(html.ends_with("<p data-line=\"6\">rest</p>\n"));
}

#[test]
fn the_notes_around_blocks_stay_one_document() {
    let block = ":::ai\nresponse: |\n  [r]\n\n  [r]: /model\n:::\n";
    let in_item = block.replace('\n', "\n   ");
    let html = fragment()
        .render(&format!(
            "---\na: 1\n---\n[r]\n<div>\n{block}\n1. one\n   {in_item}\n2. two\n\n[r]: /notes"
        ))
        .unwrap();
    assert!(html.starts_with("<pre class=\"ai-front-matter\" data-line=\"0\">a: 1\n</pre>"));
    assert!(html.contains("<p data-line=\"3\"><a href=\"/notes\">r</a>\n&lt;div&gt;</p>"));
    assert_eq!(html.matches("<a href=\"/model\">").count(), 2);
    assert!(between(&html, "one</p>", "</li>").contains("<fieldset"));
    assert_eq!((html.matches("<ol").count(), html.matches("___").count()), (1, 0));
}

#[test]
fn a_cut_leaves_code_lists_and_tables_as_they_were() {
    for (markdown, kept, html) in [
        (
            "```sh\na\n*b*\n```\n*c*",
            3,
            "[[<pre data-line='4'><code class='language-sh'>a\n</code></pre>]]\
             <pre data-line='6'><code class='language-sh'>*b*\n</code></pre>\
             <p data-line='8'><em>c</em></p>",
        ),
        (
            "```\na\n```\nb",
            2,
            "[[<pre data-line='4'><code>a\n</code></pre>]]<p data-line='7'>b</p>",
        ),
        (
            "1. a\n1. b\n   - c\n1. d",
            2,
            "[[<ol data-line='4'><li data-line='4'>a</li><li data-line='5'>b</li></ol>]]\
             <ol start='2' data-line='6'><li class='ai-continued' data-line='6'>\
             <ul data-line='6'><li data-line='6'>c</li></ul></li><li data-line='7'>d</li></ol>",
        ),
        (
            "h|i\n-|-:\na|b\n|c|\n|d|e|",
            1,
            "[[<table data-line='4'><thead><tr><th>h</th><th style='text-align:right'>i</th></tr>\
             </thead><tbody><tr data-line='6'><td>a</td><td style='text-align:right'>b</td></tr>\
             <tr data-line='7'><td>c</td><td style='text-align:right'></td></tr></tbody></table>]]\
             <table data-line='8'><thead><tr><th>h</th><th style='text-align:right'>i</th></tr>\
             </thead><tbody><tr data-line='8'><td>d</td><td style='text-align:right'>e</td></tr>\
             </tbody></table>",
        ),
        (
            "> **a\n> b**",
            1,
            "[[<blockquote data-line='4'><p data-line='4'><strong>a</strong></p></blockquote>]]\
             <blockquote data-line='5'><p data-line='5'><strong>b</strong></p></blockquote>",
        ),
        ("[r]: /x\n\n[r]", 1, "[[]]<p data-line='6'><a href='/x'>r</a></p>"),
    ] {
        assert_eq!(response_with(fragment(), markdown, Some(kept)), html);
    }
}

#[test]
fn raw_html_is_text_and_hides_no_markdown() {
    assert_eq!(
        response("<think>\n**a** <b\nonclick=x>\n```\n<c>\n\n```\n<https://a.example>"),
        "<p data-line='4'>&lt;think&gt;<br><strong>a</strong> &lt;b<br>onclick=x&gt;</p>\
         <pre data-line='7'><code>&lt;c&gt;\n\n</code></pre>\
         <p data-line='11'><a href='https://a.example'>https://a.example</a></p>"
    );
}

#[test]
fn unknown_schemes_stay_text_and_remote_images_wait() {
    for url in [
        "javascript:alert(1)",
        "JaVaScRiPt:x",
        "java&#9;script:x",
        "&#1;javascript&colon;x",
        "data:text/html,x",
        "data:image/svg+xml,x",
        "file://host/x",
    ] {
        let html = response(&format!("[a]({url}) ![a]({url})"));
        assert!(html.contains("[a](") && !html.contains("<a") && !html.contains("<img"), "{html}");
    }
    for url in ["https://a.example/x", "HTTP:a.example", "//a.example/x", r"/\a.example"] {
        assert!(response(&format!("![a]({url})")).contains("<a class='ai-image' href="), "{url}");
    }
    assert!(response("![a \"b\"](pics/a.png)").contains("<img src='pics/a.png' alt='a &quot;b"));
    let asked = response_with(fragment().remote_images(true), "![a](https://a.example/x)", None);
    assert!(asked.contains("<img src='https://a.example/x' alt='a'>"));
}

#[test]
fn code_is_coloured_across_a_cut() {
    let html = response_with(fragment().highlight(true), "```py\n'''a\nif''' if\n```", Some(2));
    let shown = "<span class='ai-string'>if'''</span> <span class='ai-keyword'>if</span>";
    assert!(html.split_once("]]").unwrap().1.contains(shown), "{html}");

    for (language, code, marked) in [
        ("rust", "fn f<'a>(c: &'a T) { 'x' } // y", "keyword:fn type:T string:'x' comment:// y"),
        ("TS", "await g(`a`, 1.5)", "keyword:await function:g string:`a` number:1.5"),
        ("sh", "echo $HOME a#b # it's", "keyword:echo key:$HOME comment:# it's"),
        ("json", "{\"a\": [null, \"b\"]}", "key:\"a\" number:null string:\"b\""),
        ("yaml", "a-b: it's https://x", "key:a-b"),
        ("sql", "Select a FROM t", "keyword:Select keyword:FROM"),
        ("html", "<a b='c'>d's", "keyword:<a key:b string:'c' keyword:>"),
        ("diff", " a\n+b", "inserted:+b"),
    ] {
        let html = transcript::highlight(code, language).unwrap();
        let spans = html.split("<span class=\"ai-").skip(1);
        let spans = spans.map(|span| span.split_once("</span>").unwrap().0.replacen("\">", ":", 1));
        assert_eq!(html::unescape(&spans.collect::<Vec<_>>().join(" ")), marked);
    }
    assert_eq!(transcript::highlight("a", "klingon"), None);
}

#[test]
fn a_page_is_whole_and_its_title_is_text() {
    let page = Renderer::new().title("</title>").render("a").unwrap();
    assert!(page.starts_with("<!doctype html>") && page.contains("<title>&lt;/title&gt;</title>"));
    assert!(page.contains(transcript::STYLE) && page.contains(transcript::SCRIPT));
    assert!(page.contains("<main>\n<p data-line=\"0\">a</p>\n</main>"));
}

#[test]
fn hostile_shapes_give_html_of_bounded_size() {
    let cuts = "\n**Interrupt:**".repeat(2000);
    for markdown in [
        format!("{} a{cuts}", ">".repeat(20_000)),
        format!("{}|\n-|{cuts}", "h".repeat(20_000)),
        format!("{}\n{}{}", "|h".repeat(400), "|-".repeat(400), "\nrow".repeat(400)),
        format!("[a{cuts}](/{})", "u".repeat(20_000)),
    ] {
        let html =
            fragment().render(&transcript::write(&Version::new("", "", &*markdown))).unwrap();
        assert!(html.len() < 100 * markdown.len(), "{} bytes", html.len());
        html::text_of(&html);
    }
}

#[test]
fn a_table_with_more_cells_than_bytes_stays_text() {
    let table =
        |rows| format!("{}\n{}{}\n\n", "|h".repeat(40), "|-".repeat(40), "\nr".repeat(rows));
    let html = response(&format!("{}{}a", table(1), table(500)));
    assert_eq!((html.matches("<table").count(), html.matches("<td").count()), (1, 40));
    assert_eq!(html.matches("<br>r").count(), 500);
}

#[test]
fn too_long_a_document_or_page_is_refused() {
    let long = fragment().render(&"a".repeat(transcript::MAX_RENDER_BYTES + 1)).unwrap_err();
    assert!(long.kind() == ErrorKind::Limit && long.message().contains("16 MiB"));
    // Each cut repeats the link's address.
    let cuts = "\n**Interrupt:**\n**A:**".repeat(70_000);
    let notes = format!(":::ai\nresponse: |\n[a{cuts}](/{})", "u".repeat(2000));
    let page = fragment().render(&notes).unwrap_err();
    assert!(page.kind() == ErrorKind::Limit && page.message().contains("HTML"));
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 1000,
        rng_seed: RngSeed::Fixed(7),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn text_without_marks_renders_as_the_parser_would_have_it(
        text in "a([a-cé図 \n\n\n\t!-)+-/:-@\\]^{}0-9\u{a0}\u{c}]{0,3}\n{0,2}[A-C]){0,6}",
        kept in 0..4usize,
    ) {
        // The mark in the last line sends the whole field to the parser.
        let [plain, parsed] = ["z-z", "z*z"]
            .map(|last| response_with(fragment(), &format!("{text}\n{last}"), Some(kept)));

        prop_assert_eq!(plain.replace("z-z", "z*z"), parsed);
    }

    #[test]
    fn any_reply_is_inert_and_a_cut_loses_none_of_it(
        pieces in prop::collection::vec(prop::sample::select(vec![
            "\n", "\n", "\n", "\n\n", "\r", " ", "    ", "word", "é", "- ", "1. ", "> ", "# ", "*",
            "**", "`", "```", "```js\n", "```html\n", "a|b\n-|-\n", "|", "[", "![", "](", ")", "]",
            "](/a \"t\")", "](javascript:a)", "](//a)", "[^n]", "[^n]: ", "[ ] ", "<", ">", "\"",
            "<script>", "<img src=x onerror=y>", "<!--", "&", "\\", "\n**Interrupt:**\n", "\n**Do:**",
            "\n:::\n", "---",
        ]), 0..40),
        kept in 0..4usize,
    ) {
        html::check_rendering(&pieces.concat(), kept);
    }
}
