//! The client that all resources share: one token, one rate limit, and waiting for writes to show.

use std::time::Duration;

use hyper::{Method, StatusCode};
use planproof_sdk::{Context, Error, Result};
use tokio::sync::Mutex;
use tokio::time::{Instant, sleep};

use super::limiter::Limiter;
use crate::http::{Http, Reply};
use crate::wire::{self, Queue, QueueFields, QueueState};

const API_VERSION: u32 = 2;
const ATTEMPTS: usize = 10;
const LONGEST_RETRY_AFTER: Duration = Duration::from_secs(120);
const FIRST_POLL: Duration = Duration::from_millis(5);
const SLOWEST_POLL: Duration = Duration::from_secs(5);
const SETTLING_TIME: Duration = Duration::from_secs(300);

pub struct Credentials {
    pub client_id: String,
    pub secret: String,
}

pub struct Client {
    http: Http,
    credentials: Credentials,
    token: Mutex<String>,
    limiter: Limiter,
}

impl Client {
    pub async fn connect(http: Http, credentials: Credentials, requests_per_second: u32) -> Result<Self> {
        let token = http.token(&credentials.client_id, &credentials.secret).await?.into();
        let client = Self { http, credentials, token, limiter: Limiter::per_second(requests_per_second) };
        let wire::Version { major } = client.send(Method::GET, wire::VERSION, None).await?.json()?;
        if major != API_VERSION {
            let detail = format!("The API is at version {major}, and this provider needs version {API_VERSION}.");
            return Err(Error::new("Unsupported API version", detail));
        }
        Ok(client)
    }

    /// The queue, archived or not, if the API knows of it.
    pub async fn get(&self, id: &str) -> Result<Option<Queue>> {
        self.send_to_queue(Method::GET, id).await
    }

    /// Archives the queue, if the API knows of it.
    pub async fn archive(&self, id: &str) -> Result<Option<Queue>> {
        self.send_to_queue(Method::DELETE, id).await
    }

    /// Creates a queue, or replaces the one with this id. An archived queue is made to give up the name.
    pub async fn write(&self, id: Option<&str>, fields: &QueueFields) -> Result<Queue> {
        let (method, path) = id.map_or((Method::POST, wire::QUEUES.into()), |id| (Method::PUT, wire::queue_path(id)));
        let reply = self.send(method.clone(), &path, Some(fields)).await?;
        let Some(archived) = reply.problem().and_then(|problem| problem.reserved_by) else { return reply.json() };
        self.send(Method::POST, &format!("{}/release-name", wire::queue_path(&archived)), None)
            .await?
            .json::<Queue>()?;
        self.send(method, &path, Some(fields)).await?.json()
    }

    /// Polls until reads show what was `written`, and provisioning has ended one way or the other.
    pub async fn settled(&self, written: &Queue, cx: &Context) -> Result<Queue> {
        let (deadline, mut delay) = (Instant::now() + SETTLING_TIME, FIRST_POLL);
        while Instant::now() < deadline && !cx.is_stopping() {
            match self.get(&written.id).await? {
                Some(queue) if queue.version >= written.version && queue.state != QueueState::Provisioning => {
                    return Ok(queue);
                }
                _ => sleep(delay).await,
            }
            delay = (delay * 2).min(SLOWEST_POLL);
        }
        Err(Error::message(format!("Gave up waiting for the queue {} to settle.", written.id)))
    }

    async fn send_to_queue(&self, method: Method, id: &str) -> Result<Option<Queue>> {
        let reply = self.send(method, &wire::queue_path(id), None).await?;
        if reply.status == StatusCode::NOT_FOUND { Ok(None) } else { reply.json() }
    }

    /// Sends a request, and again after a 401 or a 429, neither of which the API has acted on.
    async fn send(&self, method: Method, path: &str, body: Option<&QueueFields>) -> Result<Reply> {
        let mut attempts = 1..ATTEMPTS;
        loop {
            self.limiter.turn().await;
            let token = self.token.lock().await.clone();
            let reply = self.http.send(method.clone(), path, &token, body).await?;
            match (reply.status, attempts.next()) {
                (StatusCode::UNAUTHORIZED, Some(_)) => self.refresh(&token).await?,
                (StatusCode::TOO_MANY_REQUESTS, Some(_)) => {
                    self.limiter.pause(reply.retry_after.unwrap_or(SLOWEST_POLL).min(LONGEST_RETRY_AFTER)).await;
                }
                _ => return Ok(reply),
            }
        }
    }

    /// Of all the requests that a token failed, only the first fetches a new one.
    async fn refresh(&self, expired: &str) -> Result<()> {
        let mut token = self.token.lock().await;
        if *token == expired {
            *token = self.http.token(&self.credentials.client_id, &self.credentials.secret).await?;
        }
        Ok(())
    }
}
