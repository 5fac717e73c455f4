//! A small HTTP server on loopback, for the services that reviewdb calls.

use std::sync::{Arc, Mutex, MutexGuard};

use axum::Router;
use axum::body::Body;
use axum::http::{HeaderMap, Method, Response, Uri};
use tokio::net::TcpListener;
use tokio::task::JoinHandle;

use super::wait;

#[derive(Clone)]
pub struct Request {
    pub method: String,
    pub uri: Uri,
    pub headers: HeaderMap,
    pub body: String,
}

impl Request {
    /// Empty where it has no such header.
    pub fn header(&self, name: &str) -> &str {
        self.headers.get(name).map_or("", |value| value.to_str().unwrap())
    }
}

/// Answers from its `State` until it is dropped.
pub struct Loopback<State> {
    pub url: String,
    state: Arc<Mutex<State>>,
    task: JoinHandle<()>,
}

impl<State: Send + 'static> Loopback<State> {
    /// Where `answer` gives `None`, the request hangs.
    pub fn start(
        state: State,
        answer: fn(&mut State, Request) -> Option<Response<String>>,
    ) -> Self {
        let state = Arc::new(Mutex::new(state));
        let shared = state.clone();
        let handler = async move |method: Method, uri, headers, body| {
            let request = Request { method: method.to_string(), uri, headers, body };
            let response = answer(&mut shared.lock().unwrap(), request);
            match response {
                Some(response) => response.map(Body::from),
                None => std::future::pending().await,
            }
        };
        wait(async {
            let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
            let url = format!("http://{}", listener.local_addr().unwrap());
            let server = axum::serve(listener, Router::new().fallback(handler));
            Self { url, state, task: tokio::spawn(async { server.await.unwrap() }) }
        })
    }

    pub fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap()
    }
}

impl<State> Drop for Loopback<State> {
    fn drop(&mut self) {
        self.task.abort();
    }
}
