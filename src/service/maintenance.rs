//! What an operator does with the database as a whole.
//!
//! A long operation calls its `progress` with the steps that are done, and the steps in all.

use std::path::Path;
use std::time::Duration;

use super::{Caller, Operation, Service, access};
use crate::audit::{Checkpoint, Verification};
use crate::error::Result;
use crate::store;

const PING_DEADLINE: Duration = Duration::from_secs(3);

impl Service {
    /// Succeeds if the database answers in time. Anybody may ask.
    pub async fn ping(&self) -> Result<()> {
        store::within(PING_DEADLINE, self.store.ping()).await
    }

    /// How many writes are in the queue.
    pub fn writes_waiting(&self, caller: &Caller) -> Result<usize> {
        access::authorise(caller, Operation::ReadMetrics)?;
        Ok(self.store.writes_waiting())
    }

    /// Gives the head of every audit chain, to be kept somewhere else.
    pub async fn checkpoint(&self, caller: &Caller) -> Result<Checkpoint> {
        access::authorise(caller, Operation::MaintainDatabase)?;
        self.store.checkpoint().await
    }

    /// Checks that the record is as it was written. An earlier checkpoint also shows a chain that
    /// was rewritten as a whole.
    pub async fn verify(
        &self,
        caller: &Caller,
        checkpoint: Option<&Checkpoint>,
        progress: impl FnMut(usize, usize) + Send,
    ) -> Result<Verification> {
        access::authorise(caller, Operation::MaintainDatabase)?;
        self.store.verify(checkpoint, progress).await
    }

    /// Writes a consistent copy of a SQLite database to a file.
    pub async fn backup(&self, caller: &Caller, file: &Path) -> Result<()> {
        access::authorise(caller, Operation::MaintainDatabase)?;
        self.store.backup(file).await
    }

    /// Copies everything into an empty database, and gives a checkpoint to verify the copy by.
    pub async fn copy_to(
        &self,
        caller: &Caller,
        target: &Service,
        progress: impl FnMut(usize, usize) + Send,
    ) -> Result<Checkpoint> {
        access::authorise(caller, Operation::MaintainDatabase)?;
        self.store.copy_to(&target.store, progress).await
    }

    /// Makes statistics and search again from the record, and gives the number of reviews.
    pub async fn rebuild(
        &self,
        caller: &Caller,
        progress: impl FnMut(usize, usize) + Send,
    ) -> Result<usize> {
        access::authorise(caller, Operation::MaintainDatabase)?;
        self.store.rebuild(progress).await
    }
}
