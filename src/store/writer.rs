//! Takes the writes that are waiting, and commits them together.

use std::collections::BTreeMap;
use std::panic::AssertUnwindSafe;
use std::sync::Arc;
use std::time::Duration;

use futures_util::FutureExt;
use tokio::runtime::Builder;
use tokio::sync::{Mutex, Notify, mpsc};
use tokio::task::JoinSet;
use uuid::Uuid;

use super::cache::{Cache, Cached};
use super::database::Database;
use super::ledgers::{self, Located};
use super::queue::{Answer, Command, Job, MOST_WAITING, Rehearsal, Request, crunch, perform};
use super::tables::Owner;
use super::write::{Chain, Write};
use super::{now, wal, within};
use crate::error::Result;
use crate::ledger::{Context, Ledger};
use crate::model::{Caller, Limits, Project, ReviewKey};

const MOST_IN_BATCH: usize = 16;
const POSTGRES_WRITERS: usize = 2;
/// A connection whose packets vanish must not hold a writer for ever.
const BATCH_DEADLINE: Duration = Duration::from_secs(120);

/// A review that a batch holds.
struct Held {
    /// `None` until the project exists, and its `review` 0 until the review does.
    owner: Option<Owner>,
    project: Project,
    ledger: Option<Ledger>,
}

struct Writer {
    database: Database,
    cache: Arc<Cache>,
    limits: Limits,
    is_busy: Arc<Notify>,
}

pub fn start(
    database: &Database,
    cache: &Arc<Cache>,
    limits: Limits,
) -> std::io::Result<mpsc::Sender<Job>> {
    let (sender, receiver) = mpsc::channel(MOST_WAITING);
    let receiver = Arc::new(Mutex::new(receiver));
    // A runtime of their own, so that neither their statements nor their pool's tasks wait behind a request's work.
    let runtime =
        Builder::new_multi_thread().worker_threads(1).thread_name("writer").enable_all().build()?;
    let (mut writers, is_busy) = (JoinSet::new(), Arc::new(Notify::new()));
    if let Database::Sqlite { writer, background, .. } = database {
        runtime.spawn(wal::keep_folding(writer.clone(), background.clone(), is_busy.clone()));
    }
    for _ in 0..if matches!(database, Database::Postgres { .. }) { POSTGRES_WRITERS } else { 1 } {
        let writer = Writer {
            database: database.clone(),
            cache: cache.clone(),
            limits,
            is_busy: is_busy.clone(),
        };
        writers.spawn_on(writer.work(receiver.clone()), runtime.handle());
    }
    std::thread::spawn(move || runtime.block_on(writers.join_all()));
    Ok(sender)
}

impl Writer {
    async fn work(self, waiting: Arc<Mutex<mpsc::Receiver<Job>>>) {
        let mut jobs = Vec::new();
        while waiting.lock().await.recv_many(&mut jobs, MOST_IN_BATCH).await > 0 {
            if jobs.len() > 1 {
                self.is_busy.notify_one();
            }
            if AssertUnwindSafe(self.serve(std::mem::take(&mut jobs))).catch_unwind().await.is_err()
            {
                tracing::error!("a batch of writes panicked, and was not acknowledged");
            }
        }
    }

    async fn serve(&self, jobs: Vec<Job>) {
        let (requests, replies): (Vec<_>, Vec<_>) = jobs
            .into_iter()
            .map(|Job(request, reply)| (request, reply))
            .filter(|(_, reply)| !reply.is_closed())
            .unzip();
        if requests.is_empty() {
            return;
        }
        let committed = within(BATCH_DEADLINE, self.commit(requests)).await;
        let answers =
            committed.unwrap_or_else(|error| replies.iter().map(|_| Err(error.clone())).collect());
        for (reply, answer) in replies.into_iter().zip(answers) {
            // The client may have gone; its retry will find the result.
            drop(reply.send(answer));
        }
    }

    async fn commit(&self, requests: Vec<Request>) -> Result<Vec<Answer>> {
        let mut write = Write::begin(&self.database).await?;
        let keys: Vec<_> = requests.iter().map(|request| &request.key).collect();
        write.lock_reviews(&keys).await?;
        let mut located = ledgers::locate(&mut write.connection, &keys).await?;
        let (mut reviews, mut answers) = (BTreeMap::new(), Vec::new());
        for Request { key, caller, command, rehearsal } in requests {
            let (mut held, adopted) = match reviews.remove(&key) {
                Some(held) => (held, None),
                None => self.hold(&mut write, &key, located.remove(&key), rehearsal).await?,
            };
            answers.push(match adopted {
                Some(answer) => answer,
                None => self.run(&mut write, &key, &mut held, &caller, command).await?,
            });
            reviews.insert(key, held);
        }
        let chains = write.commit().await?;
        for (key, Held { owner, project, ledger }) in reviews {
            if let Some((owner, ledger)) = owner.zip(ledger) {
                self.cache.put(Cached {
                    key,
                    project,
                    chain: chains[&owner].clone(),
                    ledger: Arc::new(ledger),
                });
            }
        }
        Ok(answers)
    }

    /// Also gives the rehearsal's answer, where that still holds.
    async fn hold(
        &self,
        write: &mut Write,
        key: &ReviewKey,
        located: Option<Located>,
        rehearsal: Option<Rehearsal>,
    ) -> Result<(Held, Option<Answer>)> {
        let Some(Located { owner, project, chain }) = located else {
            return Ok((
                Held { owner: None, project: Project::new(&key.project, now()), ledger: None },
                None,
            ));
        };
        let Some(chain) = chain else {
            return Ok((Held { owner: Some(owner), project, ledger: None }, None));
        };
        if let Some(Rehearsal { ledger, staged, answer, .. }) = rehearsal
            .filter(|rehearsal| rehearsal.head == chain.head && rehearsal.project == project)
        {
            write.staged.absorb(staged);
            return Ok((Held { owner: Some(owner), project, ledger: Some(ledger) }, Some(answer)));
        }
        let ledger = match self.cache.take_at(key, &chain) {
            Some(cached) => Arc::unwrap_or_clone(cached),
            None => ledgers::load(&mut write.connection, &key.project, owner).await?,
        };
        write.staged.chains.insert(owner, chain);
        Ok((Held { owner: Some(owner), project, ledger: Some(ledger) }, None))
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
        let context = Context {
            project: &held.project,
            caller,
            limits: &self.limits,
            now: now(),
            new_id: Uuid::now_v7,
        };
        let (is_new, at) = (held.ledger.is_none(), context.now);
        let mut ledger =
            held.ledger.take().unwrap_or_else(|| Ledger::new(&held.project, &key.review, at));
        let answer = crunch(ledger.is_large(), || perform(command, &mut ledger, &context));
        if ledger.event.is_none() {
            held.ledger = (!is_new).then_some(ledger);
            return Ok(answer);
        }
        let mut owner = match held.owner {
            Some(owner) => owner,
            None => write.ensure_project(&held.project, caller).await?,
        };
        if is_new {
            owner.review = write.next_review_id().await?;
            write.staged.chains.insert(owner, Chain::new(owner));
        }
        write.staged.stage_ledger(owner, &mut ledger, at);
        (held.owner, held.ledger) = (Some(owner), Some(ledger));
        Ok(answer)
    }
}
