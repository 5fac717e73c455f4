//! Rounds: what is expected of them, their diff, and how they stand.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use axum::Json;
use axum::extract::State;
use axum::http::header;
use axum::response::{IntoResponse, Response};
use serde::Deserialize;
use utoipa::{IntoParams, ToSchema};
use uuid::Uuid;

use super::App;
use super::body::{Body, Payload, assign, clean_all, nullable};
use super::cursor::{self, Paging};
use super::extract::{AsOf, ProjectPath, Query, ReviewPath, RoundPath};
use crate::error::{Error, Fault, Result};
use crate::intake;
use crate::ledger::Ledger;
use crate::model::{Caller, Limits, Mode, Plan, ReviewKey, Severity, names, path};
use crate::store::crunch;
use crate::view::RoundView;

const FINDINGS_A_PAGE: usize = 1_000;

/// Fields that are left out stay as they are, and `null` clears one.
#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
#[schema(example = json!({"agents": ["security", "correctness"], "base_branch": "main"}))]
pub struct RoundDeclaration {
    /// The round is incomplete until each of them has a successful result.
    #[serde(default, deserialize_with = "nullable")]
    agents: Option<Option<Vec<String>>>,
    commit: Option<String>,
    #[serde(default, deserialize_with = "nullable")]
    base_branch: Option<Option<String>>,
    #[serde(default, deserialize_with = "nullable")]
    mode: Option<Option<Mode>>,
    #[serde(default, deserialize_with = "nullable")]
    #[schema(value_type = Option<u32>, minimum = 1)]
    concurrency: Option<Option<std::num::NonZeroU32>>,
    /// The files reviewed.
    #[serde(default, deserialize_with = "nullable")]
    files: Option<Option<Vec<String>>>,
    /// Each agent's own files.
    #[serde(default, deserialize_with = "nullable")]
    assignments: Option<Option<BTreeMap<String, Vec<String>>>>,
    /// As the parameter.
    dry_run: Option<bool>,
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct DryRun {
    /// Answer with what would happen, and store nothing.
    dry_run: Option<bool>,
}

impl RoundDeclaration {
    /// The commit, and the change to the plan.
    fn clean(
        self,
        limits: &Limits,
    ) -> Result<(Option<String>, impl FnOnce(&mut Plan) + Clone + use<>)> {
        let mut faults = Vec::new();
        let file = |text: &str| path::normalise(text, None).map(|clean| clean.path);
        let agents = self.agents.map(|agents| {
            agents.map(|agents| {
                clean_all("/agents", agents, |name| names::agent(name, limits), &mut faults)
            })
        });
        let files = self
            .files
            .map(|files| files.map(|files| clean_all("/files", files, file, &mut faults)));
        let mut assignment = |(agent, files): (String, Vec<String>)| {
            let files = clean_all(&format!("/assignments/{agent}"), files, file, &mut faults);
            names::agent(&agent, limits)
                .map_err(|why| faults.push(Fault::new("/assignments", why)))
                .ok()
                .map(|agent| (agent, files))
        };
        let assignments = self
            .assignments
            .map(|all| all.unwrap_or_default().into_iter().filter_map(&mut assignment).collect());
        let commit = self.commit.and_then(|commit| {
            names::plain("commit", &commit, limits)
                .map_err(|why| faults.push(Fault::new("/commit", why)))
                .ok()
        });
        Error::unless_empty(faults)?;
        let (base_branch, mode, concurrency) = (self.base_branch, self.mode, self.concurrency);
        Ok((commit, move |plan: &mut Plan| {
            assign(&mut plan.agents, agents);
            assign(&mut plan.files, files);
            assign(&mut plan.assignments, assignments);
            assign(&mut plan.base_branch, base_branch);
            assign(&mut plan.mode, mode);
            assign(&mut plan.concurrency, concurrency.map(|number| number.map(u32::from)));
        }))
    }
}

/// Changes with every write to the review, as any of them can change the round.
pub fn etag(ledger: &Ledger, round: u32) -> String {
    format!("\"{round}-{}\"", ledger.review().version)
}

/// A round with one page of its findings, and its ETag.
pub struct RoundReply(String, RoundView);

impl RoundReply {
    pub fn of(ledger: &Ledger, number: Option<u32>, paging: &Paging) -> Result<Self> {
        let round = ledger.round(number)?;
        let (mut view, limit) =
            (RoundView::of(ledger, round), cursor::limit(paging.limit, FINDINGS_A_PAGE)?);
        if let Some((severity, file, line, id)) = paging.after::<(Severity, String, u32, Uuid)>()? {
            view.findings.retain(|listed| listed.order() > (Reverse(severity), &file, line, id));
        }
        let place = |listed: &crate::view::RoundFinding| {
            (
                listed.finding.severity,
                listed.finding.file.clone(),
                listed.finding.line,
                listed.finding.id,
            )
        };
        let page = cursor::page(view.findings, limit, place, |listed| listed);
        (view.findings, view.next_cursor) = (page.items, page.next_cursor);
        Ok(Self(etag(ledger, round.number), view))
    }
}

impl IntoResponse for RoundReply {
    fn into_response(self) -> Response {
        ([(header::ETAG, self.0)], Json(self.1)).into_response()
    }
}

/// Read a round
///
/// `findings` come by severity, file and line, 1,000 a page unless `limit` is lower.
#[utoipa::path(get, path = "/projects/{project}/reviews/{review}/rounds/{n}", tag = "rounds", security(("token" = ["read"])),
    params(ProjectPath, ReviewPath, RoundPath, AsOf, Paging),
    responses((status = 200, description = "The round", body = RoundView, headers(("ETag" = String, description = "For If-Match on an override")))))]
pub async fn get_round(
    State(app): State<App>,
    key: ReviewKey,
    RoundPath { n }: RoundPath,
    Query(when): Query<AsOf>,
    Query(paging): Query<Paging>,
) -> Result<RoundReply> {
    let ledger = when.rewind(&app, &app.store.review(&key).await?).await?;
    crunch(ledger.is_large(), || RoundReply::of(&ledger, n, &paging))
}

/// Declare a round
#[utoipa::path(put, path = "/projects/{project}/reviews/{review}/rounds/{n}", tag = "rounds", security(("token" = ["submit"])),
    params(ProjectPath, ReviewPath, RoundPath, DryRun), request_body = RoundDeclaration,
    responses((status = 200, description = "The round", body = RoundView)))]
pub async fn declare_round(
    State(app): State<App>,
    caller: Caller,
    key: ReviewKey,
    RoundPath { n }: RoundPath,
    Query(DryRun { dry_run }): Query<DryRun>,
    Body(declaration): Body<RoundDeclaration>,
) -> Result<RoundReply> {
    let is_dry_run = dry_run.or(declaration.dry_run) == Some(true);
    let (commit, declare) = declaration.clean(&app.store.limits)?;
    let written = app.store.write(&key, &caller, move |ledger, context| {
        let number = ledger.declare_round(n, commit.as_deref(), declare, context)?;
        ledger.event.take_if(|_| is_dry_run);
        RoundReply::of(ledger, Some(number), &Paging::default())
    });
    written.await
}

/// Store a round's diff
///
/// It gives the files reviewed, renames, and each finding's `in_diff`. Send it before the results, so that they are
/// matched across its renames.
#[utoipa::path(put, path = "/projects/{project}/reviews/{review}/rounds/{n}/diff", tag = "rounds", security(("token" = ["submit"])),
    params(ProjectPath, ReviewPath, RoundPath),
    request_body(content = String, content_type = "text/plain", example = "--- a/src/orders.py\n+++ b/src/orders.py\n@@ -42 +42 @@\n-old\n+new\n"),
    responses((status = 200, description = "The round", body = RoundView)))]
pub async fn put_diff(
    State(app): State<App>,
    caller: Caller,
    key: ReviewKey,
    RoundPath { n }: RoundPath,
    payload: Payload,
) -> Result<RoundReply> {
    let diff = crunch(payload.turn.is_some(), || intake::diff::read(&payload.bytes))?;
    let written = app.store.write(&key, &caller, move |ledger, context| {
        let number = ledger.store_diff(n, diff, context)?;
        RoundReply::of(ledger, Some(number), &Paging::default())
    });
    written.await
}
