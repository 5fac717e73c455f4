//! Who reviewed what, and when. Both the parameters and the document may say, and a parameter wins.

use std::collections::BTreeSet;

use sha2::{Digest, Sha256};

use super::Submission;
use crate::commands::{Context, Draft};
use crate::error::{Error, Result};
use crate::intake::Reading;
use crate::model::names::{self, same_commit};
use crate::model::{
    AgentResult, Format, Limits, ResultId, Review, Reviewer, Time, Verdict, Warning, WarningCode,
    time,
};
use crate::text::quote;

/// The agent of a result: the one that was given, or else the one that the document names.
pub fn choose_agent(given: Option<&str>, reading: &mut Reading, limits: &Limits) -> Result<String> {
    let clean = |name: &str| names::agent(name, limits).map_err(|why| Error::invalid("", why));
    let in_document = reading.metadata.agent.as_deref().map(clean);
    match (given, in_document) {
        (Some(given), in_document) => {
            let agent = clean(given)?;
            let in_document = in_document.and_then(Result::ok);
            prefer("agent", Some(&agent), in_document.as_ref(), &mut reading.warnings);
            Ok(agent)
        }
        (None, Some(in_document)) => in_document,
        (None, None) => {
            let message = "the document does not name its agent; add the `agent` parameter";
            Err(Error::invalid("", message))
        }
    }
}

/// The part of a result: the one that was given, or else the one that the document names.
pub fn choose_part(
    given: Option<&str>,
    reading: &mut Reading,
    limits: &Limits,
) -> Result<Option<String>> {
    let in_document = part_of_categories(&reading.metadata.categories, limits);
    let Some(given) = given else { return Ok(in_document) };
    let given = names::plain("part", given, limits).map_err(|why| Error::invalid("", why))?;
    Ok(prefer("part", Some(given), in_document, &mut reading.warnings))
}

/// Categories that make no valid name, as too many of them do, are named by their hash.
fn part_of_categories(categories: &BTreeSet<String>, limits: &Limits) -> Option<String> {
    if categories.is_empty() {
        return None;
    }
    let categories: Vec<_> = categories.iter().map(String::as_str).collect();
    let joined = categories.join(Reviewer::CATEGORY_SEPARATOR);
    let hashed = |_| hex::encode(&Sha256::digest(&joined)[..8]);
    Some(names::plain("part", &joined, limits).unwrap_or_else(hashed))
}

/// Adds the result's own record and its raw body, without its entries.
pub fn add_result(
    draft: &mut Draft,
    submission: &Submission,
    round: u32,
    context: &Context,
) -> ResultId {
    let reading = &submission.reading;
    let document = &reading.metadata;
    let mut warnings = reading.warnings.clone();
    warn_of_other_review(&draft.review, reading, context.limits, &mut warnings);
    prefer("round", Some(round), document.round, &mut warnings);
    let at = choose_time(submission, context.now, &mut warnings);
    let commit = choose_commit(submission, &mut warnings);
    let model = prefer("model", submission.model.clone(), document.model.clone(), &mut warnings);
    let duration_ms =
        prefer("duration_ms", submission.duration_ms, document.duration_ms, &mut warnings);
    let cost_usd = prefer("cost_usd", submission.cost_usd, document.cost_usd, &mut warnings);

    let title = &mut draft.review.header.title;
    if submission.title.is_some() {
        title.clone_from(&submission.title);
    } else if title.is_none() {
        title.clone_from(&document.title);
    }

    // A run that failed may still object, but it approves nothing.
    let stated_verdict = match reading.verdict {
        Some(Verdict::Approved) if reading.failure.is_some() => None,
        verdict => verdict,
    };
    let raw = draft.add_document(submission.raw.clone());
    draft.review.results.push(AgentResult {
        uuid: (context.new_uuid)(),
        round,
        agent: submission.agent.clone(),
        part: submission.part.clone(),
        format: reading.format.unwrap_or(Format::Generic),
        stated_verdict,
        summary: document.summary.clone(),
        error: reading.failure.clone(),
        commit,
        model,
        duration_ms,
        cost_usd,
        at,
        received_at: context.now,
        submitted_by: context.actor.to_owned(),
        sha256: submission.sha256.clone(),
        raw,
        verbose: None,
        superseded_by: None,
        retraction: None,
        warnings,
    })
}

/// Only a review that is named by a number is compared, as documents give pull requests' numbers.
fn warn_of_other_review(
    review: &Review,
    reading: &Reading,
    limits: &Limits,
    warnings: &mut Vec<Warning>,
) {
    let own_name = &review.header.name;
    if names::is_number(own_name)
        && let Some(named) = &reading.metadata.review
        && let Ok(named) = names::review(named, limits)
    {
        prefer("review", Some(own_name), Some(&named), warnings);
    }
}

fn choose_time(submission: &Submission, now: Time, warnings: &mut Vec<Warning>) -> Time {
    let in_document = submission.reading.metadata.at;
    let at = prefer("the time", submission.at, in_document, warnings).unwrap_or(now);
    if at > now {
        let message =
            format!("{} is in the future; the time of receipt is used", time::rfc3339(at));
        warnings.push(Warning::new(WarningCode::FutureDate, "", message));
        return now;
    }
    at
}

fn choose_commit(submission: &Submission, warnings: &mut Vec<Warning>) -> Option<String> {
    match (&submission.commit, &submission.reading.metadata.commit) {
        (Some(given), Some(in_document)) if same_commit(given, in_document) => Some(given.clone()),
        (given, in_document) => prefer("commit", given.clone(), in_document.clone(), warnings),
    }
}

/// The parameter's value, or else the document's, with a warning where the two differ.
fn prefer<T: PartialEq + ToString>(
    name: &str,
    given: Option<T>,
    in_document: Option<T>,
    warnings: &mut Vec<Warning>,
) -> Option<T> {
    if let (Some(given), Some(in_document)) = (&given, &in_document)
        && given != in_document
    {
        let given = quote(&given.to_string());
        let in_document = quote(&in_document.to_string());
        let message = format!("the document gives {name} {in_document}, and {given} is used");
        warnings.push(Warning::new(WarningCode::ParameterWins, "", message));
    }
    given.or(in_document)
}
