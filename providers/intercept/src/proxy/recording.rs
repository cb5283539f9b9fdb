//! An exchange while it happens, and bodies that are copied into it as they pass.

use std::io::Read;
use std::pin::Pin;
use std::sync::{Arc, Mutex};
use std::task::{Context, Poll, ready};

use flate2::read::{MultiGzDecoder, ZlibDecoder};
use hyper::body::{Body as _, Bytes, Frame, Incoming, SizeHint};
use hyper::header::{CONTENT_ENCODING, HeaderMap};

use super::headers::{masked, masked_url};
use super::lock::lock;
use crate::{Body, Exchange};

/// Nothing in it is masked or decompressed yet: that waits until it is taken, so as not to delay the answer.
#[derive(Default)]
pub(super) struct Recording {
    /// All but the headers and bodies.
    pub facts: Exchange,
    pub request: Message,
    pub response: Message,
    /// Whether it is decided what the provider sees.
    pub is_settled: bool,
}

#[derive(Default)]
pub(super) struct Message {
    pub headers: HeaderMap,
    pub start: Vec<u8>,
    size: u64,
    has_ended: bool,
}

impl Recording {
    pub(super) fn exchange(&self) -> Exchange {
        Exchange {
            url: masked_url(&self.facts.url),
            request_headers: masked(&self.request.headers),
            request_body: self.request.body(),
            response_headers: masked(&self.response.headers),
            response_body: self.response.body(),
            ..self.facts.clone()
        }
    }
}

impl Message {
    pub(super) fn whole(headers: HeaderMap, body: &[u8]) -> Self {
        Self { headers, start: body.to_vec(), size: body.len() as u64, has_ended: true }
    }

    pub(super) fn is_whole(&self) -> bool {
        self.has_ended && self.size == self.start.len() as u64
    }

    pub(super) fn body(&self) -> Body {
        if self.size == 0 {
            return Body::default();
        }
        let encoding = self.headers.get(CONTENT_ENCODING).map(|it| it.as_bytes().to_ascii_lowercase());
        let decoder: Box<dyn Read> = match encoding.as_deref() {
            None | Some(b"identity") => Box::new(&*self.start),
            Some(b"gzip" | b"x-gzip") => Box::new(MultiGzDecoder::new(&*self.start)),
            Some(b"deflate") => Box::new(ZlibDecoder::new(&*self.start)),
            Some(_) => return Body { text: String::new(), size: self.size, is_partial: true },
        };
        let mut bytes = Vec::new();
        let is_read = decoder.take(Body::CAP as u64 + 1).read_to_end(&mut bytes).is_ok_and(|size| size <= Body::CAP);
        bytes.truncate(Body::CAP);
        Body { text: String::from_utf8_lossy(&bytes).into(), size: self.size, is_partial: !is_read || !self.is_whole() }
    }
}

/// A body that passes frame by frame. Each is recorded before it goes on.
pub(super) struct Tee {
    body: Incoming,
    recording: Arc<Mutex<Recording>>,
    side: fn(&mut Recording) -> &mut Message,
}

impl Tee {
    pub(super) fn new(
        headers: &HeaderMap,
        body: Incoming,
        recording: &Arc<Mutex<Recording>>,
        side: fn(&mut Recording) -> &mut Message,
    ) -> Self {
        let message = Message { headers: headers.clone(), has_ended: body.is_end_stream(), ..Message::default() };
        *side(&mut lock(recording)) = message;
        Self { body, recording: recording.clone(), side }
    }
}

impl hyper::body::Body for Tee {
    type Data = Bytes;
    type Error = hyper::Error;

    fn poll_frame(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Option<hyper::Result<Frame<Bytes>>>> {
        let frame = ready!(Pin::new(&mut self.body).poll_frame(context));
        let mut recording = lock(&self.recording);
        let message = (self.side)(&mut recording);
        if let Some(data) = frame.as_ref().and_then(|frame| frame.as_ref().ok()?.data_ref()) {
            let room = Body::CAP - message.start.len();
            message.start.extend_from_slice(&data[..data.len().min(room)]);
            message.size += data.len() as u64;
        }
        message.has_ended = frame.as_ref().is_none_or(|frame| match frame {
            Ok(frame) => frame.is_trailers() || self.body.is_end_stream(),
            Err(_) => false,
        });
        Poll::Ready(frame)
    }

    fn is_end_stream(&self) -> bool {
        self.body.is_end_stream()
    }

    fn size_hint(&self) -> SizeHint {
        self.body.size_hint()
    }
}
