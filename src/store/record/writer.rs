//! Takes the writes that are waiting, and commits them together, as one commit costs a disk flush.

use std::panic::AssertUnwindSafe;
use std::sync::Arc;
use std::time::Duration;

use futures_util::FutureExt;
use tokio::runtime::Builder;
use tokio::sync::{Mutex, mpsc};
use tokio::task::JoinSet;

use super::cache::{Cache, CachedReview};
use super::load::{self, Located};
use super::queue::{AnyOutput, Execution, Job, MAX_WAITING_WRITES, Rehearsal, Request, Written};
use super::review_ids::{self, ReviewIds};
use super::staging::StagedWrite;
use super::transaction::Transaction;
use super::{chains, projects};
use crate::audit::{Chain, ChainId};
use crate::commands::Workings;
use crate::error::Result;
use crate::model::{Limits, Project, ProjectId, Review, ReviewKey};
use crate::store::db::Database;
use crate::store::{now, run_blocking, within};

const MAX_WRITES_IN_BATCH: usize = 16;
const POSTGRES_WRITERS: usize = 2;
/// A connection whose packets vanish must not hold a writer for ever.
const BATCH_DEADLINE: Duration = Duration::from_secs(120);

/// What one request gets. An error here means that its command failed, and wrote nothing.
type Answer = Result<Written<AnyOutput>>;

/// A review that a batch has locked. A batch has one write to it, as they take turns.
struct LockedReview {
    project: Project,
    /// `None` until the project is stored.
    project_id: Option<ProjectId>,
    /// `None` until the review is stored.
    chain: Option<Chain>,
    review: Arc<Review>,
    workings: Workings,
}

struct Writer {
    database: Database,
    cache: Arc<Cache>,
    review_ids: Arc<ReviewIds>,
    limits: Limits,
}

/// Starts the writers, which end when every sender is dropped.
pub fn start(
    database: &Database,
    cache: &Arc<Cache>,
    review_ids: &Arc<ReviewIds>,
    limits: Limits,
) -> std::io::Result<mpsc::Sender<Job>> {
    let (sender, receiver) = mpsc::channel(MAX_WAITING_WRITES);
    let receiver = Arc::new(Mutex::new(receiver));
    // They get a runtime of their own, so that their statements never wait behind a request's work.
    let runtime =
        Builder::new_multi_thread().worker_threads(1).thread_name("writer").enable_all().build()?;

    let count = if matches!(database, Database::Postgres(_)) { POSTGRES_WRITERS } else { 1 };
    let mut writers = JoinSet::new();
    for _ in 0..count {
        let writer = Writer {
            database: database.clone(),
            cache: cache.clone(),
            review_ids: review_ids.clone(),
            limits,
        };
        writers.spawn_on(writer.work(receiver.clone()), runtime.handle());
    }
    std::thread::spawn(move || runtime.block_on(writers.join_all()));
    Ok(sender)
}

impl Writer {
    async fn work(self, queue: Arc<Mutex<mpsc::Receiver<Job>>>) {
        loop {
            let mut jobs = Vec::new();
            if queue.lock().await.recv_many(&mut jobs, MAX_WRITES_IN_BATCH).await == 0 {
                return;
            }
            if AssertUnwindSafe(self.serve(jobs)).catch_unwind().await.is_err() {
                tracing::error!("a batch of writes panicked, and was not acknowledged");
            }
        }
    }

    async fn serve(&self, jobs: Vec<Job>) {
        let mut batch = Vec::new();
        let mut replies = Vec::new();
        for job in jobs {
            if !job.reply.is_closed() {
                batch.push((job.request, job.rehearsal));
                replies.push((job.reply, job.turn));
            }
        }
        if batch.is_empty() {
            return;
        }
        let answers = match within(BATCH_DEADLINE, self.commit(batch)).await {
            Ok(answers) => answers,
            Err(error) => replies.iter().map(|_| Err(error.clone())).collect(),
        };
        for ((reply, _turn), answer) in replies.into_iter().zip(answers) {
            // The client may have gone by now. Its retry will find the result.
            let _ = reply.send(answer);
        }
    }

    /// An error here fails the whole batch, of which nothing is then stored.
    async fn commit(&self, batch: Vec<(Request, Option<Rehearsal>)>) -> Result<Vec<Answer>> {
        let mut transaction = Transaction::begin(&self.database).await?;
        let keys: Vec<_> = batch.iter().map(|(request, _)| &request.key).collect();
        transaction.lock_reviews(&keys).await?;
        let mut located = load::locate(&mut transaction.connection, &keys).await?;

        let mut reviews = Vec::new();
        let mut answers = Vec::new();
        for (request, mut rehearsal) in batch {
            let key = &request.key;
            let located = located.remove(key);
            rehearsal.take_if(|rehearsal| !still_holds(rehearsal, located.as_ref()));
            let rehearsed_on = rehearsal.as_ref().map(|rehearsal| rehearsal.review.clone());
            let mut locked = self.open(&mut transaction, key, located, rehearsed_on).await?;
            answers.push(self.apply(&mut transaction, &mut locked, &request, rehearsal).await?);
            reviews.push((request.key, locked));
        }

        let chains = transaction.commit().await?;
        for (key, LockedReview { project, chain, review, workings, .. }) in reviews {
            if let Some(chain) = chain {
                let chain = chains[&chain.id].clone();
                self.cache.put(&key, CachedReview { project, chain, review, workings });
            }
        }
        Ok(answers)
    }

    /// Gets a locked review from a rehearsal, the cache or the database, or makes a new one.
    async fn open(
        &self,
        transaction: &mut Transaction,
        key: &ReviewKey,
        located: Option<Located>,
        rehearsed_on: Option<Arc<Review>>,
    ) -> Result<LockedReview> {
        let (project, project_id, chain) = match located {
            Some(located) => (located.project, Some(located.project_id), located.chain),
            None => (Project::new(&key.project, now()), None, None),
        };
        let mut workings = Workings::default();
        let Some(chain) = chain else {
            let new = || Arc::new(Review::new(&project, &key.review, now()));
            let review = rehearsed_on.unwrap_or_else(new);
            return Ok(LockedReview { project, project_id, chain: None, review, workings });
        };
        if let Some(cached) = self.cache.lend(key)
            && cached.chain.head == chain.head
        {
            workings = cached.workings;
        }
        let review = match rehearsed_on.or_else(|| self.cache.review_at(key, &chain)) {
            Some(review) => review,
            None => {
                Arc::new(load::review(&mut transaction.connection, &key.project, chain.id).await?)
            }
        };
        transaction.hold_chain(chain.clone());
        Ok(LockedReview { project, project_id, chain: Some(chain), review, workings })
    }

    /// Runs a request's command, unless it has been rehearsed, and stages its change.
    async fn apply(
        &self,
        transaction: &mut Transaction,
        locked: &mut LockedReview,
        request: &Request,
        rehearsal: Option<Rehearsal>,
    ) -> Result<Answer> {
        let (execution, mut staged) = match rehearsal {
            Some(rehearsal) => (rehearsal.execution, rehearsal.staged),
            None => {
                let workings = locked.workings.lend();
                let execute =
                    || request.execute(&locked.project, &locked.review, workings, &self.limits);
                (run_blocking(locked.review.is_large(), execute), None)
            }
        };
        let Execution { output, change, received_at } = match execution {
            Ok(execution) => execution,
            Err(error) => return Ok(Err(error)),
        };
        if let Some(change) = change {
            let chain = match &locked.chain {
                Some(chain) => chain.clone(),
                None => self.create_chain(transaction, locked, request, &mut staged).await?,
            };
            let stage = || StagedWrite::of_review(&chain, &locked.review, &change, received_at);
            transaction.add(staged.map_or_else(stage, |(_, write)| write));
            locked.review = Arc::new(change.review);
            locked.workings = change.workings;
        }
        Ok(Ok(Written { output, review: locked.review.clone() }))
    }

    /// Gives a new review its id and its chain, and stores its project if that is new too. A write
    /// that was staged for a chain which cannot be used is dropped.
    async fn create_chain(
        &self,
        transaction: &mut Transaction,
        locked: &mut LockedReview,
        request: &Request,
        staged: &mut Option<(Chain, StagedWrite)>,
    ) -> Result<Chain> {
        let project = match locked.project_id {
            Some(id) => id,
            None => {
                projects::create_if_missing(transaction, &locked.project, &request.actor).await?
            }
        };
        let connection = &mut transaction.connection;
        let chain = if let Some((chain, _)) = staged
            && chain.id.project == project
            && review_ids::is_free(connection, chain.id.review).await?
        {
            chain.clone()
        } else {
            *staged = None;
            let review = self.review_ids.next(connection).await?;
            Chain::empty(ChainId { project, review }, chains::new_salt())
        };
        transaction.hold_chain(chain.clone());
        locked.chain = Some(chain.clone());
        Ok(chain)
    }
}

fn still_holds(rehearsal: &Rehearsal, located: Option<&Located>) -> bool {
    let Some(Located { project, chain, .. }) = located else { return false };
    rehearsal.head.as_ref() == chain.as_ref().map(|chain| &chain.head)
        && rehearsal.project == *project
}
