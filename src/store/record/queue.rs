//! The way in for a write to a review, which waits in a bounded queue for a `writer`.
//!
//! Before it waits, its command is *rehearsed* on the cached review, so that matching overlaps with
//! the SQL of other writes. Under the review's lock, the writer adopts the rehearsal if nothing has
//! changed meanwhile, and otherwise runs the command again.

use std::any::Any;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use tokio::sync::oneshot;
use uuid::Uuid;

use super::cache::CachedReview;
use super::staging::StagedWrite;
use crate::commands::{self, Context, Draft, ReviewChange};
use crate::error::{Error, Result};
use crate::matching::Lexicon;
use crate::model::{Limits, Project, Review, ReviewKey, Time};
use crate::store::{Store, now, run_blocking};

pub const MAX_WAITING_WRITES: usize = 256;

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
    pub head: String,
    pub project: Project,
    /// The review before the command.
    pub review: Arc<Review>,
    pub execution: Result<Execution>,
    pub staged: Option<StagedWrite>,
}

impl Request {
    pub fn execute(
        &self,
        project: &Project,
        review: &Review,
        lexicon: Lexicon,
        limits: &Limits,
    ) -> Result<Execution> {
        let received_at = now();
        let now = self.fixed_time.unwrap_or(received_at);
        let context = Context { project, actor: &self.actor, limits, now, new_uuid: Uuid::now_v7 };
        // A command edits only its own copy of the review, so its panic spoils nothing.
        let run = AssertUnwindSafe(|| commands::run(review, lexicon, &context, &self.command));
        let Ok(outcome) = catch_unwind(run) else {
            return Err(Error::internal("a command panicked"));
        };
        let (output, change) = outcome?;
        Ok(Execution { output, change, received_at })
    }

    fn rehearse(&self, cached: CachedReview, limits: &Limits) -> Rehearsal {
        let CachedReview { project, chain, review, lexicon } = cached;
        let execution = self.execute(&project, &review, lexicon, limits);
        let staged = match &execution {
            Ok(Execution { change: Some(change), received_at, .. }) => {
                Some(StagedWrite::of_review(&chain, &review, change, *received_at))
            }
            _ => None,
        };
        Rehearsal { head: chain.head, project, review, execution, staged }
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
        let Ok(place_in_queue) = self.jobs.try_reserve() else {
            return Err(Error::Unavailable("too many writes are waiting".into()));
        };
        let request = self.request(key, actor, command);
        let rehearsal = self.cache.check_out(key).map(|cached| {
            run_blocking(cached.review.is_large(), || request.rehearse(cached, &self.limits))
        });
        let (reply, answer) = oneshot::channel();
        place_in_queue.send(Job { request, rehearsal, reply });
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
        let (project, stored) = match self.project_and_review(key).await? {
            Some(found) => found,
            None => (Project::new(&key.project, now()), None),
        };
        let before = match stored {
            Some(stored) => stored.review,
            None => Arc::new(Review::new(&project, &key.review, now())),
        };
        let request = self.request(key, actor, command);
        let execute = || request.execute(&project, &before, Lexicon::default(), &self.limits);
        let Execution { output, change, .. } = run_blocking(before.is_large(), execute)?;
        let review = change.map_or(before, |change| Arc::new(change.review));
        Ok(Written { output: downcast(output), review })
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
