//! SARIF 2.1.0.

use percent_encoding::percent_decode_str;
use rustc_hash::FxHashMap;
use serde_json::Value;

use super::entry::{Draft, Inherited, Rating};
use super::fields::{self, dig, scalar};
use super::location::{Lines, Place, line_number};
use super::metadata::fill;
use super::{Reader, vocabulary};
use crate::error::Result;
use crate::model::{Entry, Limits, Severity, Verdict, Word};

fn items(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

fn index(value: &Value) -> Option<usize> {
    fields::number(value).and_then(line_number).map(|index| index as usize)
}

fn word(value: &Value) -> String {
    value.as_str().map(fields::fold).unwrap_or_default()
}

struct Run<'v> {
    run: &'v Value,
    rules_by_id: FxHashMap<&'v str, &'v Value>,
}

impl Reader<'_> {
    pub(super) fn read_sarif(&mut self, log: &Value, pointer: &str) -> Result<()> {
        if let Some(version) =
            scalar(dig(log, &["version"])).filter(|version| !version.starts_with("2."))
        {
            self.unreadable(&format!(
                "SARIF {} is not read; send version 2.1.0",
                crate::text::quote(&version)
            ));
            return Ok(());
        }
        let runs = items(dig(log, &["runs"]));
        if runs.is_empty() {
            self.fail("the SARIF log has no run");
        }
        for (number, run) in runs.iter().enumerate() {
            let pointer = format!("{pointer}/runs/{number}");
            self.read_run_metadata(run, &pointer);
            let run = Run::new(run);
            for (number, result) in items(dig(run.run, &["results"])).iter().enumerate() {
                let pointer = format!("{pointer}/results/{number}");
                match why_not_a_finding(result) {
                    Some(why) => self.notes.warn(
                        "not_a_finding",
                        &pointer,
                        format!("the result {why}, and is not read as a finding"),
                    ),
                    None => self.accept(run.draft(result, pointer), &Inherited::default())?,
                }
            }
        }
        Ok(())
    }

    fn read_run_metadata(&mut self, run: &Value, pointer: &str) {
        let known = &mut self.reading.metadata;
        fill(&mut known.agent, || scalar(dig(run, &["tool", "driver", "name"])));
        let revision = scalar(dig(&dig(run, &["versionControlProvenance"])[0], &["revisionId"]));
        fill(&mut known.commit, || {
            revision.filter(|commit| commit.len() <= self.options.limits.name_bytes)
        });
        let exported = dig(run, &["properties", "reviewdb/verdict"])
            .as_str()
            .and_then(|word| Verdict::parse(word).ok());
        self.reading.verdict = self.reading.verdict.max(exported);
        for (number, invocation) in items(dig(run, &["invocations"])).iter().enumerate() {
            let directory = scalar(dig(invocation, &["workingDirectory", "uri"]));
            fill(&mut self.reading.metadata.root, || {
                directory.filter(|uri| uri.len() <= Limits::PATH_BYTES)
            });
            if let Some(ended) = scalar(dig(invocation, &["endTimeUtc"])) {
                self.read_date(&ended, &format!("{pointer}/invocations/{number}/endTimeUtc"));
            }
            let lists = ["toolExecutionNotifications", "toolConfigurationNotifications"];
            let notices = || lists.iter().flat_map(|name| items(dig(invocation, &[name])));
            let text = |notice: &Value| scalar(dig(notice, &["message", "text"]));
            let error =
                notices().filter(|notice| word(dig(notice, &["level"])) == "error").find_map(text);
            match (fields::boolean(dig(invocation, &["executionSuccessful"])), error) {
                (Some(true), Some(error)) => {
                    let message = format!(
                        "the run succeeded, but reports the error {}",
                        crate::text::quote(&error)
                    );
                    self.notes.warn("unread", &format!("{pointer}/invocations/{number}"), message);
                }
                (_, Some(error)) => self.fail(&error),
                (Some(false), None) => {
                    self.fail(
                        &notices()
                            .find_map(text)
                            .unwrap_or_else(|| "the run says executionSuccessful: false".into()),
                    );
                }
                (_, None) => {}
            }
        }
        // In SARIF an empty list means that nothing was found, and a missing one that nothing was analysed.
        if !dig(run, &["results"]).is_array() {
            self.fail("the SARIF run has no list of results");
        }
    }
}

fn why_not_a_finding(result: &Value) -> Option<&'static str> {
    let suppressions = items(dig(result, &["suppressions"]));
    let is_contested = |suppression: &Value| {
        matches!(word(dig(suppression, &["status"])).as_str(), "rejected" | "underreview")
    };
    if matches!(word(dig(result, &["kind"])).as_str(), "pass" | "notapplicable") {
        Some("passed or does not apply")
    } else if word(dig(result, &["baselineState"])) == "absent" {
        Some("is absent since the baseline")
    } else {
        (!suppressions.is_empty() && !suppressions.iter().any(is_contested))
            .then_some("is suppressed")
    }
}

impl<'v> Run<'v> {
    fn new(run: &'v Value) -> Self {
        let components =
            items(dig(run, &["tool", "extensions"])).iter().chain([dig(run, &["tool", "driver"])]);
        let rules = components.flat_map(|component| items(dig(component, &["rules"])));
        Self {
            run,
            rules_by_id: rules
                .filter_map(|rule| Some((dig(rule, &["id"]).as_str()?, rule)))
                .collect(),
        }
    }

    fn rule(&self, result: &Value, id: Option<&str>) -> &'v Value {
        let component = match index(dig(result, &["rule", "toolComponent", "index"])) {
            Some(extension) => &dig(self.run, &["tool", "extensions"])[extension],
            None => dig(self.run, &["tool", "driver"]),
        };
        let numbered =
            index(dig(result, &["ruleIndex"])).or_else(|| index(dig(result, &["rule", "index"])));
        let by_id = id.and_then(|id| self.rules_by_id.get(id).copied());
        by_id.or_else(|| dig(component, &["rules"]).get(numbered?)).unwrap_or(&Value::Null)
    }

    fn draft(&self, result: &Value, pointer: String) -> Draft {
        let id = scalar(dig(result, &["ruleId"])).or_else(|| scalar(dig(result, &["rule", "id"])));
        let rule = self.rule(result, id.as_deref());
        let mut entry = Entry::at(pointer);
        entry.category = id.or_else(|| scalar(dig(rule, &["id"]))).unwrap_or_default();
        entry.description = self.message(dig(result, &["message"]), rule).unwrap_or_default();
        entry.suggestion =
            scalar(dig(&dig(result, &["fixes"])[0], &["description", "text"])).unwrap_or_default();
        // Our own export keeps what SARIF has no field for.
        let exported = dig(result, &["properties", "reviewdb/finding"]);
        if exported.is_object() {
            let text = |name| scalar(dig(exported, &[name])).unwrap_or_default();
            (entry.title, entry.description) = (text("title"), text("description"));
            (entry.category, entry.suggestion, entry.local_id) =
                (text("category"), text("suggestion"), Some(text("id")));
        }
        let place = self.place(dig(&dig(result, &["locations"])[0], &["physicalLocation"]));
        Draft::new(entry, rating(result, rule, exported), place)
    }

    fn message(&self, message: &Value, rule: &Value) -> Option<String> {
        let text_of = |message: &Value| {
            scalar(dig(message, &["text"])).or_else(|| scalar(dig(message, &["markdown"])))
        };
        let by_id = || {
            let id = dig(message, &["id"]).as_str()?;
            let global = dig(self.run, &["tool", "driver", "globalMessageStrings"]);
            text_of(&dig(rule, &["messageStrings"])[id]).or_else(|| text_of(&global[id]))
        };
        let of_rule = || {
            ["shortDescription", "fullDescription"]
                .iter()
                .find_map(|name| text_of(dig(rule, &[name])))
        };
        let template =
            text_of(message).or_else(|| scalar(message)).or_else(by_id).or_else(of_rule)?;
        let arguments = items(dig(message, &["arguments"]));
        Some(if arguments.is_empty() { template } else { fill_in(&template, arguments) })
    }

    fn place(&self, physical: &Value) -> Place {
        let own = dig(physical, &["artifactLocation"]);
        let listed = index(dig(own, &["index"]))
            .map(|at| dig(&dig(self.run, &["artifacts"])[at], &["location"]));
        let artifact = if dig(own, &["uri"]).is_string() { own } else { listed.unwrap_or(own) };
        let line = |name| index(dig(physical, &["region", name])).map(|line| line as u32);
        let lines = line("startLine")
            .map(|first| Lines { first, last: line("endLine").unwrap_or(first).max(first) });
        Place { file: self.path(artifact), lines }
    }

    /// Follows base ids up to, but not into, the absolute one, which is the checkout.
    fn path(&self, artifact: &Value) -> Option<String> {
        const MOST_BASES: usize = 8;
        let mut uri = scalar(dig(artifact, &["uri"]))?;
        let mut location = artifact;
        for _ in 0..MOST_BASES {
            let Some(base_id) =
                dig(location, &["uriBaseId"]).as_str().filter(|_| uri.len() <= Limits::PATH_BYTES)
            else {
                break;
            };
            location = &dig(self.run, &["originalUriBaseIds"])[base_id];
            let is_relative = |base: &String| {
                !base.contains(":/") && !base.starts_with('/') && base.len() <= Limits::PATH_BYTES
            };
            let Some(base) = scalar(dig(location, &["uri"])).filter(is_relative) else { break };
            uri = format!("{}/{uri}", base.trim_end_matches('/'));
        }
        // `file:` URIs are decoded with every other path.
        Some(if uri.starts_with("file:") {
            uri
        } else {
            percent_decode_str(&uri).decode_utf8_lossy().into_owned()
        })
    }
}

fn rating(result: &Value, rule: &Value, exported: &Value) -> Rating {
    let known = |severity: Severity| Rating::Known {
        severity,
        key: String::new(),
        word: severity.to_string(),
    };
    if let Some(severity) = dig(exported, &["severity"]).as_str().and_then(vocabulary::severity) {
        return known(severity);
    }
    let score = [result, rule]
        .into_iter()
        .find_map(|owner| fields::number(dig(owner, &["properties", "security-severity"])));
    if let Some(score) = score.filter(|&score| score > 0.0) {
        return known(match score {
            9.0.. => Severity::Critical,
            7.0.. => Severity::High,
            4.0.. => Severity::Medium,
            _ => Severity::Low,
        });
    }
    let informs = word(dig(result, &["kind"])) == "informational";
    let level = scalar(dig(result, &["level"])).or_else(|| informs.then(|| "none".into()));
    let level = level
        .or_else(|| scalar(dig(rule, &["defaultConfiguration", "level"])))
        .unwrap_or_else(|| "warning".into());
    vocabulary::severity(&level).map_or(Rating::Unknown { key: "level".into(), word: level }, known)
}

/// Puts arguments in place of `{0}`, and single braces in place of doubled ones.
fn fill_in(template: &str, arguments: &[Value]) -> String {
    let (mut text, mut rest) = (String::new(), template);
    // Past the limit placeholders stay as they are, or a few of them could repeat a long argument without end.
    while let Some(at) =
        rest.find(['{', '}']).filter(|_| text.len() < template.len() + Limits::NOTE_BYTES)
    {
        text.push_str(&rest[..at]);
        let (brace, after) = rest[at..].split_at(1);
        let digits = after.bytes().take_while(u8::is_ascii_digit).count();
        let number = after[..digits]
            .parse::<usize>()
            .ok()
            .filter(|_| brace == "{" && after[digits..].starts_with('}'));
        match number.and_then(|number| arguments.get(number)) {
            Some(argument) => {
                text.push_str(&scalar(argument).unwrap_or_default());
                rest = &after[digits + 1..];
            }
            None => {
                text.push_str(brace);
                rest = after.strip_prefix(brace).unwrap_or(after);
            }
        }
    }
    text + rest
}
