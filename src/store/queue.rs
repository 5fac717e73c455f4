//! Writes to reviews wait in a bounded queue. Those that wait together share one commit.

use std::any::Any;
use std::collections::BTreeMap;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use tokio::sync::{Mutex, mpsc, oneshot};
use uuid::Uuid;

use super::database::Database;
use super::ledgers::{self, Cache, Located};
use super::tables::Owner;
use super::write::{Chain, Write};
use super::{Store, now};
use crate::error::{Error, Result};
use crate::ledger::{Context, Ledger};
use crate::model::{Caller, Limits, Project, ReviewKey};

const MOST_WAITING: usize = 256;
const MOST_IN_BATCH: usize = 16;
const POSTGRES_WRITERS: usize = 2;

type Answer = Result<Box<dyn Any + Send>>;
type Command = Box<dyn FnOnce(&mut Ledger, &Context) -> Answer + Send>;

pub struct Job {
    key: ReviewKey,
    caller: Caller,
    command: Command,
    reply: oneshot::Sender<Answer>,
}

/// A review that a batch holds.
struct Held {
    /// `None` until the project exists, and its `review` 0 until the review does.
    owner: Option<Owner>,
    project: Project,
    ledger: Option<Ledger>,
}

#[derive(Clone)]
struct Worker {
    database: Database,
    cache: Arc<Cache>,
    limits: Limits,
}

pub fn start(database: &Database, cache: &Arc<Cache>, limits: Limits) -> mpsc::Sender<Job> {
    let (sender, receiver) = mpsc::channel(MOST_WAITING);
    let receiver = Arc::new(Mutex::new(receiver));
    for _ in 0..if matches!(database, Database::Postgres(_)) { POSTGRES_WRITERS } else { 1 } {
        let (worker, receiver) =
            (Worker { database: database.clone(), cache: cache.clone(), limits }, receiver.clone());
        tokio::spawn(async move {
            let mut jobs = Vec::new();
            while receiver.lock().await.recv_many(&mut jobs, MOST_IN_BATCH).await > 0 {
                // In a task of its own, so that not even a panic ends the writer.
                let batch = worker.clone().serve(std::mem::take(&mut jobs));
                if let Err(error) = tokio::spawn(batch).await {
                    tracing::error!(%error, "a batch of writes was lost");
                }
            }
        });
    }
    sender
}

/// Runs work that may hold the processor for long, without holding up other requests.
pub fn crunch<T>(is_heavy: bool, work: impl FnOnce() -> T) -> T {
    let can_yield = tokio::runtime::Handle::current().runtime_flavor() == tokio::runtime::RuntimeFlavor::MultiThread;
    if is_heavy && can_yield { tokio::task::block_in_place(work) } else { work() }
}

impl Store {
    /// Runs a command on a review, which is created if the command records anything. `Ok` means durably committed.
    pub async fn write<T: Send + 'static>(
        &self,
        key: &ReviewKey,
        caller: &Caller,
        command: impl FnOnce(&mut Ledger, &Context) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let (reply, answer) = oneshot::channel();
        let command: Command = Box::new(|ledger, context| Ok(Box::new(command(ledger, context)?)));
        let job = Job { key: key.clone(), caller: caller.clone(), command, reply };
        self.jobs.try_send(job).map_err(|_| Error::Unavailable("too many writes are waiting".into()))?;
        let answer = answer.await.map_err(|_| Error::internal("the writer dropped a job"))??;
        Ok(*answer.downcast().expect("a job answers with its command's type"))
    }

    pub fn writes_waiting(&self) -> usize {
        MOST_WAITING - self.jobs.capacity()
    }
}

impl Worker {
    async fn serve(self, mut jobs: Vec<Job>) {
        jobs.retain(|job| !job.reply.is_closed());
        let (commands, replies): (Vec<_>, Vec<_>) =
            jobs.into_iter().map(|job| ((job.key, job.caller, job.command), job.reply)).unzip();
        let answers =
            self.commit(commands).await.unwrap_or_else(|error| replies.iter().map(|_| Err(error.clone())).collect());
        for (reply, answer) in replies.into_iter().zip(answers) {
            // The client may have gone; its retry will find the result.
            drop(reply.send(answer));
        }
    }

    async fn commit(&self, commands: Vec<(ReviewKey, Caller, Command)>) -> Result<Vec<Answer>> {
        let mut write = Write::begin(&self.database).await?;
        write.lock_reviews(&commands.iter().map(|(key, ..)| key).collect::<Vec<_>>()).await?;
        let (mut reviews, mut answers) = (BTreeMap::new(), Vec::new());
        for (key, caller, command) in commands {
            let mut held = match reviews.remove(&key) {
                Some(held) => held,
                None => self.hold(&mut write, &key).await?,
            };
            answers.push(self.run(&mut write, &key, &mut held, &caller, command).await?);
            reviews.insert(key, held);
        }
        let chains = write.commit().await?;
        for (owner, ledger) in reviews.into_values().filter_map(|held| held.owner.zip(held.ledger)) {
            self.cache.put(&chains[&owner], Arc::new(ledger));
        }
        Ok(answers)
    }

    async fn hold(&self, write: &mut Write, key: &ReviewKey) -> Result<Held> {
        let Some(Located { owner, project, chain }) = ledgers::locate(&mut write.connection, key).await? else {
            return Ok(Held { owner: None, project: Project::new(&key.project, now()), ledger: None });
        };
        let Some(chain) = chain else { return Ok(Held { owner: Some(owner), project, ledger: None }) };
        let ledger = match self.cache.take(&chain) {
            Some(cached) => Arc::unwrap_or_clone(cached),
            None => ledgers::load(&mut write.connection, &key.project, owner).await?,
        };
        write.chains.insert(owner, chain);
        Ok(Held { owner: Some(owner), project, ledger: Some(ledger) })
    }

    /// The outer error fails the batch; the inner one only this command, which has then written nothing.
    async fn run(
        &self,
        write: &mut Write,
        key: &ReviewKey,
        held: &mut Held,
        caller: &Caller,
        command: Command,
    ) -> Result<Answer> {
        let context =
            Context { project: &held.project, caller, limits: &self.limits, now: now(), new_id: Uuid::now_v7 };
        let (is_new, at) = (held.ledger.is_none(), context.now);
        let mut ledger = held.ledger.take().unwrap_or_else(|| Ledger::new(&held.project, &key.review, at));
        let is_heavy = ledger.occurrences.len() > 1_000;
        let answer = crunch(is_heavy, || catch_unwind(AssertUnwindSafe(|| command(&mut ledger, &context))));
        let answer = answer.unwrap_or_else(|_| Err(Error::internal("a command panicked")));
        if answer.is_err() || ledger.event.is_none() {
            ledger.undo();
            held.ledger = (!is_new).then_some(ledger);
            return Ok(answer);
        }
        let mut owner = match held.owner {
            Some(owner) => owner,
            None => write.ensure_project(&held.project, caller).await?,
        };
        if is_new {
            owner.review = write.next_review_id().await?;
            write.chains.insert(owner, Chain::new(owner));
        }
        crunch(ledger.occurrences.len() > 1_000, || write.stage_ledger(owner, &mut ledger, at));
        (held.owner, held.ledger) = (Some(owner), Some(ledger));
        Ok(answer)
    }
}
