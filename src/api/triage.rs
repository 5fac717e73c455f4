//! What people decide about findings and verdicts.

use axum::Json;
use axum::extract::State;
use axum::http::{HeaderMap, StatusCode, header};
use serde::Deserialize;
use utoipa::ToSchema;
use uuid::Uuid;

use super::App;
use super::body::Body;
use super::cursor::Paging;
use super::extract::{IdPath, ProjectPath, ReviewPath, RoundPath};
use super::rounds::{RoundReply, etag};
use crate::error::{Error, Result};
use crate::ledger::triage::Decision;
use crate::ledger::{Context, Ledger};
use crate::model::{Caller, Dismissal, ReviewKey, Seq, Status, Verdict, Word};
use crate::view::{FindingDetail, RoundView};

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
#[schema(example = json!({"status": "dismissed", "reason": "false_positive", "comment": "The gateway validates it."}))]
pub struct FindingPatch {
    /// `dismissed`, `fixed` or `open`. Leave it out to comment only.
    pub status: Option<Status>,
    /// A dismissal needs `false_positive`, `wont_fix` or `deferred`. With another status, any words.
    pub reason: Option<String>,
    pub comment: Option<String>,
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Merge {
    /// A finding of the same review.
    pub into: Uuid,
    pub reason: Option<String>,
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Split {
    /// The ids of the occurrences that make the new finding.
    pub occurrences: Vec<Uuid>,
    pub reason: Option<String>,
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
#[schema(example = json!({"verdict": "APPROVED", "reason": "Hotfix; the open finding is tracked for the next release."}))]
pub struct NewOverride {
    #[serde(deserialize_with = "any_spelling")]
    pub verdict: Verdict,
    pub reason: String,
}

fn any_spelling<'de, D: serde::Deserializer<'de>>(input: D) -> Result<Verdict, D::Error> {
    match String::deserialize(input)?.to_uppercase().as_str() {
        "APPROVE" => Ok(Verdict::Approved),
        "BLOCK" => Ok(Verdict::Blocking),
        word => Verdict::parse(word).map_err(serde::de::Error::custom),
    }
}

pub fn joined(reason: Option<String>, comment: Option<String>) -> Option<String> {
    let said: Vec<_> =
        [reason, comment].into_iter().flatten().filter(|text| !text.trim().is_empty()).collect();
    (!said.is_empty()).then(|| said.join(": "))
}

impl FindingPatch {
    fn decision(self) -> Result<(Decision, Option<String>)> {
        let decision = match self.status {
            Some(Status::Dismissed) => {
                let reason = Dismissal::parse(self.reason.as_deref().unwrap_or_default());
                let reason = reason.map_err(|why| {
                    Error::invalid("/reason", format!("a dismissal needs a reason: {why}"))
                })?;
                return Ok((Decision::Dismiss(reason), joined(None, self.comment)));
            }
            Some(Status::Absent) => {
                return Err(Error::invalid(
                    "/status",
                    "only agents' silence makes a finding absent; use fixed or dismissed",
                ));
            }
            Some(Status::Fixed) => Decision::Fix,
            Some(Status::Open) => Decision::Reopen,
            None if self.reason.is_some() => {
                return Err(Error::invalid("/status", "a reason goes with a status"));
            }
            None => Decision::Comment,
        };
        match joined(self.reason, self.comment) {
            None if decision == Decision::Comment => {
                Err(Error::invalid("", "give a status or a comment"))
            }
            comment => Ok((decision, comment)),
        }
    }
}

/// Runs a command on a finding, and shows the finding that it gives.
async fn act(
    app: &App,
    caller: &Caller,
    id: Uuid,
    command: impl FnOnce(&mut Ledger, Seq, &Context) -> Result<Seq> + Clone + Send + 'static,
) -> Result<Json<FindingDetail>> {
    let (key, at) = app.store.locate_finding(caller, id).await?;
    app.store
        .write(&key, caller, move |ledger, context| {
            command(ledger, at, context).map(|shown| Json(FindingDetail::of(ledger, shown)))
        })
        .await
}

/// Dismiss, fix, reopen or comment on a finding
#[utoipa::path(patch, path = "/findings/{id}", tag = "triage", security(("token" = ["triage"])), params(IdPath),
    request_body = FindingPatch, responses((status = 200, description = "The finding", body = FindingDetail)))]
pub async fn update_finding(
    State(app): State<App>,
    caller: Caller,
    IdPath { id }: IdPath,
    Body(patch): Body<FindingPatch>,
) -> Result<Json<FindingDetail>> {
    let (decision, comment) = patch.decision()?;
    act(&app, &caller, id, move |ledger, at, context| {
        ledger.decide(at, decision, comment, context).map(|()| ledger.resolve(at))
    })
    .await
}

/// Merge a finding into another
#[utoipa::path(post, path = "/findings/{id}/merge", tag = "triage", security(("token" = ["triage"])), params(IdPath),
    request_body = Merge, responses((status = 200, description = "The merged finding", body = FindingDetail)))]
pub async fn merge_finding(
    State(app): State<App>,
    caller: Caller,
    IdPath { id }: IdPath,
    Body(merge): Body<Merge>,
) -> Result<Json<FindingDetail>> {
    act(&app, &caller, id, move |ledger, at, context| {
        ledger.merge(at, merge.into, merge.reason, context)
    })
    .await
}

/// Split occurrences off a finding
#[utoipa::path(post, path = "/findings/{id}/split", tag = "triage", security(("token" = ["triage"])), params(IdPath),
    request_body = Split, responses((status = 201, description = "The new finding, which inherits no triage", body = FindingDetail)))]
pub async fn split_finding(
    State(app): State<App>,
    caller: Caller,
    IdPath { id }: IdPath,
    Body(split): Body<Split>,
) -> Result<(StatusCode, Json<FindingDetail>)> {
    let new = act(&app, &caller, id, move |ledger, at, context| {
        ledger.split(at, &split.occurrences, split.reason, context)
    })
    .await?;
    Ok((StatusCode::CREATED, new))
}

/// Override a round's verdict
///
/// The override holds until another result arrives for this round or an earlier one.
#[utoipa::path(post, path = "/projects/{project}/reviews/{review}/rounds/{n}/override", tag = "triage", security(("token" = ["triage"])),
    params(ProjectPath, ReviewPath, RoundPath, ("If-Match" = Option<String>, Header, description = "The round's ETag; 412 if it has changed")),
    request_body = NewOverride, responses((status = 200, description = "The round", body = RoundView)))]
pub async fn override_round(
    State(app): State<App>,
    caller: Caller,
    key: ReviewKey,
    RoundPath { n }: RoundPath,
    headers: HeaderMap,
    Body(NewOverride { verdict, reason }): Body<NewOverride>,
) -> Result<RoundReply> {
    if reason.trim().is_empty() {
        return Err(Error::invalid("/reason", "say why the verdict is overridden"));
    }
    let expected = headers
        .get(header::IF_MATCH)
        .map(|value| String::from_utf8_lossy(value.as_bytes()).into_owned());
    let written = app.store.write(&key, &caller, move |ledger, context| {
        let current = etag(ledger, ledger.round(n)?.number);
        // A proxy that compresses replies marks their ETags as weak.
        if expected.is_some_and(|tags| {
            !tags
                .split(',')
                .any(|tag| [&current, "*"].contains(&tag.trim().trim_start_matches("W/")))
        }) {
            return Err(Error::Stale(
                "the round has changed since it was read; look at it again".into(),
            ));
        }
        let number = ledger.override_verdict(n, verdict, reason, context)?;
        RoundReply::of(ledger, Some(number), &Paging::default())
    });
    written.await
}
