//! Why a proxy cannot do as it was asked.

/// Why a proxy cannot do as it was asked.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// What was to be routed is no URL. It is not shown, since it may hold a password.
    #[error("the endpoint to intercept is not an http:// or https:// URL")]
    NotAUrl,
    /// What was to be allowed is no host.
    #[error("a host to intercept is written as HOST, HOST:PORT, *.DOMAIN or a URL")]
    NotAHost,
    /// Go takes its authorities from the system alone here.
    #[error(
        "on {0}, a Go program cannot be given a certificate authority, so its HTTPS cannot be intercepted: \
         give the API's endpoint URL in the provider block or in a variable"
    )]
    AuthorityIgnored(&'static str),
    /// A socket, a thread or a file was not to be had.
    #[error("the proxy cannot start: {0}")]
    Io(#[from] std::io::Error),
}
