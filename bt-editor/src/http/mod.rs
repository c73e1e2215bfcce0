//! Listens on loopback, on a thread of its own.

mod address;
mod guard;
mod respond;

use std::convert::Infallible;
use std::io;
use std::sync::Arc;
use std::thread::JoinHandle;
use std::time::Duration;

pub(crate) use address::Address;
use guard::Guard;
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper_util::rt::{TokioIo, TokioTimer};
use tokio::net::TcpListener;
use tokio::sync::oneshot;

use crate::api::Api;

const MAX_HEADER_BYTES: usize = 64 << 10;
const READ_TIMEOUT: Duration = Duration::from_secs(60);

/// The running server. Dropping it stops the server.
pub(crate) struct Server {
    pub url: String,
    running: Option<(oneshot::Sender<()>, JoinHandle<()>)>,
}

impl Server {
    pub fn start(listener: std::net::TcpListener, api: Arc<Api>) -> io::Result<Server> {
        listener.set_nonblocking(true)?;
        let guard = Arc::new(Guard::new(&api.address));
        let url = guard.url();
        let runtime = tokio::runtime::Builder::new_current_thread()
            .enable_all()
            .max_blocking_threads(4)
            .thread_name("bt-editor")
            .thread_stack_size(8 << 20)
            .build()?;
        let listener = {
            let _inside = runtime.enter();
            TcpListener::from_std(listener)?
        };
        let (stop, stopped) = oneshot::channel();
        let thread = std::thread::Builder::new().name("bt-editor".into()).spawn(move || {
            runtime.spawn(accept(listener, guard, api));
            _ = runtime.block_on(stopped);
            // Long enough for a save to finish, and short enough not to hold up the game's exit.
            runtime.shutdown_timeout(Duration::from_secs(2));
        })?;
        Ok(Server { url, running: Some((stop, thread)) })
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        if let Some((stop, thread)) = self.running.take() {
            drop(stop);
            _ = thread.join();
        }
    }
}

async fn accept(listener: TcpListener, guard: Arc<Guard>, api: Arc<Api>) {
    loop {
        let Ok((stream, _)) = listener.accept().await else {
            // The process is probably out of file handles, which is temporary.
            tokio::time::sleep(Duration::from_millis(100)).await;
            continue;
        };
        _ = stream.set_nodelay(true);
        let (guard, api) = (guard.clone(), api.clone());
        let service = service_fn(move |request| {
            let (guard, api) = (guard.clone(), api.clone());
            async move { Ok::<_, Infallible>(respond::to(request, &guard, api).await) }
        });
        tokio::spawn(
            http1::Builder::new()
                .timer(TokioTimer::new())
                .header_read_timeout(READ_TIMEOUT)
                .max_buf_size(MAX_HEADER_BYTES)
                .serve_connection(TokioIo::new(stream), service),
        );
    }
}
