//! A checkpoint is the head of every chain. Kept elsewhere, it shows a chain that was rewritten.

use serde::{Deserialize, Serialize};

use super::ChainId;
use crate::model::Time;

/// The version of the checkpoint's own format, which is not that of the events.
pub const CHECKPOINT_VERSION: u32 = 1;
/// The type of the payload, in the envelope of a signed one.
pub const CHECKPOINT_TYPE: &str = "application/vnd.reviewdb.checkpoint+json";

#[derive(Debug, Serialize, Deserialize)]
pub struct Checkpoint {
    pub version: u32,
    pub taken_at: Time,
    pub chains: Vec<Head>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Head {
    pub chain: ChainId,
    pub project: Option<String>,
    pub review: Option<String>,
    /// How many events the chain had.
    pub events: usize,
    pub hash: String,
}

impl Head {
    /// Whether a chain whose events had these hashes once stood at this head.
    pub fn is_among(&self, hashes: &[String]) -> bool {
        self.events.checked_sub(1).and_then(|last| hashes.get(last)) == Some(&self.hash)
    }

    /// The chain, as a message names it.
    pub fn name(&self) -> String {
        match (&self.project, &self.review) {
            (Some(project), Some(review)) => format!("review {review} of project {project}"),
            (Some(project), None) if !self.chain.is_of_review() => format!("project {project}"),
            _ if self.chain == ChainId::ROOT => "tokens and deletions".into(),
            _ => {
                let ChainId { project, review } = self.chain;
                format!("chain {project}/{review}, whose project or review is missing")
            }
        }
    }
}
