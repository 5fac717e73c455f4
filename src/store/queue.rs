//! Writes to reviews wait in a bounded queue, for a `writer`.
//!
//! Before it waits, a command is rehearsed on the cached review, so that matching overlaps with other writes' SQL.
//! Under the review's lock the writer adopts the rehearsal if nothing has changed, and else runs the command again.

use std::any::Any;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use tokio::sync::oneshot;
use uuid::Uuid;

use super::cache::Cached;
use super::staged::Staged;
use super::{Store, now};
use crate::error::{Error, Result};
use crate::ledger::{Context, Ledger};
use crate::model::{Caller, Project, ReviewKey};

pub const MOST_WAITING: usize = 256;

pub type Answer = Result<Box<dyn Any + Send>>;
pub type Command = Box<dyn FnOnce(&mut Ledger, &Context) -> Answer + Send>;

pub struct Request {
    pub key: ReviewKey,
    pub caller: Caller,
    pub command: Command,
    pub rehearsal: Option<Rehearsal>,
}

pub struct Job(pub Request, pub oneshot::Sender<Answer>);

/// What a command did to a review that stood at `head`.
pub struct Rehearsal {
    pub project: Project,
    pub head: String,
    pub ledger: Ledger,
    pub staged: Staged,
    pub answer: Answer,
}

/// Runs work that may hold the processor for long, without holding up other requests.
pub fn crunch<T>(is_heavy: bool, work: impl FnOnce() -> T) -> T {
    if is_heavy { tokio::task::block_in_place(work) } else { work() }
}

/// Leaves the ledger as it was, unless the command succeeded and recorded an event.
pub fn perform(command: Command, ledger: &mut Ledger, context: &Context) -> Answer {
    let answer = catch_unwind(AssertUnwindSafe(|| command(ledger, context)));
    let answer = answer.unwrap_or_else(|_| Err(Error::internal("a command panicked")));
    if answer.is_err() || ledger.event.is_none() {
        ledger.undo();
    }
    answer
}

impl Store {
    /// Runs a command on a review, which is created if the command records anything. `Ok` means durably committed.
    pub async fn write<T: Send + 'static>(
        &self,
        key: &ReviewKey,
        caller: &Caller,
        command: impl FnOnce(&mut Ledger, &Context) -> Result<T> + Clone + Send + 'static,
    ) -> Result<T> {
        let place = self
            .jobs
            .try_reserve()
            .map_err(|_| Error::Unavailable("too many writes are waiting".into()))?;
        fn boxed<T: Send + 'static>(
            command: impl FnOnce(&mut Ledger, &Context) -> Result<T> + Send + 'static,
        ) -> Command {
            Box::new(|ledger, context| Ok(Box::new(command(ledger, context)?)))
        }
        let rehearsal = self.cache.take(key).map(|cached| {
            crunch(cached.ledger.is_large(), || {
                self.rehearse(cached, caller, boxed(command.clone()))
            })
        });
        let (reply, answer) = oneshot::channel();
        place.send(Job(
            Request {
                key: key.clone(),
                caller: caller.clone(),
                command: boxed(command),
                rehearsal,
            },
            reply,
        ));
        let answer = answer.await.map_err(|_| Error::internal("the writer dropped a job"))??;
        Ok(*answer.downcast().expect("a job answers with its command's type"))
    }

    fn rehearse(
        &self,
        Cached { project, chain, ledger, .. }: Cached,
        caller: &Caller,
        command: Command,
    ) -> Rehearsal {
        let (mut ledger, mut staged) = (Arc::unwrap_or_clone(ledger), Staged::default());
        let context = Context {
            project: &project,
            caller,
            limits: &self.limits,
            now: now(),
            new_id: Uuid::now_v7,
        };
        let (answer, head, owner) =
            (perform(command, &mut ledger, &context), chain.head.clone(), chain.owner);
        staged.chains.insert(owner, chain);
        staged.stage_ledger(owner, &mut ledger, context.now);
        Rehearsal { project, head, ledger, staged, answer }
    }

    pub fn writes_waiting(&self) -> usize {
        MOST_WAITING - self.jobs.capacity()
    }
}
