//! Delivers webhooks in the background, at least once.
//!
//! Writes know nothing of this. Servers read the event log, and take turns at each webhook through
//! a short claim in the database. What a server had not finished when it died is still due.

mod sender;

use std::sync::Arc;
use std::time::{Duration, Instant};

use tokio::task::JoinSet;
use uuid::Uuid;

use self::sender::{Failure, Sender};
use crate::error::Result;
use crate::model::{Delivery, Webhook};
use crate::service::{Service, TurnOutcome, now};

const POLL_INTERVAL: Duration = Duration::from_millis(250);
/// A receiver that hangs holds one of these, so many must hang before others have to wait.
const MAX_TURNS_AT_ONCE: usize = 64;
/// A claim is renewed while its server lives. So this is how long a death holds messages up.
const CLAIM: Duration = Duration::from_secs(6);
const RENEWAL_INTERVAL: Duration = Duration::from_secs(2);
/// After this a turn sends no more, and stores what has arrived.
const MAX_TURN: Duration = Duration::from_secs(2);

const MINUTE: u64 = 60;
const HOUR: u64 = 60 * MINUTE;
/// The seconds between a delivery's attempts, which add up to about three days.
const BACK_OFF: &[u64] = &[
    5,
    30,
    5 * MINUTE,
    30 * MINUTE,
    2 * HOUR,
    5 * HOUR,
    10 * HOUR,
    14 * HOUR,
    20 * HOUR,
    24 * HOUR,
];
/// After any failure the receiver gets nothing for this long, so a dead one costs few writes.
const MIN_PAUSE: Duration = Duration::from_secs(1);
const MAX_PAUSE: Duration = Duration::from_secs(HOUR);

/// Never ends. To drop it ends the turns that are under way.
pub async fn deliver(service: Service) {
    let sender = Arc::new(Sender::new(service.address_rule().clone()));
    let mut turns = JoinSet::new();
    loop {
        tokio::time::sleep(POLL_INTERVAL).await;
        while turns.try_join_next().is_some() {}
        // While the database is away, the requests that fail say so.
        let waiting = service.webhooks_with_work().await.unwrap_or_default();
        for id in waiting.into_iter().take(MAX_TURNS_AT_ONCE - turns.len()) {
            let service = service.clone();
            let sender = sender.clone();
            turns.spawn(async move {
                if let Err(error) = take_turn(&service, &sender, id).await {
                    tracing::warn!(webhook = %id, %error, "a webhook's turn failed");
                }
            });
        }
    }
}

async fn take_turn(service: &Service, sender: &Sender, id: Uuid) -> Result<()> {
    let Some((webhook, due)) = service.begin_turn(id, CLAIM).await? else { return Ok(()) };
    let mut sending = std::pin::pin!(send_all(service, sender, &webhook, due));
    let outcome = loop {
        match tokio::time::timeout(RENEWAL_INTERVAL, &mut sending).await {
            Ok(outcome) => break outcome,
            Err(_) => service.extend_turn(id, CLAIM).await?,
        }
    };
    service.end_turn(id, &outcome).await
}

async fn send_all(
    service: &Service,
    sender: &Sender,
    webhook: &Webhook,
    due: Vec<Delivery>,
) -> TurnOutcome {
    let started = Instant::now();
    let mut outcome = TurnOutcome::default();
    for delivery in due {
        let sent = match service.message_body(webhook, &delivery).await {
            Ok(Some(body)) => sender.send(webhook, delivery.id, body).await,
            Ok(None) => Ok(()),
            Err(_) => Err(Failure::new("reviewdb could not read the review")),
        };
        if let Err(failure) = sent {
            tracing::warn!(webhook = %webhook.id, error = failure.message, "a delivery failed");
            outcome.paused_until = Some(now() + failure.retry_after.clamp(MIN_PAUSE, MAX_PAUSE));
            outcome.is_gone = failure.is_gone;
            outcome.failed = Some(postponed(delivery, failure.message));
            break;
        }
        outcome.delivered.push(delivery.id);
        if started.elapsed() > MAX_TURN {
            break;
        }
    }
    outcome
}

fn postponed(delivery: Delivery, error: String) -> Delivery {
    // Up to a tenth more, by chance, keeps those that failed together from returning together.
    let pause = BACK_OFF
        .get(delivery.failures as usize)
        .map(|&seconds| Duration::from_secs(seconds).mul_f64(1.0 + fastrand::f64() / 10.0));
    Delivery {
        failures: delivery.failures + 1,
        due_at: pause.map(|pause| now() + pause),
        failed_at: Some(now()),
        error: Some(error),
        ..delivery
    }
}
