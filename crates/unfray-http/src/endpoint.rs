//! Each provider's address, headers and environment variables.

use unfray::provider::Provider;
use ureq::http::{HeaderValue, Request, Uri, request};

/// The version of Anthropic's API whose format is written and read here.
const ANTHROPIC_VERSION: &str = "2026-10-21";

#[derive(Clone)]
pub struct Endpoint {
    pub provider: Provider,
    pub base_url: Option<String>,
    pub key: Option<String>,
    /// Whether the key is Anthropic's bearer token.
    pub is_token: bool,
    headers: Vec<(&'static str, String)>,
}

/// The default base URL, the variable that replaces it, and the variables of the key.
fn conventions(provider: Provider) -> (&'static str, &'static str, &'static [&'static str]) {
    match provider {
        Provider::Anthropic => (
            "https://api.anthropic.com",
            "ANTHROPIC_BASE_URL",
            &["ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN"],
        ),
        Provider::Gemini => (
            "https://generativelanguage.googleapis.com",
            "GOOGLE_GEMINI_BASE_URL",
            &["GOOGLE_API_KEY", "GEMINI_API_KEY"],
        ),
        _ => ("https://api.openai.com/v1", "OPENAI_BASE_URL", &["OPENAI_API_KEY"]),
    }
}

fn variable(name: &str) -> Option<String> {
    std::env::var(name).ok().filter(|value| !value.trim().is_empty())
}

impl Endpoint {
    pub fn from_env(provider: Provider) -> Self {
        let (_, base_url, keys) = conventions(provider);
        let key = keys.iter().find_map(|&name| Some((name, variable(name)?)));
        let headers = match provider {
            Provider::Anthropic => vec![("anthropic-version", ANTHROPIC_VERSION.into())],
            Provider::Gemini => Vec::new(),
            _ => {
                [("openai-organization", "OPENAI_ORG_ID"), ("openai-project", "OPENAI_PROJECT_ID")]
                    .into_iter()
                    .filter_map(|(header, name)| Some((header, variable(name)?)))
                    .collect()
            }
        };
        Self {
            provider,
            base_url: variable(base_url),
            is_token: key.as_ref().is_some_and(|(name, _)| name.ends_with("_TOKEN")),
            key: key.map(|(_, key)| key),
            headers,
        }
    }

    /// Without the line break that a key read from a file has.
    pub fn key(&self) -> Option<&str> {
        self.key.as_deref().map(str::trim)
    }

    pub fn base(&self) -> &str {
        self.base_url.as_deref().map_or(conventions(self.provider).0, str::trim)
    }

    /// The server's name for messages. The rest of a URL may hold a secret.
    pub fn host(&self) -> String {
        let uri: Uri = self.base().parse().unwrap_or_default();
        let port = uri.port().map(|port| format!(":{port}")).unwrap_or_default();
        format!("{}{port}", uri.host().unwrap_or_default())
    }

    pub fn is_loopback(&self) -> bool {
        let uri: Uri = self.base().parse().unwrap_or_default();
        let host = uri.host().unwrap_or_default().trim_matches(['[', ']']);
        host == "localhost" || host.parse().is_ok_and(|ip: std::net::IpAddr| ip.is_loopback())
    }

    pub fn url(&self, model: &str, stream: bool) -> String {
        let (base, query) = self.base().split_once('?').unwrap_or((self.base(), ""));
        let base = base.trim_end_matches('/');
        let has_version = ["/v1", "/v1beta", "/v1alpha"].iter().any(|it| base.ends_with(it));
        let version = |version| if has_version { "" } else { version };
        let path = match self.provider {
            Provider::OpenAiResponses => "/responses".into(),
            Provider::Anthropic => format!("{}/messages", version("/v1")),
            Provider::Gemini => {
                let folder = if model.contains('/') { "" } else { "models/" };
                let method =
                    if stream { "streamGenerateContent?alt=sse" } else { "generateContent" };
                format!("{}/{folder}{model}:{method}", version("/v1beta"))
            }
            _ => "/chat/completions".into(),
        };
        let mut url = format!("{}{path}", base.strip_suffix(&path).unwrap_or(base));
        if !query.is_empty() {
            url.extend([if path.contains('?') { "&" } else { "?" }, query]);
        }
        url
    }

    /// A request that lacks only its body, or why there can be none.
    pub fn request(&self, model: &str, stream: bool) -> Result<request::Builder, String> {
        let uri = self.url(model, stream).parse::<Uri>().ok();
        let uri = uri.filter(|uri| matches!(uri.scheme_str(), Some("http" | "https")));
        let uri = uri.ok_or("the base URL must be a valid http:// or https:// address")?;
        let mut request = Request::post(uri).header("content-type", "application/json");
        for (name, value) in &self.headers {
            request = request.header(*name, value);
        }
        let Some(key) = self.key() else {
            let names = conventions(self.provider).2.join(" or ");
            let missing = || format!("there is no API key: set {names}, or give a base URL");
            return self.base_url.as_ref().map(|_| request).ok_or_else(missing);
        };
        let (name, value) = match self.provider {
            Provider::Anthropic if !self.is_token => ("x-api-key", key.into()),
            Provider::Gemini => ("x-goog-api-key", key.into()),
            _ => ("authorization", format!("Bearer {key}")),
        };
        let mut value = HeaderValue::try_from(value)
            .map_err(|_| "the API key holds a character that a header cannot carry")?;
        value.set_sensitive(true);
        Ok(request.header(name, value))
    }
}
