//! SonarQube's issues, as its `api/issues/search` answers and as its generic import takes them.
//!
//! They are rewritten as plain findings, which the walk then reads under the same pointers.

use rustc_hash::FxHashMap;
use serde_json::{Map, Value};

use super::value::{self, child_pointer, dig, has};
use crate::intake::reader::Reader;
use crate::intake::vocabulary::{self, WordList, fold};

/// Lists beside the issues that only describe what the issues name.
const CATALOGUES: &[&str] = &["components", "rules", "users", "languages", "facets"];
const STATUS_KEYS: &[&str] = &["issueStatus", "resolution", "status"];
const SETTLED_STATUSES: WordList =
    &["fixed", "falsepositive", "wontfix", "accepted", "removed", "resolved", "closed"];
const MAX_SEVERITY_BYTES: usize = 32;

pub fn is_report(document: &Value) -> bool {
    match document["issues"].as_array().map(Vec::as_slice) {
        Some([]) => has(dig(document, &["paging"]), "pageIndex") || has_rule_catalogue(document),
        Some(issues) => issues.iter().all(is_issue),
        None => false,
    }
}

fn has_rule_catalogue(document: &Value) -> bool {
    has(&document["rules"][0], "engineId")
}

fn is_issue(issue: &Value) -> bool {
    let is_from_search = ["key", "rule", "component"].iter().all(|key| issue[key].is_string());
    is_from_search || issue["primaryLocation"].is_object()
}

impl Reader<'_> {
    pub(super) fn rewrite_sonar_report(&mut self, report: &Value, pointer: &str) -> Value {
        let mut rule_severities = FxHashMap::default();
        for rule in value::items(&report["rules"]) {
            if let (Some(id), Some(severity)) = (rule["id"].as_str(), gravest_severity(rule)) {
                rule_severities.insert(id, severity);
            }
        }
        let issues = value::items(&report["issues"]);
        self.refuse_if_one_page_of_several(report, issues.len(), pointer);
        let mut rewritten = Map::new();
        for (key, member) in report.as_object().into_iter().flatten() {
            if key == "issues" {
                let findings = issues.iter().map(|issue| finding(issue, &rule_severities));
                rewritten.insert(key.clone(), findings.collect());
            } else if !CATALOGUES.contains(&key.as_str()) {
                rewritten.insert(key.clone(), member.clone());
            }
        }
        Value::Object(rewritten)
    }

    /// The gravest issue may be on another page.
    fn refuse_if_one_page_of_several(&mut self, report: &Value, listed: usize, pointer: &str) {
        let total = report["paging"]["total"].as_u64().or(report["total"].as_u64());
        let Some(total) = total.filter(|&total| total > listed as u64) else { return };
        let message = format!(
            "this page lists {listed} of {total} issues; join the `issues` of all pages in one list"
        );
        self.refuse_as_partly_read(&child_pointer(pointer, "issues"), &message, &message);
    }
}

fn finding(issue: &Value, rule_severities: &FxHashMap<&str, &str>) -> Value {
    let mut finding = issue.as_object().cloned().unwrap_or_default();
    if let Some(Value::Object(location)) = finding.shift_remove("primaryLocation") {
        finding.extend(location);
    }
    if let Some(file) = file_of_component(issue) {
        finding.shift_remove("component");
        finding.insert("file".into(), file.into());
    }
    if let Some(range) = finding.shift_remove("textRange").filter(Value::is_object) {
        finding.insert("line".into(), range["startLine"].clone());
        finding.insert("end_line".into(), range["endLine"].clone());
    }
    let of_rule = || rule_severities.get(issue["ruleId"].as_str()?).copied();
    if let Some(severity) = gravest_severity(issue).or_else(of_rule) {
        finding.insert("severity".into(), severity.into());
    }
    // The rule tells two problems on one line apart, and a type such as CODE_SMELL does not.
    if let Some(rule) = finding.shift_remove("rule").or_else(|| finding.shift_remove("ruleId")) {
        finding.insert("category".into(), rule);
    }
    // The newest of the fields that SonarQube has had for the status decides.
    let status = STATUS_KEYS.iter().find_map(|key| issue[key].as_str());
    finding.retain(|key, _| !STATUS_KEYS.contains(&key.as_str()));
    if status.is_some_and(|status| SETTLED_STATUSES.contains(&fold(status).as_str())) {
        finding.insert("suppressed".into(), true.into());
    }
    Value::Object(finding)
}

/// A component is `project:path`, or the project alone. A project's key may hold colons too.
fn file_of_component(issue: &Value) -> Option<&str> {
    let component = issue["component"].as_str()?;
    match issue["project"].as_str().and_then(|project| component.strip_prefix(project)) {
        Some(rest) => rest.strip_prefix(':'),
        None => component.rsplit_once(':').map(|(_, path)| path),
    }
}

/// An issue or a rule has a severity of its own, one for each quality that it harms, or both.
fn gravest_severity(rated: &Value) -> Option<&str> {
    let holders = value::items(&rated["impacts"]).iter().chain([rated]);
    let words = holders.filter_map(|holder| holder["severity"].as_str());
    // A word that is not known ranks first, so that it is refused and not passed over.
    words.filter(|word| word.len() <= MAX_SEVERITY_BYTES).max_by_key(|word| {
        let severity = vocabulary::severity(word);
        (severity.is_none(), severity)
    })
}
