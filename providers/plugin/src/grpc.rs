//! The part of gRPC that both ends share: framed messages on an HTTP/2 stream, then a status.

use std::fmt;

use bytes::{Buf, BufMut, Bytes, BytesMut};
use prost::Message;

/// The largest message that either end accepts, as in Terraform.
pub(crate) const MAX_MESSAGE: usize = 256 << 20;
/// The flow-control window: large enough that a schema or a state arrives without pauses.
pub(crate) const WINDOW: u32 = 64 << 20;
pub(crate) const CONTENT_TYPE: &str = "application/grpc";
pub(crate) const STATUS_HEADER: &str = "grpc-status";
pub(crate) const MESSAGE_HEADER: &str = "grpc-message";

/// A compression flag and a length.
const PREFIX: usize = 5;

/// Why a call failed.
#[derive(Clone, Debug)]
pub(crate) struct Status {
    pub code: u8,
    pub message: String,
}

impl Status {
    #[cfg(feature = "client")]
    pub(crate) const CANCELLED: u8 = 1;
    pub(crate) const UNIMPLEMENTED: u8 = 12;
    pub(crate) const INTERNAL: u8 = 13;
    pub(crate) const UNAVAILABLE: u8 = 14;
    /// How the message begins when a provider that we serve has panicked.
    pub(crate) const PANIC: &str = "panic: ";

    pub(crate) fn new(code: u8, message: impl fmt::Display) -> Self {
        let message = message.to_string();
        Self { code, message }
    }
}

impl From<h2::Error> for Status {
    fn from(error: h2::Error) -> Self {
        // A reset ends one call; anything else is the end of the connection.
        let code = if error.is_reset() { Self::INTERNAL } else { Self::UNAVAILABLE };
        Self::new(code, error)
    }
}

/// Encodes a message with its prefix.
pub(crate) fn frame(message: &impl Message) -> Result<Bytes, Status> {
    let length = within_limit(message.encoded_len())?;
    let mut frame = Vec::with_capacity(PREFIX + length);
    frame.put_u8(0);
    frame.put_u32(length as u32);
    message.encode(&mut frame).map_err(|error| Status::new(Status::INTERNAL, error))?;
    Ok(frame.into())
}

fn within_limit(length: usize) -> Result<usize, Status> {
    if length > MAX_MESSAGE {
        let message = format!("a message of {length} bytes is over the limit of {MAX_MESSAGE}");
        return Err(Status::new(Status::INTERNAL, message));
    }
    Ok(length)
}

/// The messages that arrive on one stream.
pub(crate) struct Incoming {
    pub body: h2::RecvStream,
    buffer: BytesMut,
}

impl Incoming {
    pub(crate) fn new(body: h2::RecvStream) -> Self {
        Self { body, buffer: BytesMut::new() }
    }

    /// The next message, or `None` at the end of the stream.
    pub(crate) async fn next<M: Message + Default>(&mut self) -> Result<Option<M>, Status> {
        if !self.fill(PREFIX).await? && self.buffer.is_empty() {
            return Ok(None);
        }
        let cut_short = || Status::new(Status::INTERNAL, "the stream ended inside a message");
        let mut prefix = self.buffer.get(..PREFIX).ok_or_else(cut_short)?;
        if prefix.get_u8() != 0 {
            return Err(Status::new(Status::INTERNAL, "compressed messages are not supported"));
        }
        let length = within_limit(prefix.get_u32() as usize)?;
        if !self.fill(PREFIX + length).await? {
            return Err(cut_short());
        }
        self.buffer.advance(PREFIX);
        M::decode(self.buffer.split_to(length).freeze()).map(Some).map_err(|error| Status::new(Status::INTERNAL, error))
    }

    /// Reads until `wanted` bytes are buffered; false if the stream ends first.
    async fn fill(&mut self, wanted: usize) -> Result<bool, Status> {
        while self.buffer.len() < wanted {
            let Some(data) = self.body.data().await.transpose()? else {
                return Ok(false);
            };
            self.body.flow_control().release_capacity(data.len())?;
            self.buffer.reserve(wanted - self.buffer.len());
            self.buffer.extend_from_slice(&data);
        }
        Ok(true)
    }
}
