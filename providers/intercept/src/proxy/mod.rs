//! The proxy. A connection comes in at `listen`, and `relay` takes each of its requests from there.

mod authority;
mod error;
mod headers;
mod hosts;
mod injector;
mod listen;
mod lock;
mod recording;
mod relay;
mod shared;
mod upstream;

use std::io;
use std::net::{Ipv4Addr, TcpListener};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use tokio::runtime::{Builder, Runtime};

pub use self::error::Error;
use self::lock::lock;
use self::shared::Shared;
use crate::{Exchange, Origin, Rule, find_endpoints, rewrite_endpoints};

/// Where Go ignores `SSL_CERT_FILE`.
const SYSTEM_ROOTS_ONLY: [&str; 3] = ["macos", "ios", "windows"];

/// A proxy on loopback, with a thread of its own. It ends when it is dropped.
///
/// A provider comes to it by a URL from [`route`](Self::route), or else by the variables from
/// [`environment`](Self::environment). It forwards only to hosts that were routed or [allowed](Self::allow).
///
/// ```no_run
/// use planproof_intercept::{Fault, Proxy};
///
/// let proxy = Proxy::start()?;
/// let endpoint = proxy.route("http://127.0.0.1:8080/v1")?;
/// proxy.arm(Fault::LostAnswer.on_write());
/// // Give `endpoint` to the provider, and call it.
/// proxy.disarm();
/// for exchange in proxy.take_exchanges() {
///     println!("{exchange}");
/// }
/// # Ok::<(), planproof_intercept::Error>(())
/// ```
pub struct Proxy {
    shared: Arc<Shared>,
    /// The address for `HTTPS_PROXY`.
    address: Origin,
    runtime: Background,
}

/// The runtime's thread lets go of the rest a moment later, which may be after this program has ended.
impl Drop for Proxy {
    fn drop(&mut self) {
        _ = std::fs::remove_file(self.authority_file());
    }
}

/// A runtime that may be dropped inside another.
struct Background(Option<Runtime>);

impl Drop for Background {
    fn drop(&mut self) {
        if let Some(runtime) = self.0.take() {
            runtime.shutdown_background();
        }
    }
}

impl Background {
    /// Listens on a new port, for requests to `route` or else for those that say where they go.
    fn listen(&self, shared: &Arc<Shared>, route: Option<Origin>) -> io::Result<Origin> {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?;
        listener.set_nonblocking(true)?;
        let port = listener.local_addr()?.port();
        let _entered = self.0.as_ref().map(Runtime::enter);
        tokio::spawn(listen::accept(tokio::net::TcpListener::from_std(listener)?, shared.clone(), route));
        Ok(Origin { is_https: false, host: Ipv4Addr::LOCALHOST.to_string(), port })
    }
}

impl Proxy {
    /// A proxy that trusts the APIs that a Go program would: by the system's roots, `SSL_CERT_FILE` and `SSL_CERT_DIR`.
    pub fn start() -> Result<Self, Error> {
        Self::with_roots(None)
    }

    /// As [`start`](Self::start), with `file` in place of `SSL_CERT_FILE`.
    pub fn start_trusting(file: impl AsRef<Path>) -> Result<Self, Error> {
        Self::with_roots(Some(file.as_ref().to_owned()))
    }

    fn with_roots(file: Option<PathBuf>) -> Result<Self, Error> {
        let runtime = Builder::new_multi_thread().worker_threads(1).thread_name("planproof-proxy").enable_all().build();
        let (runtime, shared) = (Background(Some(runtime?)), Arc::new(Shared::new(file)?));
        Ok(Self { address: runtime.listen(&shared, None)?, shared, runtime })
    }

    /// A loopback URL that stands for `url`, with the same path. It is `http`, also for an API that has `https`, and
    /// the same each time.
    pub fn route(&self, url: &str) -> Result<String, Error> {
        if find_endpoints(url).is_empty() { Err(Error::NotAUrl) } else { self.route_all(url) }
    }

    /// `text`, such as a `provider` block or a variable's value, with each URL in it [routed](Self::route).
    pub fn route_all(&self, text: &str) -> Result<String, Error> {
        let mut hosts = lock(&self.shared.hosts);
        for api in find_endpoints(text) {
            if hosts.stand_in_for(&api).is_none() && hosts.behind(&api).is_none() {
                let stand_in = self.runtime.listen(&self.shared, Some(api.clone()))?;
                hosts.add_route(api, stand_in);
            }
        }
        Ok(rewrite_endpoints(text, |api| hosts.stand_in_for(api)))
    }

    /// The same, also for a loopback `HOST:PORT` with no scheme that is all of `text`, or all of a quoted part of it.
    pub fn route_addresses(&self, text: &str) -> Result<String, Error> {
        let is_bare = |part: &str| part.contains(':') && Origin::at(false, part).is_some_and(|it| it.is_loopback());
        let route = |part: &str| match is_bare(part) {
            true => self.route_all(&format!("http://{part}")).map(|url| url.replace("http://", "")),
            false => self.route_all(part),
        };
        Ok(text.split('"').map(route).collect::<Result<Vec<_>, _>>()?.join("\""))
    }

    /// Forwards what comes for `host` by way of [`environment`](Self::environment). It is `HOST` or `*.DOMAIN`, with
    /// any port, or `HOST:PORT`, or a URL.
    pub fn allow(&self, host: &str) -> Result<(), Error> {
        lock(&self.shared.hosts).allow(host).ok_or(Error::NotAHost)
    }

    /// The variables that make a program use this proxy and trust its authority. Go uses no proxy for `localhost` or a
    /// loopback address: [`route`](Self::route) those.
    pub fn environment(&self) -> Result<Vec<(String, String)>, Error> {
        self.environment_on(std::env::consts::OS)
    }

    fn environment_on(&self, system: &'static str) -> Result<Vec<(String, String)>, Error> {
        if SYSTEM_ROOTS_ONLY.contains(&system) {
            return Err(Error::AuthorityIgnored(system));
        }
        let (address, file) = (self.address.to_string(), self.authority_file().display().to_string());
        let groups: [(&[&str], &str); 3] = [
            (&["HTTPS_PROXY", "https_proxy", "HTTP_PROXY", "http_proxy"], &address),
            (&["NO_PROXY", "no_proxy"], ""),
            (&["SSL_CERT_FILE", "CURL_CA_BUNDLE", "REQUESTS_CA_BUNDLE", "NODE_EXTRA_CA_CERTS"], &file),
        ];
        let each = groups.into_iter().flat_map(|(names, value)| names.iter().map(move |name| (*name, value)));
        Ok(each.map(|(name, value)| (name.to_owned(), value.to_owned())).collect())
    }

    /// The certificate of this proxy's authority, as PEM, for a provider that is told of one by an argument of its own.
    /// The key is never written anywhere.
    pub fn authority_file(&self) -> &Path {
        self.shared.authority.file()
    }

    /// Injects faults from now on, in place of any earlier rule.
    pub fn arm(&self, rule: impl Into<Rule>) {
        lock(&self.shared.injector).arm(rule.into());
    }

    /// Stops injecting, and tells how many requests the rule hit.
    pub fn disarm(&self) -> u32 {
        lock(&self.shared.injector).disarm()
    }

    /// Runs `step` with `rule` armed.
    ///
    /// # Panics
    ///
    /// If the fault hit no request, since the step then tested nothing.
    #[track_caller]
    pub fn during<T>(&self, rule: impl Into<Rule>, step: impl FnOnce() -> T) -> T {
        /// So that the clean-up after a step that panics meets no fault.
        struct Armed<'a>(&'a Proxy);
        impl Drop for Armed<'_> {
            fn drop(&mut self) {
                self.0.disarm();
            }
        }

        let rule = rule.into();
        self.arm(rule.clone());
        let (_armed, before) = (Armed(self), self.requests());
        let result = step();
        let passed = self.requests() - before;
        assert!(self.disarm() > 0, "expected {rule}, but it hit none of the {passed} requests that came to the proxy");
        result
    }

    /// Removes the exchanges so far from the log, in the order in which they began.
    ///
    /// One is there before the provider sees any of its answer, and holds as much of the body as has passed. One that
    /// the API has yet to answer stays for a later call.
    pub fn take_exchanges(&self) -> Vec<Exchange> {
        let settled: Vec<_> = lock(&self.shared.log).extract_if(.., |it| lock(it).is_settled).collect();
        settled.iter().map(|it| lock(it).exchange()).collect()
    }

    /// How many requests for its hosts have come since it started.
    pub fn requests(&self) -> u64 {
        *lock(&self.shared.requests)
    }

    /// Each `HOST:PORT` that was asked for, and had not been named.
    pub fn refused_hosts(&self) -> Vec<String> {
        lock(&self.shared.hosts).refused()
    }
}

#[test]
fn where_go_ignores_the_authority_the_error_says_to_use_the_endpoint() {
    let error = Proxy::start().unwrap().environment_on("macos").unwrap_err();
    assert!(error.to_string().contains("give the API's endpoint URL"), "{error}");
}
