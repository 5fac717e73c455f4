//! Erases a leaked secret from everywhere that it is kept.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{Caller, Operation, Service, access};
use crate::commands::redact::Secret;
use crate::error::{Error, Result};
use crate::model::names;
use crate::store::{Redacted, no_project};

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
#[schema(example = json!({"text": "sk-live-0000-example", "reason": "A reviewer quoted a key"}))]
pub struct Redaction {
    /// The exact text, of at least 6 bytes.
    pub text: String,
    /// By default, every project that the token can see.
    pub project: Option<String>,
    pub reason: Option<String>,
}

/// What held the text.
#[derive(Debug, Serialize, ToSchema)]
#[schema(as = Redacted)]
pub struct RedactionReport {
    pub reviews: usize,
    pub projects: usize,
    /// Null once no copy is left in the database's files. Otherwise the text is gone from every
    /// row, and this says why compacting has to wait. Repeat the request to finish it.
    pub compaction_pending: Option<String>,
}

impl Service {
    pub async fn redact(&self, caller: &Caller, redaction: Redaction) -> Result<RedactionReport> {
        access::authorise(caller, Operation::Redact)?;
        let secret = Secret::new(&redaction.text)?;
        let project = self.clean_optional_name(redaction.project.as_deref(), names::project)?;
        let project = project.map(|name| caller.current_name(name));
        if let Some(project) = &project
            && !access::sees_project(caller, project)
        {
            return Err(no_project(project));
        }
        let scope = access::project_scope(caller, project);

        // The work runs in a task of its own, so that it is finished even if the caller leaves.
        let store = self.store.clone();
        let actor = caller.name.clone();
        let work = async move { store.redact(&scope, &secret, redaction.reason, &actor).await };
        let Redacted { reviews, projects, compaction_pending } =
            tokio::spawn(work).await.map_err(Error::internal)??;
        Ok(RedactionReport { reviews, projects, compaction_pending })
    }
}
