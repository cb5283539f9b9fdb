//! Accepting connections and their calls.

use std::any::Any;
use std::fs::Permissions;
use std::io;
use std::os::unix::fs::PermissionsExt;
use std::os::unix::net;
use std::panic::AssertUnwindSafe;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use futures_util::FutureExt;
use planproof_model::provider::Provider;
use tempfile::TempDir;
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::net::UnixListener;
use tokio::runtime::{Builder, Handle, Runtime};
use tokio::sync::Notify;
use tokio_rustls::TlsAcceptor;

use super::exchange::Exchange;
use super::service::Service;
use crate::conventions;
use crate::grpc::{self, Status};

/// A provider behind a socket in a private folder, until this is dropped.
pub(super) struct Listener {
    /// Only `None` while being dropped.
    runtime: Option<Runtime>,
    folder: TempDir,
    shutdown: Arc<Notify>,
}

impl Listener {
    pub(super) fn start(provider: Arc<dyn Provider>, tls: Option<TlsAcceptor>) -> io::Result<Self> {
        let named = std::env::var_os(conventions::SOCKET_FOLDER_VARIABLE).map(PathBuf::from);
        let parent = named.unwrap_or_else(|| conventions::socket_parent(std::env::temp_dir()));
        let folder =
            tempfile::Builder::new().prefix("plugin").permissions(Permissions::from_mode(0o700)).tempdir_in(parent)?;
        let runtime = Some(Builder::new_multi_thread().enable_all().build()?);
        let listener = Self { runtime, folder, shutdown: Arc::default() };

        let socket = net::UnixListener::bind(listener.socket())?;
        socket.set_nonblocking(true)?;
        let _entered = listener.runtime().enter();
        tokio::spawn(accept(UnixListener::from_std(socket)?, tls, provider, listener.shutdown.clone()));
        Ok(listener)
    }

    pub(super) fn socket(&self) -> PathBuf {
        self.folder.path().join("socket")
    }

    pub(super) fn runtime(&self) -> &Runtime {
        self.runtime.as_ref().expect("the runtime is there until the listener is dropped")
    }

    /// Returns when a client has asked the process to exit.
    pub(super) async fn shutdown_requested(&self) {
        self.shutdown.notified().await;
    }
}

impl Drop for Listener {
    fn drop(&mut self) {
        let Some(runtime) = self.runtime.take() else { return };
        // Waiting lets the provider be dropped before the process ends, but is not allowed inside
        // another runtime.
        match Handle::try_current() {
            Ok(_) => runtime.shutdown_background(),
            Err(_) => runtime.shutdown_timeout(Duration::from_millis(500)),
        }
    }
}

async fn accept(socket: UnixListener, tls: Option<TlsAcceptor>, provider: Arc<dyn Provider>, shutdown: Arc<Notify>) {
    while let Ok((stream, _)) = socket.accept().await {
        let (tls, service, shutdown) = (tls.clone(), Service::new(provider.clone()), shutdown.clone());
        tokio::spawn(async move {
            match tls {
                Some(tls) => converse(tls.accept(stream).await?, service, shutdown).await,
                None => converse(stream, service, shutdown).await,
            }
            .map_err(io::Error::other)
        });
    }
}

async fn converse(
    stream: impl AsyncRead + AsyncWrite + Unpin,
    service: Service,
    shutdown: Arc<Notify>,
) -> Result<(), h2::Error> {
    let service = Arc::new(service);
    let mut connection = h2::server::Builder::new()
        .initial_window_size(grpc::WINDOW)
        .initial_connection_window_size(grpc::WINDOW)
        .handshake(stream)
        .await?;
    while let Some((request, respond)) = connection.accept().await.transpose()? {
        let (head, body) = request.into_parts();
        if head.uri.path() == conventions::SHUTDOWN_PATH {
            shutdown.notify_one();
        }
        let Ok(mut exchange) = Exchange::begin(body, respond) else { continue };
        let service = service.clone();
        // A task of its own: a call runs to its end even if the caller gives up, and a panic fails
        // that call alone.
        tokio::spawn(async move {
            let outcome = AssertUnwindSafe(service.answer(head.uri.path(), &mut exchange)).catch_unwind().await;
            exchange.finish(outcome.unwrap_or_else(|panic| Err(panicked(&*panic))));
        });
    }
    Ok(())
}

fn panicked(payload: &(dyn Any + Send)) -> Status {
    let message = payload.downcast_ref::<String>().map(String::as_str).or(payload.downcast_ref::<&str>().copied());
    let message = message.unwrap_or("no message");
    // A status travels in a header, which has little room.
    Status::new(Status::INTERNAL, format_args!("{}{}", Status::PANIC, &message[..message.floor_char_boundary(2000)]))
}
