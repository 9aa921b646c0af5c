//! The search for the fullest prompt within a budget. Only whole prompts are counted, so the result
//! is exact for any tokenizer, and a few counts are enough however large the document is.

use super::Draft;
use crate::Result;

/// More room than any document takes.
pub(super) const BOUNDLESS: usize = usize::MAX / 4;

/// The first guess. XML runs at a little under three bytes a token.
const BYTES_A_TOKEN: f64 = 2.7;
/// The share of the budget at which the search ends.
const FULL: f64 = 0.97;
/// The share below which it pays to show an element in part.
const TOO_EMPTY: f64 = 0.8;
const MOST_TRIES: usize = 40;

/// The fullest prompt within `budget`, or the least one if even that is over it. `draft` makes the
/// prompt for a room in bytes, and for whether elements may be split. `is_within` tells whether the
/// whole document takes at most so many bytes.
pub(super) fn fit(
    budget: usize,
    draft: impl Fn(usize, bool) -> Result<Draft>,
    is_within: impl Fn(usize) -> bool,
) -> Result<Draft> {
    // Marking what is left out takes room too, so a small document may fit only as a whole.
    let is_small = is_within(budget.saturating_mul(4));
    let whole = || draft(BOUNDLESS, false).map(|whole| (whole.tokens <= budget).then_some(whole));
    if is_small && let Some(whole) = whole()? {
        return Ok(whole);
    }
    let mut best = draft(0, false)?;
    let least = best.tokens;
    for split in [false, true] {
        if least <= budget && best.is_abridged && (!split || share(&best, budget) < TOO_EMPTY) {
            best = search(budget, least, best, |room| draft(room, split))?;
        }
    }
    if best.is_abridged && !is_small && is_within(best.xml.len() * 2 + 1024) {
        return Ok(whole()?.unwrap_or(best));
    }
    Ok(best)
}

fn share(draft: &Draft, budget: usize) -> f64 {
    draft.tokens as f64 / budget as f64
}

/// Interpolates between a room that fits and one that does not. `least` is the count with no room.
fn search(
    budget: usize,
    least: usize,
    mut best: Draft,
    draft: impl Fn(usize) -> Result<Draft>,
) -> Result<Draft> {
    let target = (budget as f64 * (1.0 + FULL) / 2.0).max(least as f64);
    let (mut fits, mut over) = ((0.0, least as f64), None::<(f64, f64)>);
    let mut room = (target - fits.1).max(1.0) * BYTES_A_TOKEN;
    for tries in 0..MOST_TRIES {
        if share(&best, budget) >= FULL || !best.is_abridged {
            break;
        }
        let tried = draft((room as usize).min(BOUNDLESS))?;
        if tried.tokens > budget {
            over = Some((room, tried.tokens as f64));
        } else {
            fits = (room, tried.tokens as f64);
            if tried.tokens > best.tokens || !tried.is_abridged {
                best = tried;
            }
        }
        room = match over {
            Some((high, _)) if high - fits.0 < (high / 200.0).max(1.0) => break,
            // Every other step halves the range, in case the count jumps.
            Some((high, _)) if tries % 2 == 1 && tries > 1 => f64::midpoint(fits.0, high),
            Some((high, tokens)) => {
                fits.0 + (high - fits.0) * (target - fits.1).max(0.0) / (tokens - fits.1)
            }
            None => {
                let wanted = (target - least as f64) / (fits.1 - least as f64).max(1.0);
                room * wanted.clamp(1.02_f64.powi(1 << tries.min(5)), 8.0) + 8.0
            }
        };
    }
    Ok(best)
}
