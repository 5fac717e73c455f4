//! Rules that dismiss findings as they arrive.

use axum::Json;
use axum::extract::State;
use axum::http::StatusCode;
use serde::Deserialize;
use serde_json::json;
use utoipa::ToSchema;
use uuid::Uuid;

use super::App;
use super::body::Body;
use super::cursor::{self, Page, Paging};
use super::extract::{IdPath, ProjectPath, Query};
use crate::analytics::calendar;
use crate::audit::{Draft, EventType, Note};
use crate::error::{Error, Fault, Result};
use crate::model::{Caller, Dismissal, Limits, Severity, Suppression, Time, Word, names};

/// Each round keeps a copy of the rules in force.
const MOST_RULES: usize = 200;

/// Needs at least one of `path`, `category`, `agent` and `max_severity`.
#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
#[schema(example = json!({"path": "vendor/**", "max_severity": "medium", "reason": "wont_fix", "comment": "Not our code"}))]
pub struct NewSuppression {
    path: Option<String>,
    category: Option<String>,
    agent: Option<String>,
    max_severity: Option<Severity>,
    /// `false_positive`, `wont_fix` or `deferred`. Other words are taken as the comment of a `wont_fix`.
    reason: String,
    comment: Option<String>,
    /// A date or a timestamp.
    expires_at: Option<String>,
}

impl NewSuppression {
    fn into_rule(self, caller: &Caller, limits: &Limits, now: Time) -> Result<Suppression> {
        let mut faults = Vec::new();
        let mut checked = |pointer: &str, outcome: Option<Result<String, String>>| {
            outcome?.map_err(|why| faults.push(Fault::new(pointer, why))).ok()
        };
        let glob = |path: String| {
            names::plain("path", &path, limits).and_then(|path| {
                Suppression::glob(&path).map(|_| path).map_err(|why| why.to_string())
            })
        };
        let path = checked("/path", self.path.map(glob));
        let category =
            checked("/category", self.category.map(|name| names::plain("category", &name, limits)));
        let agent = checked("/agent", self.agent.map(|name| names::agent(&name, limits)));
        checked(
            "/reason",
            self.reason
                .trim()
                .is_empty()
                .then(|| Err("say why these findings are dismissed".into())),
        );
        let expires_at =
            calendar::instant("expires_at", self.expires_at.as_deref(), chrono_tz::UTC);
        let expires_at = expires_at
            .map_err(|why| faults.push(Fault::new("/expires_at", why.to_string())))
            .ok()
            .flatten();
        Error::unless_empty(faults)?;
        if path.is_none() && category.is_none() && agent.is_none() && self.max_severity.is_none() {
            return Err(Error::invalid(
                "",
                "this rule would dismiss everything; give a path, category, agent or max_severity",
            ));
        }
        let (reason, comment) = match Dismissal::parse(&self.reason) {
            Ok(reason) => (reason, self.comment),
            Err(_) => (Dismissal::WontFix, super::triage::joined(Some(self.reason), self.comment)),
        };
        let (id, max_severity, created_by) =
            (Uuid::now_v7(), self.max_severity, caller.name.clone());
        Ok(Suppression {
            id,
            path,
            category,
            agent,
            max_severity,
            reason,
            comment,
            expires_at,
            created_by,
            created_at: now,
        })
    }
}

fn event(kind: EventType, rule: &Suppression) -> Draft {
    let details = json!(rule).as_object().cloned().unwrap_or_default();
    Draft {
        kind,
        note: Note {
            reason: Some(rule.reason.to_string()),
            comment: rule.comment.clone(),
            details,
            ..Note::default()
        },
    }
}

/// List suppression rules
#[utoipa::path(get, path = "/projects/{project}/suppressions", tag = "triage", security(("token" = ["read"])), params(ProjectPath, Paging),
    responses((status = 200, description = "Oldest first, expired ones included", body = Page<Suppression>)))]
pub async fn list_suppressions(
    State(app): State<App>,
    path: ProjectPath,
    Query(paging): Query<Paging>,
) -> Result<Json<Page<Suppression>>> {
    let (mut rules, after) =
        (app.store.project(&path.project).await?.suppressions, paging.after::<Uuid>()?);
    rules.sort_by_key(|rule| rule.id);
    rules.retain(|rule| Some(rule.id) > after);
    Ok(Json(cursor::page(rules, paging.limit()?, |rule| rule.id, |rule| rule)))
}

/// Add a suppression rule
///
/// It applies to rounds that open from now on.
#[utoipa::path(post, path = "/projects/{project}/suppressions", tag = "triage", security(("token" = ["triage"])), params(ProjectPath),
    request_body = NewSuppression, responses((status = 201, description = "The rule", body = Suppression)))]
pub async fn create_suppression(
    State(app): State<App>,
    caller: Caller,
    path: ProjectPath,
    Body(new): Body<NewSuppression>,
) -> Result<(StatusCode, Json<Suppression>)> {
    caller.require_person("add suppression rules")?;
    let rule = new.into_rule(&caller, &app.store.limits, crate::store::now())?;
    let added = app.store.update_project(&path.project, &caller, |project| {
        if project.suppressions.len() >= MOST_RULES {
            return Err(Error::invalid(
                "",
                format!("the project is at the limit of {MOST_RULES} rules; delete one first"),
            ));
        }
        project.suppressions.push(rule.clone());
        Ok(event(EventType::SuppressionCreated, &rule))
    });
    added.await?;
    Ok((StatusCode::CREATED, Json(rule)))
}

/// Delete a suppression rule
///
/// Rounds that are already open keep it.
#[utoipa::path(delete, path = "/projects/{project}/suppressions/{id}", tag = "triage", security(("token" = ["triage"])),
    params(ProjectPath, IdPath), responses((status = 204, description = "Deleted")))]
pub async fn delete_suppression(
    State(app): State<App>,
    caller: Caller,
    path: ProjectPath,
    IdPath { id }: IdPath,
) -> Result<StatusCode> {
    let deleted = app.store.update_project(&path.project, &caller, |project| {
        let at = project.suppressions.iter().position(|rule| rule.id == id);
        let rule = project.suppressions.remove(
            at.ok_or_else(|| Error::NotFound(format!("there is no suppression rule {id}")))?,
        );
        Ok(event(EventType::SuppressionDeleted, &rule))
    });
    deleted.await.map(|_| StatusCode::NO_CONTENT)
}
