//! The answering end of one gRPC call.

use bytes::Bytes;
use h2::server::SendResponse;
use h2::{RecvStream, SendStream};
use http::{HeaderMap, HeaderValue, Response, header};
use percent_encoding::{AsciiSet, CONTROLS, utf8_percent_encode};
use prost::Message;

use crate::grpc::{self, Incoming, Status};

/// What a status message may not hold as it is.
const ESCAPED: &AsciiSet = &CONTROLS.add(b'%');

pub(super) struct Exchange {
    incoming: Incoming,
    outgoing: SendStream<Bytes>,
}

impl Exchange {
    pub(super) fn begin(body: RecvStream, mut respond: SendResponse<Bytes>) -> Result<Self, h2::Error> {
        let mut head = Response::new(());
        head.headers_mut().insert(header::CONTENT_TYPE, HeaderValue::from_static(grpc::CONTENT_TYPE));
        Ok(Self { incoming: Incoming::new(body), outgoing: respond.send_response(head, false)? })
    }

    pub(super) async fn next<M: Message + Default>(&mut self) -> Result<Option<M>, Status> {
        self.incoming.next().await
    }

    /// The one request of a call that is not a stream of them.
    pub(super) async fn request<M: Message + Default>(&mut self) -> Result<M, Status> {
        let request = self.next().await?.ok_or_else(|| Status::new(Status::INTERNAL, "the call has no request"))?;
        match self.next::<M>().await? {
            None => Ok(request),
            Some(_) => Err(Status::new(Status::INTERNAL, "the call has more than one request")),
        }
    }

    /// Fails if the caller has gone.
    pub(super) fn send(&mut self, message: &impl Message) -> Result<(), Status> {
        Ok(self.outgoing.send_data(grpc::frame(message)?, false)?)
    }

    pub(super) fn finish(mut self, outcome: Result<(), Status>) {
        let status = outcome.err().unwrap_or_else(|| Status::new(0, ""));
        let mut trailers = HeaderMap::new();
        trailers.insert(grpc::STATUS_HEADER, u16::from(status.code).into());
        if let Ok(message) = utf8_percent_encode(&status.message, ESCAPED).to_string().try_into() {
            trailers.insert(grpc::MESSAGE_HEADER, message);
        }
        _ = self.outgoing.send_trailers(trailers);
    }
}
