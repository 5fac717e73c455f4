//! Accepts connections, and hangs up on those that stall.
//!
//! `axum::serve` has no deadlines, so a silent client would keep its socket, and one that stops
//! reading would keep its reply in memory, for good.

use std::pin::pin;
use std::time::Duration;

use axum::Router;
use axum::serve::Listener;
use hyper::server::conn::http1;
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::server::graceful::GracefulShutdown;
use hyper_util::service::TowerToHyperService;
use tokio::net::TcpListener;
use tokio_io_timeout::TimeoutStream;

/// It runs from when a connection opens or falls idle, until a request's headers are whole.
const HEADER_DEADLINE: Duration = Duration::from_secs(15);
const MAX_STALL_OF_REPLY: Duration = Duration::from_secs(20);

/// Serves until `stop` ends, and then until the requests in flight are answered.
pub async fn serve(mut listener: TcpListener, router: Router, stop: impl Future<Output = ()>) {
    let mut protocol = http1::Builder::new();
    protocol.timer(TokioTimer::new()).header_read_timeout(HEADER_DEADLINE);
    let shutdown = GracefulShutdown::new();
    let mut stop = pin!(stop);
    loop {
        let (stream, _) = tokio::select! {
            accepted = Listener::accept(&mut listener) => accepted,
            () = &mut stop => break,
        };
        // Without this, a reply written in two parts waits for the client's delayed
        // acknowledgement. A connection on which it fails still works.
        let _ = stream.set_nodelay(true);
        let mut stream = TimeoutStream::new(stream);
        stream.set_write_timeout(Some(MAX_STALL_OF_REPLY));
        let service = TowerToHyperService::new(router.clone());
        let connection = protocol.serve_connection(TokioIo::new(Box::pin(stream)), service);
        tokio::spawn(shutdown.watch(connection));
    }
    drop(listener);
    shutdown.shutdown().await;
}
