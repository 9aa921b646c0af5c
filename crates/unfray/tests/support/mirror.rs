//! What must hold of any stream, however its reply is split.

use serde_json::Value as Json;
use unfray::{Change, Edit, Extractor, FinishReason, Place, Stream};

fn json(value: unfray::Value<'_>) -> Json {
    serde_json::from_str(&value.to_string()).unwrap()
}

/// A copy of a stream's value that is kept by its edits alone.
#[derive(Default)]
struct Mirror {
    root: Option<Json>,
    /// The JSON pointer to the value set last, one step a level.
    path: Vec<String>,
}

impl Mirror {
    fn sync(&mut self, stream: &mut Stream) {
        stream.edits(|edit| match edit {
            Edit::Reset => self.root = None,
            Edit::Set { place: Place::Root, value, .. } => {
                (self.root, self.path) = (Some(json(value)), Vec::new())
            }
            Edit::Set { depth, place, value } => {
                self.path.truncate(depth - 1);
                let step = match (self.last(), place) {
                    (Json::Object(members), Place::Key(key)) => {
                        members.insert(key.into(), json(value));
                        key.replace('~', "~0").replace('/', "~1")
                    }
                    (Json::Array(items), Place::Index(index)) => {
                        assert!(index == items.len() || index + 1 == items.len());
                        items.splice(index.., [json(value)]);
                        index.to_string()
                    }
                    other => panic!("an edit does not fit its container: {other:?}"),
                };
                self.path.push(format!("/{step}"));
            }
            Edit::Append(more) => match self.last() {
                Json::String(text) => text.push_str(more),
                other => panic!("text was added to {other}"),
            },
        });
        assert_eq!(self.root, stream.value().map(json), "after {:?}", stream.reply());
    }

    fn last(&mut self) -> &mut Json {
        self.root.as_mut().unwrap().pointer_mut(&self.path.concat()).unwrap()
    }
}

/// Whether `later` has all that `earlier` has. A repeated key starts its value afresh, so is let pass.
fn extends(earlier: unfray::Value<'_>, later: unfray::Value<'_>) -> bool {
    match (earlier.as_str(), later.as_str()) {
        (Some(earlier), Some(later)) => later.starts_with(earlier),
        _ if earlier.is_empty() && !earlier.to_string().starts_with(['[', '{']) => earlier == later,
        _ => {
            earlier.len() <= later.len()
                && earlier
                    .items()
                    .zip(later.items())
                    .all(|(earlier, later)| extends(earlier, later))
                && earlier
                    .members()
                    .zip(later.members())
                    .all(|(earlier, later)| earlier.0 == later.0 && extends(earlier.1, later.1))
        }
    }
}

/// Feeds `reply` in pieces of `sizes` bytes in turn, and checks each step and the end.
/// Gives the last live value and the number of resets.
pub fn check_stream(extractor: &Extractor, reply: &str, sizes: &[usize]) -> (Option<Json>, usize) {
    let (mut stream, mut mirror) =
        (extractor.stream().items("").unwrap_or_else(|_| extractor.stream()), Mirror::default());
    let (mut rest, mut resets) = (reply.as_bytes(), 0);
    for (step, &size) in sizes.iter().cycle().enumerate() {
        let (piece, after) = rest.split_at(size.min(rest.len()));
        let before = stream.value().map(unfray::Value::to_document);
        let Ok(change) = stream.feed_bytes(piece) else { break };
        let (before, now) = (before.as_ref().map(unfray::Document::value), stream.value());
        let holds = match change {
            Change::None => before.map(json) == now.map(json),
            Change::Grew => now.is_some_and(|now| before.is_none_or(|before| extends(before, now))),
            Change::Reset => true,
        };
        assert!(holds, "{change:?} from {before:?} to {now:?} after {:?}", stream.reply());
        resets += usize::from(change == Change::Reset);
        while stream.next_item().is_some() {}
        // Edits may be taken after each piece, or after several.
        if step % 5 < 3 {
            mirror.sync(&mut stream);
        }
        rest = after;
        if rest.is_empty() {
            break;
        }
    }
    let last = stream.value().map(json);
    let outcome =
        |result: unfray::Result<unfray::Report<'_>>| serde_json::to_string(&result).unwrap();
    if rest.is_empty() {
        assert_eq!(outcome(stream.finish(FinishReason::Unknown)), outcome(extractor.report(reply)));
        mirror.sync(&mut stream);
    }
    (last, resets)
}
