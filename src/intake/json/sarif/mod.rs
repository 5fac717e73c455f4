//! SARIF 2.1.0: a log's runs, and how each of them went. `results` reads what they found.

mod results;

use serde_json::Value;

use self::results::Run;
use super::value::{self, dig, items, scalar};
use crate::error::Result;
use crate::intake::draft::Inherited;
use crate::intake::metadata::fill;
use crate::intake::reader::Reader;
use crate::intake::vocabulary::fold;
use crate::model::{Limits, Verdict, WarningCode, Word};
use crate::text::quote;

impl Reader<'_> {
    pub(super) fn read_sarif(&mut self, log: &Value, pointer: &str) -> Result<()> {
        if let Some(version) = text_at(log, &["version"])
            && !version.starts_with("2.")
        {
            let reason = format!("SARIF {} is not read; send version 2.1.0", quote(&version));
            self.refuse_as_unreadable(&reason);
            return Ok(());
        }
        let runs = items(dig(log, &["runs"]));
        if runs.is_empty() {
            self.fail("the SARIF log has no run");
        }
        for (index, run) in runs.iter().enumerate() {
            let pointer = format!("{pointer}/runs/{index}");
            self.read_sarif_metadata(run, &pointer);
            self.read_sarif_results(run, &pointer)?;
        }
        Ok(())
    }

    fn read_sarif_metadata(&mut self, run: &Value, pointer: &str) {
        let max_name_bytes = self.options.limits.name_bytes;
        let provenance = &dig(run, &["versionControlProvenance"])[0];
        let commit = text_at(provenance, &["revisionId"]).filter(|id| id.len() <= max_name_bytes);
        let known = &mut self.reading.metadata;
        fill(&mut known.agent, || text_at(run, &["tool", "driver", "name"]));
        fill(&mut known.commit, || commit);
        known.categories.extend(category(run));

        // SARIF has no verdict, so our own export keeps it as a property.
        if let Some(word) = dig(run, &["properties", "reviewdb/verdict"]).as_str() {
            self.reading.verdict = self.reading.verdict.max(Verdict::parse(word).ok());
        }
        for (index, invocation) in items(dig(run, &["invocations"])).iter().enumerate() {
            self.read_sarif_invocation(invocation, &format!("{pointer}/invocations/{index}"));
        }
    }

    fn read_sarif_invocation(&mut self, invocation: &Value, pointer: &str) {
        let directory = text_at(invocation, &["workingDirectory", "uri"]);
        let root = directory.filter(|uri| uri.len() <= Limits::PATH_BYTES);
        fill(&mut self.reading.metadata.root, || root);
        if let Some(ended) = text_at(invocation, &["endTimeUtc"]) {
            self.read_date(&ended, &format!("{pointer}/endTimeUtc"));
        }

        let succeeded = value::boolean(dig(invocation, &["executionSuccessful"]));
        let mut errors = notifications(invocation).filter(|it| word_at(it, "level") == "error");
        // Analysers claim success even where a file or a rule could not be parsed.
        if let Some(error) = errors.next() {
            self.fail(notification_text(error).as_deref().unwrap_or("the run reports an error"));
        } else if succeeded == Some(false) {
            let reason = notifications(invocation).find_map(notification_text);
            self.fail(reason.as_deref().unwrap_or("the run says executionSuccessful: false"));
        }
    }

    fn read_sarif_results(&mut self, run: &Value, pointer: &str) -> Result<()> {
        if !items(dig(run, &["externalPropertyFileReferences", "results"])).is_empty() {
            self.fail("the SARIF run keeps results in other files; send a log that holds them all");
        }
        // An empty list means that nothing was found, and a missing one that nothing was analysed.
        let Value::Array(results) = dig(run, &["results"]) else {
            self.fail("the SARIF run has no list of results");
            return Ok(());
        };
        let run = Run::new(run);
        for (index, result) in results.iter().enumerate() {
            let pointer = format!("{pointer}/results/{index}");
            if let Some(reason) = why_not_a_finding(result) {
                let message = format!("the result {reason}, and is not read as a finding");
                self.notes.warn(WarningCode::NotAFinding, &pointer, message);
            } else {
                self.accept(run.draft(result, pointer), &Inherited::default())?;
            }
        }
        Ok(())
    }
}

/// A run's id is its category, a slash, and a name for the one run.
fn category(run: &Value) -> Option<String> {
    let id = text_at(run, &["automationDetails", "id"])?;
    let (category, _) = id.rsplit_once('/')?;
    if category.trim().is_empty() { None } else { Some(category.to_owned()) }
}

fn notifications(invocation: &Value) -> impl Iterator<Item = &Value> {
    let of_execution = items(dig(invocation, &["toolExecutionNotifications"]));
    let of_configuration = items(dig(invocation, &["toolConfigurationNotifications"]));
    of_execution.iter().chain(of_configuration)
}

fn notification_text(notification: &Value) -> Option<String> {
    text_at(notification, &["message", "text"])
}

fn why_not_a_finding(result: &Value) -> Option<&'static str> {
    if matches!(word_at(result, "kind").as_str(), "pass" | "notapplicable") {
        return Some("passed or does not apply");
    }
    if word_at(result, "baselineState") == "absent" {
        return Some("is absent since the baseline");
    }
    let suppressions = items(dig(result, &["suppressions"]));
    if !suppressions.is_empty() && !suppressions.iter().any(is_contested) {
        return Some("is suppressed");
    }
    None
}

fn is_contested(suppression: &Value) -> bool {
    matches!(word_at(suppression, "status").as_str(), "rejected" | "underreview")
}

fn text_at(object: &Value, path: &[&str]) -> Option<String> {
    scalar(dig(object, path))
}

/// One of SARIF's fixed words, folded. It is empty where the field is missing.
fn word_at(object: &Value, key: &str) -> String {
    fold(dig(object, &[key]).as_str().unwrap_or_default())
}
