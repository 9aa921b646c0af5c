//! The tokens of chat templates, which some servers leave in a reply.

/// What starts a turn that is not the model's.
const PROMPTS: [&str; 9] = [
    "<|im_start|>user",
    "<|im_start|>system",
    "<|start_header_id|>user<|end_header_id|>",
    "<|start_header_id|>system<|end_header_id|>",
    "<|header_start|>user<|header_end|>",
    "<|header_start|>system<|header_end|>",
    "<start_of_turn>user",
    "<|user|>",
    "<|system|>",
];

/// The most bytes that a token takes.
const LONGEST: usize = 40;

/// The text before the token that `text` ends with, and the token without its angle brackets.
fn last_token(text: &str) -> Option<(&str, &str)> {
    let inside = text.strip_suffix('>')?;
    let from = inside.ceil_char_boundary(inside.len().saturating_sub(LONGEST));
    let open = from + inside[from..].rfind('<')?;
    Some((&inside[..open], &inside[open + 1..]))
}

/// Whether the token `name` ends a turn, after the text `before`.
fn is_end(before: &str, name: &str) -> bool {
    let is_special = name.starts_with(['|', '｜'])
        && ["end", "eot", "eom", "return"].iter().any(|word| name.contains(word));
    // After a key, a dash or a block's margin, the token is a YAML value.
    let is_value = [": ", "- ", "  "].iter().any(|lead| before.ends_with(lead));
    (is_special || matches!(name, "end_of_turn" | "eos" | "/s")) && !is_value
}

/// `line` without the `<|im_end|>`, `</s>` or the like at its end.
pub(crate) fn before_end_token(line: &str) -> Option<&str> {
    let (rest, name) = last_token(line)?;
    let strikes_through = name == "/s" && rest.contains("<s>");
    (is_end(rest, name) && !strikes_through).then(|| rest.trim_end())
}

/// The length of the model's own turn with its end token, if padding or a user's turn follows.
/// A text that has a prompt before any turn has ended is a whole conversation, and keeps its turns.
pub(crate) fn own_len(reply: &str) -> Option<usize> {
    // In data, such a token is indented or has a quote after it.
    let starts_prompt = |&at: &usize| {
        let mut rests = PROMPTS.iter().filter_map(|prompt| reply[at..].strip_prefix(prompt));
        rests.any(|rest| rest.starts_with(['\n', '\r'])) && !reply[..at].ends_with("  ")
    };
    let prompt = memchr::memchr_iter(b'<', reply.as_bytes()).find(starts_prompt);
    let len =
        prompt.and_then(|at| past_end_token(&reply[..at])).or_else(|| past_end_token(reply))?;
    (len < reply.trim_end().len()).then_some(len)
}

/// The offset just past the first end token in the run of them and of padding that `text` ends with.
fn past_end_token(text: &str) -> Option<usize> {
    let (mut rest, mut end) = (text.trim_end(), None);
    while let Some((before, name)) = last_token(rest) {
        if is_end(before, name) {
            end = Some(rest.len());
        } else if !name.contains("pad") {
            break;
        }
        rest = before.trim_end();
    }
    end
}
