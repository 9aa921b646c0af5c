//! Drives [`unfray::ask`] over HTTP, with time-outs and retries.
//!
//! ```no_run
//! use unfray::ask::Ask;
//! use unfray::provider::Provider;
//!
//! let client = unfray_http::Client::new(Provider::OpenAi).base_url("http://127.0.0.1:8080/v1");
//! let answer = client.ask(Ask::new("smol").user("How does rain form?"))?;
//! println!("{}", answer.text);
//! # Ok::<(), unfray::ask::AskError>(())
//! ```

mod call;
mod endpoint;
mod events;
mod retry;

use std::fmt;
use std::ops::ControlFlow;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use serde::de::DeserializeOwned;
use unfray::ask::{Answer, Ask, AskError, Update};
use unfray::provider::Provider;
use ureq::tls::{RootCerts, TlsConfig};

use call::Call;
use endpoint::Endpoint;

const LONGEST_CONNECT: Duration = Duration::from_secs(30);

/// A provider's server. Clones and threads share its connections.
#[derive(Clone)]
#[must_use]
pub struct Client {
    endpoint: Endpoint,
    timeout: Duration,
    retries: u32,
    agent: Arc<OnceLock<ureq::Agent>>,
}

impl Client {
    /// A client with the key and base URL of the provider's usual environment variables.
    pub fn new(provider: Provider) -> Self {
        let endpoint = Endpoint::from_env(provider);
        Self { endpoint, timeout: Duration::from_secs(600), retries: 2, agent: Arc::default() }
    }

    /// Talks to this server, which then needs no key. It is given as to the provider's SDK.
    pub fn base_url(mut self, url: impl Into<String>) -> Self {
        self.endpoint.base_url = Some(url.into());
        Self { agent: Arc::default(), ..self }
    }

    /// Sends this key, and not the environment's.
    pub fn api_key(mut self, key: impl Into<String>) -> Self {
        (self.endpoint.key, self.endpoint.is_token) = (Some(key.into()), false);
        self
    }

    /// The longest wait for a response, or for the next event of a stream; by default 10 minutes.
    pub fn timeout(self, timeout: Duration) -> Self {
        Self { timeout, agent: Arc::default(), ..self }
    }

    /// How often a call that may pass later is sent again; by default twice.
    pub fn retries(self, retries: u32) -> Self {
        Self { retries, ..self }
    }

    /// Where a request for `model` goes.
    pub fn url(&self, model: &str, stream: bool) -> String {
        self.endpoint.url(model, stream)
    }

    /// Sees `ask` through to its whole answer.
    ///
    /// # Errors
    ///
    /// If there is no whole, valid answer. The error holds all that was received.
    pub fn ask(&self, ask: Ask) -> Result<Answer, AskError> {
        self.run(ask, &mut |_| ControlFlow::Continue(()), &mut |_| Ok(()))
    }

    /// As [`Self::ask`], asking again while `check` objects to the answer. The model is told why.
    ///
    /// # Errors
    ///
    /// As for [`Self::ask`].
    pub fn ask_checked<E: fmt::Display>(
        &self,
        ask: Ask,
        mut check: impl FnMut(&Answer) -> Result<(), E>,
    ) -> Result<Answer, AskError> {
        let mut check = |answer: &Answer| check(answer).map_err(|why| why.to_string());
        self.run(ask, &mut |_| ControlFlow::Continue(()), &mut check)
    }

    /// As [`Self::ask`], showing `watch` one text that grows across all rounds. It may end the call.
    ///
    /// # Errors
    ///
    /// As for [`Self::ask`].
    pub fn stream(
        &self,
        ask: Ask,
        mut watch: impl FnMut(Update<'_>) -> ControlFlow<()>,
    ) -> Result<Answer, AskError> {
        self.run(ask.stream(true), &mut watch, &mut |_| Ok(()))
    }

    /// The data as a `T`. What does not deserialise is asked for again, as what is invalid is.
    ///
    /// # Errors
    ///
    /// As for [`Self::ask`]. A partial result is always an error here.
    pub fn extract<T: DeserializeOwned + 'static>(&self, ask: Ask) -> Result<T, AskError> {
        let check = |answer: &Answer| answer.deserialize::<T>().map(drop);
        let ask = ask.partial(false).fit_to::<T>();
        Ok(self.ask_checked(ask, check)?.deserialize()?)
    }

    fn run(
        &self,
        ask: Ask,
        watch: &mut dyn FnMut(Update<'_>) -> ControlFlow<()>,
        check: &mut dyn FnMut(&Answer) -> Result<(), String>,
    ) -> Result<Answer, AskError> {
        let endpoint = &self.endpoint;
        let mut exchange = ask.provider(endpoint.provider).server(endpoint.base()).start()?;
        exchange.conceal(endpoint.key().unwrap_or_default());
        let mut call = Call { client: self, exchange, watch };
        while let Some(body) = call.exchange.request() {
            call.round(&body);
            if let Some(Err(objection)) = call.exchange.answer().map(&mut *check) {
                call.exchange.reject(&objection);
            }
            call.show();
        }
        call.exchange.finish()
    }

    fn agent(&self) -> &ureq::Agent {
        self.agent.get_or_init(|| {
            let tls = TlsConfig::builder().root_certs(RootCerts::PlatformVerifier);
            let config = ureq::Agent::config_builder()
                .tls_config(tls.build())
                .user_agent(concat!("unfray/", env!("CARGO_PKG_VERSION")))
                .http_status_as_error(false)
                // A redirect would take the key to a server that the caller never named.
                .max_redirects(0)
                .timeout_connect(Some(self.timeout.min(LONGEST_CONNECT)))
                .timeout_per_read(Some(self.timeout))
                .timeout_per_write(Some(self.timeout));
            if self.endpoint.is_loopback() { config.proxy(None) } else { config }.build().into()
        })
    }
}

/// Shows no key.
impl fmt::Debug for Client {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Client")
            .field("provider", &self.endpoint.provider)
            .field("host", &self.endpoint.host())
            .finish_non_exhaustive()
    }
}

#[cfg(doctest)]
#[doc = include_str!("../../../docs/ask.md")]
struct Docs;
