//! Requests with limits. A URL can hold a secret, so messages name only its host.

use std::cell::OnceCell;
use std::fs::File;
use std::io;
use std::net::IpAddr;
use std::path::Path;
use std::time::Duration;

use iri_string::types::{IriReferenceStr, IriStr};
use serde::de::DeserializeOwned;
use ureq::config::RedirectAuthHeaders;
use ureq::http::{Response, Uri};
use ureq::unversioned::resolver::DefaultResolver;
use ureq::unversioned::transport::{ConnectProxyConnector, Connector, TcpConnector};
use ureq::{Agent, Body, ResponseExt};

use super::tls::Tls;
use crate::environment::Environment;
use crate::settings::Settings;

const MAX_DOCUMENT: u64 = 32 << 20;
const MAX_ARCHIVE: u64 = 2 << 30;
const DOWNLOAD_TIME: Duration = Duration::from_secs(30 * 60);

pub struct Http<'a> {
    environment: &'a Environment,
    settings: &'a Settings,
    /// Made at the first request, because reading the system's roots is slow.
    agent: OnceCell<Agent>,
}

/// A JSON answer, and where it came from after redirects.
pub struct Document<T> {
    pub content: T,
    pub url: String,
}

impl<'a> Http<'a> {
    pub fn new(environment: &'a Environment, settings: &'a Settings) -> Self {
        Self { environment, settings, agent: OnceCell::new() }
    }

    /// Sends the token of the host `account`, if it has one. `None` stands for status 404.
    pub fn json<T: DeserializeOwned>(&self, url: &str, account: &str) -> Result<Option<Document<T>>, String> {
        let Some(response) = self.get_as(url, account)? else { return Ok(None) };
        let last = response.get_uri().to_string();
        Ok(Some(Document { content: parse(response, url)?, url: last }))
    }

    /// Where a registry says that a module's package is: in a header or, as OpenTofu's has it, in the body.
    pub fn module_location(&self, url: &str, account: &str) -> Result<String, String> {
        let response = self.get_as(url, account)?.ok_or("the version was not found")?;
        let header = response.headers().get("X-Terraform-Get").filter(|_| response.status().is_success());
        if let Some(location) = header.and_then(|it| it.to_str().ok()) {
            return Ok(location.into());
        }
        let body: serde_json::Value = parse(response, url)?;
        Ok(body["location"].as_str().ok_or("the answer names no location")?.into())
    }

    fn get_as(&self, url: &str, account: &str) -> Result<Option<Response<Body>>, String> {
        let token = self.settings.token(account);
        let response = self.get(url, token, self.patience())?;
        match response.status().as_u16() {
            404 => Ok(None),
            401 | 403 if token.is_some() => {
                Err(format!("host {account} rejected the given authentication credentials"))
            }
            401 | 403 => {
                let helper = "; planproof does not run a credentials_helper, so set a TF_TOKEN_ variable";
                let hint = if self.settings.has_credentials_helper { helper } else { "" };
                Err(format!("host {account} requires authentication credentials{hint}"))
            }
            _ => Ok(Some(response)),
        }
    }

    pub fn text(&self, url: &str) -> Result<String, String> {
        Ok(String::from_utf8_lossy(&read(self.get(url, None, self.patience())?, url)?).into_owned())
    }

    pub fn download(&self, url: &str, to: &Path) -> io::Result<()> {
        let body = self.get(url, None, DOWNLOAD_TIME).and_then(|it| body(it, url)).map_err(io::Error::other)?;
        let copied = io::copy(&mut body.into_with_config().limit(MAX_ARCHIVE).reader(), &mut File::create(to)?);
        copied.map(drop).map_err(|why| io::Error::other(format!("the download from {} failed: {why}", host(url))))
    }

    fn patience(&self) -> Duration {
        Duration::from_secs(self.number("TF_REGISTRY_CLIENT_TIMEOUT").filter(|it| *it > 0).unwrap_or(10).into())
    }

    fn number(&self, variable: &str) -> Option<u16> {
        self.environment.text(variable)?.parse().ok()
    }

    fn get(&self, url: &str, token: Option<&str>, limit: Duration) -> Result<Response<Body>, String> {
        let uri: Uri = url.parse().map_err(|_| "the URL is not valid".to_owned())?;
        let name = uri.host().unwrap_or_default().trim_matches(['[', ']']);
        let is_loopback = name == "localhost" || name.parse().is_ok_and(|it: IpAddr| it.is_loopback());
        let mut retries = self.number("TF_REGISTRY_DISCOVERY_RETRY").unwrap_or(1);
        loop {
            let mut request = self.agent.get_or_init(|| self.new_agent()).get(&uri);
            if let Some(token) = token {
                request = request.header("Authorization", format!("Bearer {token}"));
            }
            let config = request.config().timeout_global(Some(limit));
            // Go never sends a request for this machine through a proxy.
            let result = if is_loopback { config.proxy(None) } else { config }.build().call();
            let is_transient = match &result {
                Ok(response) => response.status().is_server_error() || response.status() == 429,
                Err(error) => matches!(error, ureq::Error::Io(_) | ureq::Error::Timeout(_)),
            };
            if !is_transient || retries == 0 {
                return result.map_err(|error| describe(error, url));
            }
            retries -= 1;
            std::thread::sleep(Duration::from_millis(500));
        }
    }

    fn new_agent(&self) -> Agent {
        let config = Agent::config_builder()
            .http_status_as_error(false)
            .redirect_auth_headers(RedirectAuthHeaders::Never)
            .timeout_connect(Some(self.patience()))
            .timeout_recv_response(Some(self.patience().max(Duration::from_secs(60))))
            .user_agent(concat!("planproof/", env!("CARGO_PKG_VERSION")))
            .build();
        let connector =
            ().chain(ConnectProxyConnector::default()).chain(TcpConnector::default()).chain(Tls::new(self.environment));
        Agent::with_parts(config, connector, DefaultResolver::default())
    }
}

fn body(response: Response<Body>, url: &str) -> Result<Body, String> {
    match response.status() {
        status if status == 200 => Ok(response.into_body()),
        status => Err(format!("{status} returned from {}", host(url))),
    }
}

fn read(response: Response<Body>, url: &str) -> Result<Vec<u8>, String> {
    body(response, url)?.into_with_config().limit(MAX_DOCUMENT).read_to_vec().map_err(|error| describe(error, url))
}

fn parse<T: DeserializeOwned>(response: Response<Body>, url: &str) -> Result<T, String> {
    serde_json::from_slice(&read(response, url)?).map_err(|why| {
        format!("invalid response content from {} at line {}, column {}", host(url), why.line(), why.column())
    })
}

fn describe(error: ureq::Error, url: &str) -> String {
    let why = match error {
        ureq::Error::BadUri(_) | ureq::Error::Http(_) => "the URL or the token is not valid".into(),
        ureq::Error::Protocol(_) => "the answer is not valid HTTP".into(),
        other => other.to_string(),
    };
    format!("the request to {} failed: {why}", host(url))
}

/// With its port, unless that is the usual one.
pub fn host(url: &str) -> String {
    let uri = url.parse::<Uri>().unwrap_or_default();
    let port = uri.port_u16().filter(|port| *port != 443).map(|port| format!(":{port}"));
    uri.host().unwrap_or("an invalid URL").to_lowercase() + &port.unwrap_or_default()
}

/// Follows a link, which may be relative, in the document at `base`.
pub fn resolve(base: &str, link: &str) -> Result<String, String> {
    let parsed =
        IriStr::new(base).ok().zip(IriReferenceStr::new(&link.replace(' ', "%20")).ok().map(ToOwned::to_owned));
    let url = parsed.map(|(base, link)| link.resolve_against(base.to_absolute()).to_string());
    url.filter(|url| url.starts_with("https://") || url.starts_with("http://"))
        .ok_or_else(|| format!("the response from {} includes a URL that is not valid for http or https", host(base)))
}
