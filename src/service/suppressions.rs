//! Rules that dismiss findings as they arrive.

use serde::Deserialize;
use utoipa::ToSchema;
use uuid::Uuid;

use super::input::{Faults, join_comment};
use super::{Caller, Operation, Page, Paging, Service};
use crate::commands;
use crate::error::{Error, Result};
use crate::model::zone::parse_instant;
use crate::model::{Dismissal, Limits, Severity, Suppression, Time, Word, names};

/// Needs at least one of `path`, `category`, `agent` and `max_severity`.
#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
#[schema(example = json!({
    "path": "vendor/**",
    "max_severity": "medium",
    "reason": "wont_fix",
    "comment": "Not our code"
}))]
pub struct NewSuppression {
    pub path: Option<String>,
    pub category: Option<String>,
    pub agent: Option<String>,
    pub max_severity: Option<Severity>,
    /// `false_positive`, `wont_fix` or `deferred`. Other words are taken as the comment of a
    /// `wont_fix`.
    pub reason: String,
    pub comment: Option<String>,
    /// A date or a timestamp.
    pub expires_at: Option<String>,
}

impl NewSuppression {
    fn into_rule(self, author: &str, now: Time, limits: &Limits) -> Result<Suppression> {
        let mut faults = Faults::default();
        let path =
            faults.clean_field("/path", self.path.as_deref(), |glob| clean_glob(glob, limits));
        let category = faults.clean_field("/category", self.category.as_deref(), |name| {
            names::plain("category", name, limits)
        });
        let agent =
            faults.clean_field("/agent", self.agent.as_deref(), |name| names::agent(name, limits));
        if self.reason.trim().is_empty() {
            faults.add("/reason", "say why these findings are dismissed");
        }
        let expiry = parse_instant("expires_at", self.expires_at.as_deref(), chrono_tz::UTC);
        let expires_at = faults.check("/expires_at", expiry).flatten();
        faults.finish()?;

        if path.is_none() && category.is_none() && agent.is_none() && self.max_severity.is_none() {
            let message =
                "this rule would dismiss everything; give a path, category, agent or max_severity";
            return Err(Error::invalid("", message));
        }
        let (reason, comment) = match Dismissal::parse(&self.reason) {
            Ok(reason) => (reason, self.comment),
            Err(_) => (Dismissal::WontFix, join_comment(Some(self.reason), self.comment)),
        };
        Ok(Suppression {
            id: Uuid::now_v7(),
            path,
            category,
            agent,
            max_severity: self.max_severity,
            reason,
            comment,
            expires_at,
            created_by: author.to_owned(),
            created_at: now,
        })
    }
}

fn clean_glob(text: &str, limits: &Limits) -> Result<String, String> {
    let glob = names::plain("path", text, limits)?;
    Suppression::glob(&glob).map_err(|why| why.to_string())?;
    Ok(glob)
}

impl Service {
    /// Lists a project's rules, oldest first, expired ones included.
    pub async fn list_suppressions(
        &self,
        caller: &Caller,
        project: &str,
        paging: &Paging,
    ) -> Result<Page<Suppression>> {
        let name = self.authorise_in_project(caller, Operation::ListSuppressions, project)?;
        let mut rules = self.store.project(&name).await?.suppressions;
        // These ids are UUIDs of version 7, which sort by the time at which they were made.
        rules.sort_by_key(|rule| rule.id);
        if let Some(after) = paging.after::<Uuid>()? {
            rules.retain(|rule| rule.id > after);
        }
        Ok(Page::of(rules, paging.limit()?, |rule| rule.id))
    }

    pub async fn add_suppression(
        &self,
        caller: &Caller,
        project: &str,
        new: NewSuppression,
    ) -> Result<Suppression> {
        let name = self.authorise_in_project(caller, Operation::AddSuppression, project)?;
        let rule = new.into_rule(&caller.name, self.store.now(), self.limits())?;
        let update = self.store.update_project(&name, &caller.name, |project| {
            commands::project::add_suppression(project, rule.clone(), &caller.name)
        });
        update.await?;
        Ok(rule)
    }

    pub async fn delete_suppression(&self, caller: &Caller, project: &str, id: Uuid) -> Result<()> {
        let name = self.authorise_in_project(caller, Operation::DeleteSuppression, project)?;
        let update = self.store.update_project(&name, &caller.name, |project| {
            commands::project::delete_suppression(project, id, &caller.name)
        });
        update.await?;
        Ok(())
    }
}
