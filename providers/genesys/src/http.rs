//! HTTP and the OAuth exchange, which both providers need.

use std::time::Duration;

use base64::prelude::{BASE64_STANDARD, Engine};
use bytes::Bytes;
use http_body_util::{BodyExt, Full};
use hyper::header::{AUTHORIZATION, CONTENT_TYPE, RETRY_AFTER};
use hyper::{Method, Request, StatusCode};
use hyper_util::client::legacy::Client;
use hyper_util::client::legacy::connect::HttpConnector;
use hyper_util::rt::TokioExecutor;
use planproof_sdk::{Error, Result};
use serde::de::DeserializeOwned;

use crate::wire::{self, Problem, QueueFields};

const PATIENCE: Duration = Duration::from_secs(60);

/// A pool of connections to one organisation's API.
pub struct Http {
    client: Client<HttpConnector, Full<Bytes>>,
    endpoint: String,
    region: String,
}

pub struct Reply {
    pub status: StatusCode,
    pub retry_after: Option<Duration>,
    body: Bytes,
}

impl Http {
    pub fn new(endpoint: &str, region: String) -> Self {
        let client = Client::builder(TokioExecutor::new()).build_http();
        Self { client, endpoint: endpoint.trim_end_matches('/').into(), region }
    }

    /// Trades client credentials for an access token.
    pub async fn token(&self, client_id: &str, secret: &str) -> Result<String> {
        let credentials = format!("Basic {}", BASE64_STANDARD.encode(format!("{client_id}:{secret}")));
        let form = ("application/x-www-form-urlencoded", "grant_type=client_credentials".into());
        let reply = self.exchange(Method::POST, wire::TOKEN, credentials, form).await?;
        let token = reply.json::<wire::Token>().map_err(|error| Error::new("Authentication failed", error.to_string()));
        Ok(token?.access_token)
    }

    pub async fn send(&self, method: Method, path: &str, token: &str, body: Option<&QueueFields>) -> Result<Reply> {
        let body = body.map(serde_json::to_vec).transpose()?.unwrap_or_default();
        self.exchange(method, path, format!("Bearer {token}"), ("application/json", body.into())).await
    }

    async fn exchange(
        &self,
        method: Method,
        path: &str,
        authorization: String,
        (kind, body): (&str, Bytes),
    ) -> Result<Reply> {
        let request = Request::builder().method(method).uri(format!("{}{path}", self.endpoint));
        let request = request.header(AUTHORIZATION, authorization).header(CONTENT_TYPE, kind);
        let request = request.header(wire::REGION_HEADER, &self.region).body(Full::new(body))?;
        let exchange = async {
            let (head, body) = self.client.request(request).await?.into_parts();
            let seconds = head.headers.get(RETRY_AFTER).and_then(|value| value.to_str().ok()?.parse().ok());
            let body = body.collect().await?.to_bytes();
            Ok(Reply { status: head.status, retry_after: seconds.map(Duration::from_secs), body })
        };
        tokio::time::timeout(PATIENCE, exchange).await?
    }
}

impl Reply {
    /// The body of a success, or else the API's error.
    pub fn json<T: DeserializeOwned>(&self) -> Result<T> {
        if self.status.is_success() {
            return Ok(serde_json::from_slice(&self.body)?);
        }
        let message = self.problem().map(|problem| problem.message).unwrap_or_default();
        Err(Error::message(format!("The API answered {}. {message}", self.status)))
    }

    pub fn problem(&self) -> Option<Problem> {
        serde_json::from_slice(&self.body).ok()
    }
}
