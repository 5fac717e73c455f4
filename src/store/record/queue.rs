//! The way in for a write to a review, which waits in a bounded queue for a `writer`.
//!
//! Writes to one review take turns. In its turn, a write loads the review and *rehearses* its
//! command, so that the writer, for whom all reviews wait, has only SQL to do. Under the review's
//! lock, the writer adopts the rehearsal if nothing has changed meanwhile, as through another
//! server, and otherwise runs the command again.

use std::any::Any;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use tokio::sync::oneshot;
use uuid::Uuid;

use super::cache::CachedReview;
use super::chains;
use super::load::Current;
use super::staging::StagedWrite;
use super::turns::Turn;
use crate::audit::{Chain, ChainId};
use crate::commands::{self, Context, Draft, ReviewChange, Workings};
use crate::error::{Error, Result};
use crate::model::{Limits, Project, ProjectId, Review, ReviewKey, Time};
use crate::store::{HEAVY_TEXT_BYTES, Store, now, run_blocking};

pub const MAX_WAITING_WRITES: usize = 256;
/// One review cannot take every place.
const MAX_WAITING_FOR_ONE_REVIEW: usize = 200;

/// What a command gave, and the review as it left it.
pub struct Written<T> {
    pub output: T,
    pub review: Arc<Review>,
}

/// Commands of every type share one queue, so their outputs travel without their type.
pub type AnyOutput = Box<dyn Any + Send>;
type AnyCommand = Box<dyn Fn(&mut Draft, &Context) -> Result<AnyOutput> + Send + Sync>;

pub struct Request {
    pub key: ReviewKey,
    pub actor: String,
    fixed_time: Option<Time>,
    command: AnyCommand,
}

pub struct Job {
    pub(super) request: Request,
    pub(super) rehearsal: Option<Rehearsal>,
    /// It ends once the review is cached as this write leaves it.
    pub(super) turn: Turn,
    pub(super) reply: oneshot::Sender<Result<Written<AnyOutput>>>,
}

/// One run of a command.
pub struct Execution {
    pub output: AnyOutput,
    pub change: Option<ReviewChange>,
    /// When it ran, by the server's clock.
    pub received_at: Time,
}

/// What a command did to a review whose chain stood at `head`, under these settings of its project.
pub struct Rehearsal {
    /// `None` for a review that was not stored yet.
    pub head: Option<String>,
    pub project: Project,
    /// The review before the command.
    pub review: Arc<Review>,
    pub execution: Result<Execution>,
    /// The write, with the chain that it was sealed for.
    pub staged: Option<(Chain, StagedWrite)>,
}

impl Request {
    pub fn execute(
        &self,
        project: &Project,
        review: &Review,
        workings: Workings,
        limits: &Limits,
    ) -> Result<Execution> {
        let received_at = now();
        let now = self.fixed_time.unwrap_or(received_at);
        let context = Context { project, actor: &self.actor, limits, now, new_uuid: Uuid::now_v7 };
        // A command edits only its own copy of the review, so its panic spoils nothing.
        let run = AssertUnwindSafe(|| commands::run(review, workings, &context, &self.command));
        let Ok(outcome) = catch_unwind(run) else {
            return Err(Error::internal("a command panicked"));
        };
        let (output, change) = outcome?;
        Ok(Execution { output, change, received_at })
    }
}

/// What a command starts from.
struct Start {
    project_id: ProjectId,
    project: Project,
    chain: Option<Chain>,
    review: Arc<Review>,
    workings: Workings,
}

impl Start {
    fn of_new_review(project_id: ProjectId, project: Project, name: &str) -> Self {
        let review = Arc::new(Review::new(&project, name, now()));
        Self { project_id, project, chain: None, review, workings: Workings::default() }
    }
}

impl Store {
    /// Runs a command on a review, which is created if the command changes anything. `Ok` means
    /// that the change is durably committed. The command may run twice, so it must have no other
    /// effect.
    pub async fn write<T: Send + 'static>(
        &self,
        key: &ReviewKey,
        actor: &str,
        command: impl Fn(&mut Draft, &Context) -> Result<T> + Send + Sync + 'static,
    ) -> Result<Written<T>> {
        if self.turns.length_of_line(key) >= MAX_WAITING_FOR_ONE_REVIEW {
            return Err(Error::Unavailable("too many writes are waiting for this review".into()));
        }
        let Ok(place_in_queue) = self.jobs.try_reserve() else {
            return Err(Error::Unavailable("too many writes are waiting".into()));
        };
        let turn = self.turns.take(key).await;
        let request = self.request(key, actor, command);
        let start = match self.cache.lend(key) {
            // The writer checks that it is current, and a small review is soon done again if not.
            Some(CachedReview { project, chain, review, workings }) if !review.is_large() => {
                let project_id = chain.id.project;
                Some(Start { project_id, project, chain: Some(chain), review, workings })
            }
            cached => self.start(key, cached, Some(&turn)).await?,
        };
        let rehearsal = match start {
            Some(start) => Some(self.rehearse(&request, start).await?),
            None => None,
        };
        let (reply, answer) = oneshot::channel();
        place_in_queue.send(Job { request, rehearsal, turn, reply });
        let written = answer.await.map_err(|_| Error::internal("the writer dropped a job"))??;
        Ok(Written { output: downcast(written.output), review: written.review })
    }

    /// Runs a command as [`Store::write`] would, and commits nothing.
    pub async fn dry_run<T: Send + 'static>(
        &self,
        key: &ReviewKey,
        actor: &str,
        command: impl Fn(&mut Draft, &Context) -> Result<T> + Send + Sync + 'static,
    ) -> Result<Written<T>> {
        let start = self.start(key, self.cache.lend(key), None).await?;
        let Start { project, review: before, workings, .. } = start.unwrap_or_else(|| {
            Start::of_new_review(ProjectId::NONE, Project::new(&key.project, now()), &key.review)
        });
        let request = self.request(key, actor, command);
        let execute = || request.execute(&project, &before, workings, &self.limits);
        let Execution { output, change, .. } = run_blocking(before.is_large(), execute)?;
        let review = change.map_or(before, |change| Arc::new(change.review));
        Ok(Written { output: downcast(output), review })
    }

    async fn rehearse(&self, request: &Request, start: Start) -> Result<Rehearsal> {
        let Start { project_id, project, chain, review, workings } = start;
        let head = chain.as_ref().map(|chain| chain.head.clone());
        let execute = || request.execute(&project, &review, workings, &self.limits);
        let execution = run_blocking(review.is_large(), execute);
        let mut staged = None;
        if let Ok(Execution { change: Some(change), received_at, .. }) = &execution {
            let chain = match chain {
                Some(chain) => chain,
                None => {
                    let review = self.review_ids.next(&mut self.database.read().await?).await?;
                    Chain::empty(ChainId { project: project_id, review }, chains::new_salt())
                }
            };
            let is_heavy = change.review.is_large()
                || change.new_documents.iter().any(|it| it.body.len() > HEAVY_TEXT_BYTES);
            let stage = || StagedWrite::of_review(&chain, &review, change, *received_at);
            let write = run_blocking(is_heavy, stage);
            staged = Some((chain, write));
        }
        Ok(Rehearsal { head, project, review, execution, staged })
    }

    /// The review as it is stored now, with the cached workings if they are of that. `None` where
    /// there is no such project.
    async fn start(
        &self,
        key: &ReviewKey,
        cached: Option<CachedReview>,
        turn: Option<&Turn>,
    ) -> Result<Option<Start>> {
        let Some(Current { project_id, project, review }) = self.current(key, turn).await? else {
            return Ok(None);
        };
        let Some((chain, review)) = review else {
            return Ok(Some(Start::of_new_review(project_id, project, &key.review)));
        };
        let cached = cached.filter(|cached| cached.chain.head == chain.head);
        let workings = cached.map(|cached| cached.workings).unwrap_or_default();
        Ok(Some(Start { project_id, project, chain: Some(chain), review, workings }))
    }

    fn request<T: Send + 'static>(
        &self,
        key: &ReviewKey,
        actor: &str,
        command: impl Fn(&mut Draft, &Context) -> Result<T> + Send + Sync + 'static,
    ) -> Request {
        Request {
            key: key.clone(),
            actor: actor.to_owned(),
            fixed_time: self.fixed_time,
            command: Box::new(move |draft, context| Ok(Box::new(command(draft, context)?))),
        }
    }

    pub fn writes_waiting(&self) -> usize {
        MAX_WAITING_WRITES - self.jobs.capacity()
    }
}

fn downcast<T: 'static>(output: AnyOutput) -> T {
    *output.downcast().expect("a job answers with the output of its own command")
}
