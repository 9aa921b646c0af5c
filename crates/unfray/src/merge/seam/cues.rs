//! The words with which a model speaks of its own reply.
//!
//! They occur in real text too, so a phrase counts only if it has a cue and next to no words that
//! are about anything else.

use crate::merge::words;

/// The longest line that can be a remark about the reply.
pub const LONGEST: usize = 240;

/// Phrases that are about a cut reply.
const SURE: &str = "i left off|we left off|it left off|i stopped|it stopped|cut off|cutoff|\
    cut short|truncated|previous response|previous message|previous reply|previous answer|\
    last message|last response|next message|next response|next reply|token limit|length limit|\
    output limit|character limit|maximum length|me to continue|i continue|ll continue|\
    will continue|me continue|me to go on|i go on|me to keep going|i keep going|say continue|\
    type continue|reply continue|want the rest|like the rest|ran out of|i was saying|\
    my response|my answer|my reply|my message|my output";

/// Words that announce a continuation.
const PLAIN: &str = "continued|continuing|continuation|continues|cont|contd|resuming|resumed|\
    picking up|pick up|carrying on|interruption|interrupted|starting over|start over|start again|from the beginning|\
    more to follow|more to come|more items follow";

/// Phrases that introduce the rest of something, which need not be the reply.
const FAINT: &str = "the rest|rest of|remainder|remaining|the whole|the full|the complete|\
    the entire|part|continue|here you go";

/// Stems of "continue" and "the rest" in other languages.
const FOREIGN: &str = "continuación|continuando|continúo|continuação|continuo|continuazione|\
    continuará|el resto|o restante|la suite|je continue|je reprends|à suivre|fortsetzung|\
    fortgesetzt|geht es weiter|der rest|vervolg|продолж|继续|繼續|接上|待续|続き|続く|つづく|계속|이어서";

/// Words by which a phrase in another language is the model's own.
const FOREIGN_PERSONAL: &str = " claro | aquí | aqui | perdón | disculpa| desculp| voici | je | désolé| ecco |\
    hier | ich | entschuldig| gerne| конечно | вот | извин|好的|抱歉|以下|接上|我继续|我繼續|はい|です|します|네 |죄송|겠습니다";

const COURTESIES: &str = "absolutely alright apologies apologize apologise certainly course got \
    gotcha great ok okay oops problem right sorry sure understood yes";

/// Words by which a phrase is the model's own, and not part of what it tells.
const PERSONAL: &str = "i me my we here let previous last continuing continued continuation \
    resuming picking carrying";

/// The other words that such phrases are made of.
const FILLERS: &str = "a about above abrupt again ahead all an and answer any appears are array article as \
    at back be because been before beginning below block but by can character characters code \
    complete confusion constraints cont contd content continue continues csv cut cutoff d data document due \
    earlier elements end ended ending entire entries essay exactly file finish follow following follows for \
    from full function get go goes going guide happy has have hit if in incomplete inconvenience interrupted \
    interruption is it items json just keep know left length like limit limits line lines list ll \
    long looks m markdown max maximum message mid more next no now object of off on out output over \
    oversight part pick please point previously prior ran reached records remainder remaining reply report \
    response rest resume resumed row rows s say saying script section see seems sentence shall short should \
    so space start starting stop stopped stopping story table text that the there thing this to token tokens too \
    truncated type up ve want was were when where whole will with would yaml you your come \
    approaching getting nearing provide reaching run running send";

/// How strongly a phrase speaks of a continuation.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Cue {
    None,
    Courtesy,
    Faint,
    Plain,
    Sure,
}

/// What the words of a phrase show.
pub struct Phrase {
    pub cue: Cue,
    /// How many words are about something else.
    pub others: usize,
    /// Whether the model speaks for itself in it.
    pub personal: bool,
}

impl Phrase {
    pub fn weigh(text: &str) -> Self {
        let lower = text.to_lowercase();
        let all: Vec<_> =
            lower.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).collect();
        let spaced = format!(" {} ", all.join(" "));
        let is_whole = |at: usize, cue: &str| {
            spaced[..at].ends_with(' ') && spaced[at + cue.len()..].starts_with(' ')
        };
        let has = |cues: &str| {
            let mut held = cues.split('|').filter(|cue| spaced.contains(cue));
            held.any(|cue| spaced.match_indices(cue).any(|(at, _)| is_whole(at, cue)))
        };
        let among = |list: &str, word: &str| list.split(' ').any(|known| known == word);
        let is_polite = all.iter().any(|word| among(COURTESIES, word));
        let cue = if has(SURE) {
            Cue::Sure
        } else if has(PLAIN) {
            Cue::Plain
        } else if FOREIGN.split('|').any(|stem| spaced.contains(stem))
            && !spaced.contains("continuous")
        {
            // With no list of its fillers, only a phrase's shortness speaks for it.
            let count = words::count(text);
            let personal =
                count <= 1 || FOREIGN_PERSONAL.split('|').any(|word| spaced.contains(word));
            let others = count / if personal { 6 } else { 3 };
            return Self { cue: Cue::Plain, others, personal };
        } else if has(FAINT) {
            Cue::Faint
        } else if is_polite {
            Cue::Courtesy
        } else {
            return Self { cue: Cue::None, others: all.len(), personal: false };
        };
        let is_known = |word: &str| {
            [FILLERS, PERSONAL, COURTESIES].iter().any(|list| among(list, word))
                || word.parse::<u32>().is_ok()
        };
        Self {
            cue,
            others: all.iter().filter(|word| !is_known(word)).count(),
            personal: is_polite || all.iter().any(|word| among(PERSONAL, word)),
        }
    }

    /// Whether the phrase has at least this cue and is about nothing else.
    pub fn is_only(&self, cue: Cue) -> bool {
        self.cue >= cue && self.others == 0
    }
}

/// Whether `line` is short and has none of the marks of code or data.
pub fn may_be_remark(line: &str) -> bool {
    line.len() <= LONGEST && !line.contains(['{', '=', '|'])
}

/// The text of `line`, if it is a comment in some programming language.
pub fn comment(line: &str) -> Option<&str> {
    let marks = ["//", "/*", "<!--", "--", "#", ";", "%"];
    let text = marks.into_iter().find_map(|mark| line.trim_ascii().strip_prefix(mark))?;
    Some(text.trim_end_matches("-->").trim_end_matches("*/").trim_ascii())
}

/// Whether `line` is only a note that the reply is cut here, or goes on from here. Brackets,
/// emphasis, an ellipsis or a comment mark must set it off.
pub fn is_note(line: &str, in_code: bool) -> bool {
    let line = line.trim_ascii();
    let remark = comment(line).filter(|_| in_code || line.starts_with("<!--"));
    let text = remark.unwrap_or(line).trim_matches([' ', '*', '_', '.', '…', '-', '—']);
    let bracketed = text.starts_with(['(', '[', '（', '【'])
        && text.ends_with([')', ']', '）', '】'])
        && !text.starts_with("[\"")
        && !text.contains("](");
    let emphasised = line.starts_with(['*', '_']) && line.ends_with(['*', '_', ':']);
    let is_set_off = bracketed
        || emphasised
        || remark.is_some()
        || line.starts_with(['.', '…'])
        || line.starts_with("--");
    if !is_set_off || line.starts_with("* ") || line.starts_with("- ") || !may_be_remark(text) {
        return false;
    }
    let phrase = Phrase::weigh(text);
    // Unless it is closed, "Cont" may be the start of a longer word.
    let is_cut = !bracketed && line.to_lowercase().ends_with("cont");
    (phrase.is_only(Cue::Plain) && !is_cut)
        || (bracketed && phrase.cue == Cue::Sure && phrase.others <= 2)
}
