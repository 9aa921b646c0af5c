//! Which failures may pass, and how long to wait for that.

use std::hash::{BuildHasher, RandomState};
use std::time::{Duration, SystemTime};

use unfray::provider::{Body, Node};
use ureq::http::{HeaderMap, StatusCode};

/// A provider that asks for a longer wait is not waited for.
pub const LONGEST_WAIT: Duration = Duration::from_secs(120);

/// Codes of a 429 that means the money has run out.
const LASTING: [&str; 2] = ["insufficient_quota", "enforced_spend_limit_reached"];

pub fn may_pass(status: StatusCode, headers: &HeaderMap, body: &str) -> bool {
    match header(headers, "x-should-retry") {
        Some(advice @ ("true" | "false")) => advice == "true",
        _ if LASTING.iter().any(|code| body.contains(code)) => false,
        _ => matches!(status.as_u16(), 408 | 409 | 429 | 500..),
    }
}

/// The wait that the provider asks for.
pub fn stated_wait(headers: &HeaderMap, body: &str) -> Option<Duration> {
    let seconds = |text: &str| Duration::try_from_secs_f64(text.parse().ok()?).ok();
    let until = |date| {
        let moment = httpdate::parse_http_date(date).ok()?;
        Some(moment.duration_since(SystemTime::now()).unwrap_or_default())
    };
    let in_body = || {
        let body = Body::parse(body).ok()?;
        let details = body.value().member("error")?.list_at("details");
        details.iter().find_map(|it| seconds(it.string_at("retryDelay")?.strip_suffix('s')?))
    };
    let millis = header(headers, "retry-after-ms").and_then(seconds).map(|wait| wait / 1000);
    let after = || header(headers, "retry-after").and_then(|it| seconds(it).or_else(|| until(it)));
    millis.or_else(after).or_else(in_body)
}

/// Half a second, doubling up to eight, less up to a quarter so that clients spread out.
pub fn back_off(failures: u32) -> Duration {
    let random = RandomState::new().hash_one(failures) as f64 / u64::MAX as f64;
    Duration::from_millis(500 << failures.min(4)).mul_f64(1.0 - random / 4.0)
}

fn header<'a>(headers: &'a HeaderMap, name: &str) -> Option<&'a str> {
    headers.get(name)?.to_str().ok().map(str::trim)
}
