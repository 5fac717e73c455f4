//! What is left of a review or a project that has been deleted.

use super::{ProjectId, ReviewId, Time};

#[derive(Debug, Clone, PartialEq)]
pub struct Tombstone {
    pub project_id: ProjectId,
    /// [`ReviewId::NONE`] for a project.
    pub review_id: ReviewId,
    pub project: String,
    pub review: Option<String>,
    /// The hash of each of its events. The last is its chain's head, and an older checkpoint holds
    /// an earlier one.
    pub hashes: Vec<String>,
    pub actor: String,
    pub reason: String,
    pub at: Time,
}

impl Tombstone {
    /// What was deleted, as a message names it.
    pub fn name(&self) -> String {
        match &self.review {
            Some(review) => format!("review {review} of project {}", self.project),
            None => format!("project {}", self.project),
        }
    }
}
