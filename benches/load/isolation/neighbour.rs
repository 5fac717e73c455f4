//! A client that posts small results to another project, beside a load.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use anyhow::{Result, bail};
use serde_json::json;

use super::requests::finding;
use crate::figures::percentile;
use crate::server::Server;

const PAUSE: Duration = Duration::from_millis(25);

/// It has a thread of its own, so that the load's client does not hold it up.
pub struct Neighbour {
    is_done: Arc<AtomicBool>,
    thread: std::thread::JoinHandle<Result<Vec<Duration>>>,
}

impl Neighbour {
    pub fn start(server: &Server) -> Self {
        let is_done = Arc::new(AtomicBool::new(false));
        let posting = post_until(server.url.clone(), is_done.clone());
        let thread = std::thread::spawn(|| {
            tokio::runtime::Builder::new_current_thread().enable_all().build()?.block_on(posting)
        });
        Self { is_done, thread }
    }

    /// Gives the p95 of its writes, in milliseconds. One that was refused is an error.
    pub fn stop(self) -> Result<f64> {
        self.is_done.store(true, Ordering::Relaxed);
        let Ok(times) = self.thread.join() else { bail!("the neighbour panicked") };
        Ok(percentile(&times?, 95))
    }
}

async fn post_until(url: String, is_done: Arc<AtomicBool>) -> Result<Vec<Duration>> {
    let http = crate::server::http_client()?;
    let body = json!({"findings": [finding("src/a.rs", 1, "The lock is never released")]});
    let mut times = Vec::new();
    while times.is_empty() || !is_done.load(Ordering::Relaxed) {
        // The same review twice would be a retry, which writes nothing.
        let review = uuid::Uuid::now_v7();
        let url = format!("{url}/api/v1/projects/neighbour/reviews/{review}/results?agent=a");
        let started = Instant::now();
        http.post(url).json(&body).send().await?.error_for_status()?.bytes().await?;
        times.push(started.elapsed());
        tokio::time::sleep(PAUSE).await;
    }
    Ok(times)
}
