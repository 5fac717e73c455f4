//! States how a review's code was judged, for somebody to sign.

use serde_json::Value;

use super::{Caller, Operation, Service};
use crate::audit::ChainFault;
use crate::error::Result;
use crate::model::ReviewKey;
use crate::render::attestation;

impl Service {
    /// Gives an in-toto statement, or what is wrong with the review's chain.
    pub async fn attest(
        &self,
        caller: &Caller,
        key: &ReviewKey,
        commit: Option<&str>,
    ) -> Result<Result<Value, ChainFault>> {
        self.store.require_all_sealed_tables().await?;
        let caller = self.with_current_names(caller.clone()).await?;
        let key = self.authorise_in_review(&caller, Operation::MaintainDatabase, key)?;
        let commit = self.clean_commit(commit)?;
        match self.store.verified_review(&key).await? {
            Ok((review, chain)) => {
                attestation::statement(&review, &chain, commit.as_deref(), self.store.now()).map(Ok)
            }
            Err(problem) => Ok(Err(problem)),
        }
    }
}
