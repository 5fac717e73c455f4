//! One SARIF result as a draft of a finding, with what it takes from its run's rules and artifacts.

use percent_encoding::percent_decode_str;
use rustc_hash::FxHashMap;
use serde_json::Value;

use super::{text_at, word_at};
use crate::intake::draft::{EntryDraft, Rating};
use crate::intake::json::value::{self, dig, items, scalar};
use crate::intake::location::{LineRange, Location, line_number};
use crate::intake::vocabulary;
use crate::model::{Entry, Limits, Severity, Word};

/// Base ids may form a circle, so only this many are followed.
const MAX_URI_BASES: usize = 8;
/// How many components may be cut from the end of a hierarchical id to find its rule.
const MAX_SUBRULE_LEVELS: usize = 8;

pub struct Run<'v> {
    json: &'v Value,
    rules_by_id: FxHashMap<&'v str, &'v Value>,
    /// The level that an invocation, by its index, sets for a rule, by its id.
    overridden_levels: FxHashMap<(usize, &'v str), &'v str>,
}

impl<'v> Run<'v> {
    pub fn new(json: &'v Value) -> Self {
        let extensions = items(dig(json, &["tool", "extensions"]));
        let driver = dig(json, &["tool", "driver"]);
        let mut rules_by_id = FxHashMap::default();
        // The driver comes last, so that its rule wins over an extension's of the same id.
        for component in extensions.iter().chain([driver]) {
            for rule in items(dig(component, &["rules"])) {
                if let Some(id) = dig(rule, &["id"]).as_str() {
                    rules_by_id.insert(id, rule);
                }
            }
        }
        let mut run = Self { json, rules_by_id, overridden_levels: FxHashMap::default() };
        for (index, invocation) in items(dig(json, &["invocations"])).iter().enumerate() {
            for setting in items(dig(invocation, &["ruleConfigurationOverrides"])) {
                run.add_override(index, setting);
            }
        }
        run
    }

    fn add_override(&mut self, invocation_index: usize, setting: &'v Value) {
        let descriptor = dig(setting, &["descriptor"]);
        let rule = self.rule_at(descriptor, index_at(descriptor, &["index"]));
        if let Some(id) = dig(descriptor, &["id"]).as_str().or(dig(rule, &["id"]).as_str())
            && let Some(level) = dig(setting, &["configuration", "level"]).as_str()
        {
            self.overridden_levels.insert((invocation_index, id), level);
        }
    }

    pub fn draft(&self, result: &Value, pointer: String) -> EntryDraft {
        let rule_id = text_at(result, &["ruleId"]).or_else(|| text_at(result, &["rule", "id"]));
        let rule = self.rule(result, rule_id.as_deref());
        let level = self.level(result, rule_id.as_deref(), rule);
        let mut entry = Entry::blank(pointer);
        // Our own export keeps here what SARIF has no field for.
        let exported = dig(result, &["properties", "reviewdb/finding"]);
        if exported.is_object() {
            entry.title = text_at(exported, &["title"]).unwrap_or_default().into();
            entry.description = text_at(exported, &["description"]).unwrap_or_default().into();
            entry.category = text_at(exported, &["category"]).unwrap_or_default();
            entry.suggestion = text_at(exported, &["suggestion"]).unwrap_or_default().into();
            entry.local_id = Some(text_at(exported, &["id"]).unwrap_or_default());
        } else {
            let first_fix = &dig(result, &["fixes"])[0];
            entry.description =
                self.message(dig(result, &["message"]), rule).unwrap_or_default().into();
            entry.category = rule_id.or_else(|| text_at(rule, &["id"])).unwrap_or_default();
            entry.suggestion =
                text_at(first_fix, &["description", "text"]).unwrap_or_default().into();
        }
        let physical = dig(&dig(result, &["locations"])[0], &["physicalLocation"]);
        let is_whole_file = dig(exported, &["line"]) == 0;
        let location = Location {
            file: self.path(self.artifact_location(physical)),
            lines: lines(dig(physical, &["region"])).filter(|_| !is_whole_file),
        };
        EntryDraft::new(entry, rating(level, result, rule, exported), location)
    }

    /// The result's rule, by its id, its index or the start of its id, and else null.
    fn rule(&self, result: &Value, id: Option<&str>) -> &'v Value {
        if let Some(id) = id
            && let Some(rule) = self.rules_by_id.get(id)
        {
            return rule;
        }
        let reference = dig(result, &["rule"]);
        let index = index_at(result, &["ruleIndex"]).or_else(|| index_at(reference, &["index"]));
        match self.rule_at(reference, index) {
            Value::Null => id.and_then(|id| self.parent_rule(id)).unwrap_or(&Value::Null),
            rule => rule,
        }
    }

    /// `R1/sub` is a case of the rule `R1`.
    fn parent_rule(&self, id: &str) -> Option<&'v Value> {
        let mut slashes = id.rmatch_indices('/').take(MAX_SUBRULE_LEVELS);
        slashes.find_map(|(end, _)| self.rules_by_id.get(&id[..end]).copied())
    }

    fn rule_at(&self, reference: &Value, index: Option<usize>) -> &'v Value {
        let component = match index_at(reference, &["toolComponent", "index"]) {
            Some(index) => &dig(self.json, &["tool", "extensions"])[index],
            None => dig(self.json, &["tool", "driver"]),
        };
        match index {
            Some(index) => &dig(component, &["rules"])[index],
            None => &Value::Null,
        }
    }

    fn level(&self, result: &Value, rule_id: Option<&str>, rule: &Value) -> String {
        if let Some(level) = text_at(result, &["level"]) {
            return level;
        }
        if is_only_remark(result) {
            return "none".to_owned();
        }
        let invocation_index = index_at(result, &["provenance", "invocationIndex"]).unwrap_or(0);
        for id in [rule_id, dig(rule, &["id"]).as_str()].into_iter().flatten() {
            if let Some(&level) = self.overridden_levels.get(&(invocation_index, id)) {
                return level.to_owned();
            }
        }
        text_at(rule, &["defaultConfiguration", "level"]).unwrap_or_else(|| "warning".to_owned())
    }

    fn message(&self, message: &Value, rule: &Value) -> Option<String> {
        let template = message_text(message)
            .or_else(|| scalar(message))
            .or_else(|| self.message_by_id(message, rule))
            .or_else(|| message_text(dig(rule, &["shortDescription"])))
            .or_else(|| message_text(dig(rule, &["fullDescription"])))?;
        match items(dig(message, &["arguments"])) {
            [] => Some(template),
            arguments => Some(fill_placeholders(&template, arguments)),
        }
    }

    fn message_by_id(&self, message: &Value, rule: &Value) -> Option<String> {
        let id = dig(message, &["id"]).as_str()?;
        let of_rule = dig(rule, &["messageStrings"]);
        let of_tool = dig(self.json, &["tool", "driver", "globalMessageStrings"]);
        message_text(&of_rule[id]).or_else(|| message_text(&of_tool[id]))
    }

    /// A result gives its file's URI, or the file's index among the run's artifacts.
    fn artifact_location(&self, physical: &'v Value) -> &'v Value {
        let own = dig(physical, &["artifactLocation"]);
        if !dig(own, &["uri"]).is_string()
            && let Some(index) = index_at(own, &["index"])
        {
            return dig(&dig(self.json, &["artifacts"])[index], &["location"]);
        }
        own
    }

    /// Follows base ids up to, but not into, the absolute one, which is the checkout.
    fn path(&self, artifact_location: &Value) -> Option<String> {
        let mut uri = text_at(artifact_location, &["uri"])?;
        let mut current = artifact_location;
        for _ in 0..MAX_URI_BASES {
            if uri.len() > Limits::PATH_BYTES {
                break;
            }
            let Some(base_id) = dig(current, &["uriBaseId"]).as_str() else { break };
            current = &dig(self.json, &["originalUriBaseIds"])[base_id];
            let Some(base) = text_at(current, &["uri"]) else { break };
            let is_absolute = base.contains(":/") || base.starts_with('/');
            if is_absolute || base.len() > Limits::PATH_BYTES {
                break;
            }
            uri = format!("{}/{uri}", base.trim_end_matches('/'));
        }
        // `file:` URIs are decoded with every other path.
        if uri.starts_with("file:") {
            return Some(uri);
        }
        Some(percent_decode_str(&uri).decode_utf8_lossy().into_owned())
    }
}

fn whole_number_at(object: &Value, path: &[&str]) -> Option<u32> {
    line_number(value::number(dig(object, path))?)
}

fn index_at(object: &Value, path: &[&str]) -> Option<usize> {
    Some(whole_number_at(object, path)? as usize)
}

fn lines(region: &Value) -> Option<LineRange> {
    let first = whole_number_at(region, &["startLine"])?;
    let last = whole_number_at(region, &["endLine"]).unwrap_or(first);
    Some(LineRange { first, last: last.max(first) })
}

fn message_text(message: &Value) -> Option<String> {
    text_at(message, &["text"]).or_else(|| text_at(message, &["markdown"]))
}

/// A result of such a kind does not say that its rule is broken, so the rule does not rate it.
fn is_only_remark(result: &Value) -> bool {
    matches!(word_at(result, "kind").as_str(), "informational" | "review" | "open")
}

fn rating(level: String, result: &Value, rule: &Value, exported: &Value) -> Rating {
    let rule = if is_only_remark(result) && level == "none" { &Value::Null } else { rule };
    let exported_severity = dig(exported, &["severity"]).as_str().and_then(vocabulary::severity);
    let severity = exported_severity
        .or_else(|| security_severity(result, rule))
        .or_else(|| vocabulary::severity(&level));
    match severity {
        // SARIF's levels are specified, so they are given as our own word and raise no warning.
        Some(severity) => Rating::without_key(severity, severity.as_str()),
        None => Rating::Unknown { key: "level".into(), word: level },
    }
}

/// GitHub's score, from 0 to 10.
fn security_severity(result: &Value, rule: &Value) -> Option<Severity> {
    let path = ["properties", "security-severity"];
    let score = value::number(dig(result, &path)).or_else(|| value::number(dig(rule, &path)))?;
    match score {
        9.0.. => Some(Severity::Critical),
        7.0.. => Some(Severity::High),
        4.0.. => Some(Severity::Medium),
        _ if score > 0.0 => Some(Severity::Low),
        _ => None,
    }
}

/// Puts arguments in place of `{0}`, and single braces in place of doubled ones.
fn fill_placeholders(template: &str, arguments: &[Value]) -> String {
    // Past this size placeholders stay as they are, or they could repeat a long argument without
    // end.
    let max_bytes = template.len() + Limits::NOTE_BYTES;
    let mut text = String::new();
    let mut rest = template;
    while text.len() < max_bytes {
        let Some(offset) = rest.find(['{', '}']) else { break };
        text.push_str(&rest[..offset]);
        rest = &rest[offset..];
        if let Some((index, after)) = split_placeholder(rest)
            && let Some(argument) = arguments.get(index)
        {
            text.push_str(&scalar(argument).unwrap_or_default());
            rest = after;
        } else {
            let (brace, after) = rest.split_at(1);
            text.push_str(brace);
            rest = after.strip_prefix(brace).unwrap_or(after);
        }
    }
    text.push_str(rest);
    text
}

/// Splits `{0} is unused` into the index and what follows the placeholder.
fn split_placeholder(text: &str) -> Option<(usize, &str)> {
    let inside = text.strip_prefix('{')?;
    let (digits, after) = inside.split_at(inside.find(|c: char| !c.is_ascii_digit())?);
    Some((digits.parse().ok()?, after.strip_prefix('}')?))
}
