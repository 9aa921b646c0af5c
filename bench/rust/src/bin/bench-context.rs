//! `bench-context UPDATE BUDGET REPLY`: times each work on a CAD model, from its update on.

use serde_json::json;
use unfray::context::{Document, Profile, Request};
use unfray_bench::least_time;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let [path, budget, reply] = &Vec::from_iter(std::env::args().skip(1))[..] else {
        return Err("usage: bench-context UPDATE BUDGET REPLY".into());
    };
    let (update, request) =
        (std::fs::read(path)?, Request::new("").budget(budget.parse::<usize>()?));
    let open = || Document::with_profile(&update, &Profile::cad());
    let timed = |work: &dyn Fn(Document) -> unfray::Result<String>| {
        let call = || work(open()?);
        call().map(|text| json!({"text": text, "seconds": least_time(call)}))
    };
    let times = json!({
        "serialize": timed(&|document| Ok(document.serialize()))?,
        "assemble": timed(&|document| Ok(document.assemble(&request)?.text))?,
        "apply": timed(&|document| Ok(document.apply(&**reply)?.preview))?,
    });
    println!("{times}");
    Ok(())
}
