//! Posting and reading results.

use axum::Json;
use axum::extract::State;
use axum::http::{StatusCode, header};
use axum::response::IntoResponse;
use serde::Deserialize;
use utoipa::IntoParams;

use super::App;
use super::body::Payload;
use super::extract::{IdPath, ProjectPath, Query, ReviewPath};
use crate::audit::sha256;
use crate::error::{Error, Result};
use crate::intake::{self, Options, Reading, verbose};
use crate::ledger::submit::Submission;
use crate::model::names::{self, fold_local_id};
use crate::model::{Caller, Format, Limits, ReviewKey, Validation, time};
use crate::render::MARKDOWN;
use crate::store::{Loaded, Store, crunch};
use crate::text::quote;
use crate::view::{OccurrenceView, ResultView, Submitted};

/// A parameter wins over the document, with a warning where they disagree.
#[derive(Debug, Default, Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct SubmitParameters {
    /// Else the token's agent, else the document's.
    #[param(example = "security")]
    pub agent: Option<String>,
    /// Else that of `commit`, else the document's, else the latest that this agent has not reviewed.
    #[param(minimum = 1)]
    pub round: Option<u32>,
    /// A new commit opens the next round.
    pub commit: Option<String>,
    /// The review's title.
    pub title: Option<String>,
    pub model: Option<String>,
    pub duration_ms: Option<u64>,
    #[param(minimum = 0)]
    pub cost_usd: Option<f64>,
    /// When the review happened, in RFC 3339. Never later than now.
    pub at: Option<String>,
    /// The checkout directory, to strip from absolute paths.
    pub root: Option<String>,
    /// The agent failed, with this message. The body, which may be empty, is kept as its raw output.
    pub error: Option<String>,
    /// Detected by default.
    pub format: Option<Format>,
    /// `standard` by default.
    pub validation: Option<Validation>,
    /// Answer 200 with what would happen, and store nothing.
    pub dry_run: Option<bool>,
    /// With `false`, answer 409 in place of superseding the agent's other result in the round.
    pub supersede: Option<bool>,
}

impl SubmitParameters {
    fn read(self, raw: Vec<u8>, caller: &Caller, limits: &Limits) -> Result<Submission> {
        let name = |kind, text: Option<String>| {
            text.map(|text| {
                names::plain(kind, &text, limits).map_err(|why| Error::invalid("", why))
            })
            .transpose()
        };
        let instant = |text: &String| {
            let wrong = || {
                Error::BadRequest(format!(
                    "at: {} is not an RFC 3339 timestamp from 1970 on, such as 2026-03-01T09:30:00Z",
                    quote(text)
                ))
            };
            time::parse_rfc3339(text).filter(|at| at.timestamp() >= 0).ok_or_else(wrong)
        };
        if self.cost_usd.is_some_and(|cost| !(0.0..=1e12).contains(&cost))
            || self.duration_ms.is_some_and(|ms| ms > 1_000_000_000_000)
        {
            return Err(Error::BadRequest(
                "cost_usd and duration_ms take a number from 0 to 1e12".into(),
            ));
        }
        let (at, commit, model) = (
            self.at.as_ref().map(instant).transpose()?,
            name("commit", self.commit)?,
            name("model", self.model)?,
        );
        let validation = self.validation.unwrap_or(Validation::Standard);
        let agent = self.agent.as_deref().or(caller.agent.as_deref());
        let reading = match self.error {
            Some(error) if error.trim().is_empty() => {
                Reading::of_failed_run(&raw, "the agent failed".into(), limits)
            }
            Some(error) => Reading::of_failed_run(&raw, error, limits),
            None => intake::read(
                &raw,
                &Options {
                    validation,
                    format: self.format,
                    root: self.root.as_deref(),
                    agent,
                    limits,
                },
            )?,
        };
        let Self { agent, round, title, duration_ms, cost_usd, .. } = self;
        let (is_strict, never_supersede) =
            (validation == Validation::Strict, self.supersede == Some(false));
        Ok(Submission {
            reading,
            sha256: sha256(&raw),
            raw,
            agent,
            round,
            commit,
            title,
            model,
            duration_ms,
            cost_usd,
            at,
            is_strict,
            never_supersede,
        })
    }
}

/// The whole write path, from bytes to a committed result.
pub async fn submit(
    store: &Store,
    caller: &Caller,
    key: &ReviewKey,
    parameters: SubmitParameters,
    raw: Vec<u8>,
) -> Result<Submitted> {
    let is_dry_run = parameters.dry_run == Some(true);
    let submission = crunch(raw.len() > 64 << 10, || parameters.read(raw, caller, &store.limits))?;
    let written = store.write(key, caller, move |ledger, context| {
        let submitted =
            crunch(submission.reading.entries.len() > 500, || ledger.submit(submission, context))?;
        ledger.event.take_if(|_| is_dry_run);
        Submitted::of(ledger, submitted.result, !submitted.is_new)
    });
    written.await
}

/// Post an agent's result
///
/// The body is the agent's output as it is, under any Content-Type, optionally gzipped. Project, review and round are
/// created on first use. The same bytes again change nothing; other bytes supersede the agent's result in that round.
#[utoipa::path(post, path = "/projects/{project}/reviews/{review}/results", tag = "results", security(("token" = ["submit"])),
    params(ProjectPath, ReviewPath, SubmitParameters),
    request_body(content(
        (serde_json::Value = "application/json", example = json!({
            "verdict": "BLOCKING",
            "findings": [{"severity": "critical", "category": "security", "file": "src/orders.py", "line": 42,
                "description": "The coupon code is pasted into the SQL text.", "suggestion": "Bind it as a parameter."}]
        })),
        (String = "text/plain"),
    )),
    responses((status = 201, description = "Durably stored", body = Submitted), (status = 200, description = "A retry or a dry run", body = Submitted)))]
pub async fn submit_result(
    State(app): State<App>,
    caller: Caller,
    key: ReviewKey,
    Query(parameters): Query<SubmitParameters>,
    Payload { bytes, turn: _turn }: Payload,
) -> Result<(StatusCode, Json<Submitted>)> {
    let is_dry_run = parameters.dry_run == Some(true);
    let submitted = submit(&app.store, &caller, &key, parameters, bytes).await?;
    if submitted.retry || is_dry_run {
        return Ok((StatusCode::OK, Json(submitted)));
    }
    app.metrics.results.inc();
    app.metrics.occurrences.inc_by(submitted.result.occurrences.len() as u64);
    Ok((StatusCode::CREATED, Json(submitted)))
}

async fn load(app: &App, caller: &Caller, IdPath { id }: IdPath) -> Result<(Loaded, usize)> {
    let (key, at) = app.store.locate_result(caller, id).await?;
    Ok((app.store.review(&key).await?, at))
}

/// Gives each occurrence its section of its result's verbose Markdown.
pub async fn attach_verbose(
    store: &Store,
    review: &Loaded,
    occurrences: &mut [OccurrenceView],
) -> Result<()> {
    for result in review.ledger.results.iter() {
        let Some(document) =
            result.verbose.filter(|_| occurrences.iter().any(|own| own.result_id == result.uuid))
        else {
            continue;
        };
        let markdown =
            String::from_utf8(store.document(review, document).await?).map_err(Error::internal)?;
        let sections = crunch(markdown.len() > 64 << 10, || verbose::sections(&markdown));
        for occurrence in occurrences.iter_mut().filter(|own| own.result_id == result.uuid) {
            occurrence.verbose = occurrence
                .local_id
                .as_ref()
                .and_then(|id| sections.get(&fold_local_id(id)))
                .map(|section| section.to_string());
        }
    }
    Ok(())
}

/// Read a result
#[utoipa::path(get, path = "/results/{id}", tag = "results", security(("token" = ["read"])), params(IdPath),
    responses((status = 200, description = "The result", body = ResultView)))]
pub async fn get_result(
    State(app): State<App>,
    caller: Caller,
    id: IdPath,
) -> Result<Json<ResultView>> {
    let (review, at) = load(&app, &caller, id).await?;
    let mut result = ResultView::of(&review.ledger, at);
    attach_verbose(&app.store, &review, &mut result.occurrences).await?;
    Ok(Json(result))
}

/// Read a result's exact bytes
#[utoipa::path(get, path = "/results/{id}/raw", tag = "results", security(("token" = ["read"])), params(IdPath),
    responses((status = 200, description = "As sent, after decompression", body = String, content_type = "text/plain")))]
pub async fn get_raw(
    State(app): State<App>,
    caller: Caller,
    id: IdPath,
) -> Result<impl IntoResponse> {
    let (review, at) = load(&app, &caller, id).await?;
    let bytes = app.store.document(&review, review.ledger.results[at].raw).await?;
    Ok((
        [(
            header::CONTENT_TYPE,
            if str::from_utf8(&bytes).is_ok() { "text/plain; charset=utf-8" } else { "text/plain" },
        )],
        bytes,
    ))
}

/// Read a result's verbose Markdown
#[utoipa::path(get, path = "/results/{id}/verbose", tag = "results", security(("token" = ["read"])), params(IdPath),
    responses((status = 200, description = "The Markdown", body = String, content_type = "text/markdown")))]
pub async fn get_verbose(
    State(app): State<App>,
    caller: Caller,
    id: IdPath,
) -> Result<impl IntoResponse> {
    let (review, at) = load(&app, &caller, id).await?;
    let document = review.ledger.results[at]
        .verbose
        .ok_or_else(|| Error::NotFound("the result has no verbose text".into()))?;
    Ok(([(header::CONTENT_TYPE, MARKDOWN)], app.store.document(&review, document).await?))
}

/// Store a result's verbose Markdown
///
/// Each `## S1: …` section attaches to the occurrence with that local id.
#[utoipa::path(put, path = "/results/{id}/verbose", tag = "results", security(("token" = ["submit"])), params(IdPath),
    request_body(content = String, content_type = "text/markdown", example = "## S1: SQL injection\n\nThe code reaches the query unescaped.\n"),
    responses((status = 200, description = "The result", body = ResultView)))]
pub async fn put_verbose(
    State(app): State<App>,
    caller: Caller,
    IdPath { id }: IdPath,
    payload: Payload,
) -> Result<Json<ResultView>> {
    let markdown = verbose::read(&payload.bytes)?;
    let (key, at) = app.store.locate_result(&caller, id).await?;
    let review = app.store.review(&key).await?;
    let is_stored = match review.ledger.results[at].verbose {
        Some(document) => app.store.document(&review, document).await? == markdown.as_bytes(),
        None => false,
    };
    drop(review);
    if !is_stored {
        app.store
            .write(&key, &caller, move |ledger, context| {
                ledger.attach_verbose(at, markdown, context)
            })
            .await?;
    }
    get_result(State(app), caller, IdPath { id }).await
}
