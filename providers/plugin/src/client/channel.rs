//! The calling end of a gRPC connection.

use std::io;

use bytes::Bytes;
use h2::client::SendRequest;
use http::uri::{Authority, PathAndQuery, Scheme};
use http::{HeaderMap, HeaderValue, Request, Uri, header};
use percent_encoding::percent_decode;
use prost::Message;
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::net::{TcpStream, UnixStream};

use super::handshake::Address;
use crate::grpc::{self, Incoming, Status};

#[derive(Clone)]
pub(super) struct Channel(SendRequest<Bytes>);

impl Channel {
    /// Connects, on the runtime that is to drive the connection. Calls can be polled on any other.
    pub(super) async fn connect(address: &Address) -> io::Result<Self> {
        match address {
            Address::Unix(path) => Self::over(UnixStream::connect(path).await?).await,
            Address::Tcp(address) => {
                let stream = TcpStream::connect(address).await?;
                stream.set_nodelay(true)?;
                Self::over(stream).await
            }
        }
    }

    async fn over(stream: impl AsyncRead + AsyncWrite + Send + Unpin + 'static) -> io::Result<Self> {
        let (sender, connection) = h2::client::Builder::new()
            .initial_window_size(grpc::WINDOW)
            .initial_connection_window_size(grpc::WINDOW)
            .enable_push(false)
            .handshake(stream)
            .await
            .map_err(io::Error::other)?;
        tokio::spawn(connection);
        Ok(Self(sender))
    }

    /// Sends the requests, and returns when the answer begins. Dropping that cancels the call.
    pub(super) async fn call(&self, path: &'static str, requests: &[impl Message]) -> Result<Answers, Status> {
        let internal = |error| Status::new(Status::INTERNAL, error);
        let uri = Uri::builder()
            .scheme(Scheme::HTTP)
            .authority(Authority::from_static("localhost"))
            .path_and_query(PathAndQuery::from_static(path))
            .build()
            .map_err(internal)?;
        let head = Request::post(uri)
            .header(header::CONTENT_TYPE, HeaderValue::from_static(grpc::CONTENT_TYPE))
            .header(header::TE, HeaderValue::from_static("trailers"))
            .body(())
            .map_err(internal)?;
        let frames = requests.iter().map(grpc::frame).collect::<Result<Vec<_>, _>>()?;

        let mut sender = self.0.clone().ready().await?;
        let (response, mut body) = sender.send_request(head, frames.is_empty())?;
        let count = frames.len();
        for (index, frame) in frames.into_iter().enumerate() {
            // The provider may answer before it has read everything, and its answer says why.
            if body.send_data(frame, index + 1 == count).is_err() {
                break;
            }
        }
        let (head, body) = response.await?.into_parts();
        Ok(Answers { early_status: status(&head.headers), incoming: Incoming::new(body) })
    }
}

/// What a call answers: any number of messages, then its status.
pub(super) struct Answers {
    /// A call that sends no message may give its status with the headers.
    early_status: Option<Result<(), Status>>,
    incoming: Incoming,
}

impl Answers {
    /// The next message, or `None` when the call has succeeded.
    pub(super) async fn next<M: Message + Default>(&mut self) -> Result<Option<M>, Status> {
        if let Some(status) = &self.early_status {
            return status.clone().map(|()| None);
        }
        if let Some(message) = self.incoming.next().await? {
            return Ok(Some(message));
        }
        let trailers = self.incoming.body.trailers().await?.unwrap_or_default();
        let missing = || Err(Status::new(Status::INTERNAL, "the call ended without a status"));
        status(&trailers).unwrap_or_else(missing).map(|()| None)
    }
}

fn status(headers: &HeaderMap) -> Option<Result<(), Status>> {
    let code: u8 = headers.get(grpc::STATUS_HEADER)?.to_str().ok()?.parse().ok()?;
    if code == 0 {
        return Some(Ok(()));
    }
    let message = headers.get(grpc::MESSAGE_HEADER).map(HeaderValue::as_bytes);
    let message = percent_decode(message.unwrap_or_default()).decode_utf8_lossy();
    Some(Err(Status::new(code, message)))
}
