//! Tells a review in YAML from Markdown with front matter, and from prose with labelled lines.

use std::sync::LazyLock;

use regex::Regex;
use serde_json::Value;

use crate::intake::json::fields::Fields;
use crate::intake::json::{entry_keys, lists_findings, value};
use crate::intake::vocabulary::{self, pattern};

const MAX_LIST_DEPTH: usize = 4;

/// A key as programs write it, perhaps as the first of an item. A label in prose has a capital.
static KEY_LINE: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"^(?:- +)?[a-z_$][A-Za-z0-9_.-]*:(?: |$)"));

/// A list of findings, as it opens in brackets or with the first key of its first item.
static OPENING_OF_FINDINGS: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?m)^ *[a-z_]*(?:findings|issues|comments)[a-z_]*:(?: *\[|\s*\n\s*-\s+(?:[&*{]\w|[a-z_]+:\s))",
    )
});

static SEVERITY_KEY: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?m)^[ \t-]+severity: "));

/// The inside of a text that is one fence of YAML, from the line break that opens it.
pub fn without_fence(text: &str) -> &str {
    let trimmed = text.trim();
    let opened = trimmed.strip_prefix("```yaml").or_else(|| trimmed.strip_prefix("```yml"));
    opened.and_then(|opened| opened.strip_suffix("\n```")).unwrap_or(text)
}

/// Whether the text opens with a key, and no line at its margin is prose or a heading.
pub fn is_laid_out_as_yaml(text: &str) -> bool {
    let mut has_met_key = false;
    let mut lines = text.trim_end().lines().map(str::trim_end).peekable();
    while let Some(line) = lines.next() {
        if line.is_empty() || line == "---" || line == "..." || line.starts_with("%YAML") {
            continue;
        }
        if let Some(comment) = line.strip_prefix('#') {
            if may_be_heading(comment) {
                return false;
            }
            continue;
        }
        // YAML forbids a tab here, but prose would take such a line for a quotation.
        let is_indented = line.starts_with(char::is_whitespace);
        let is_nested = is_indented || line.starts_with('-') || line == "]" || line == "}";
        let is_cut_key = lines.peek().is_none() && KEY_LINE.is_match(&format!("{line}:"));
        if !(has_met_key && (is_nested || is_cut_key)) && !KEY_LINE.is_match(line) {
            return false;
        }
        has_met_key = true;
    }
    has_met_key
}

/// YAML drops a comment, so one that may rate or reject something is left to be read as prose.
fn may_be_heading(comment: &str) -> bool {
    const MAX_COMMENT_BYTES: usize = 1_024;
    static GRAVE_WORD: LazyLock<Regex> = LazyLock::new(|| {
        pattern(r"(?i-u)\b(?:verdict|decision|critical|high|major|must|block|reject|p[01]\b)")
    });
    let is_subheading = comment.starts_with('#') && comment.contains(char::is_alphanumeric);
    is_subheading
        || comment.len() > MAX_COMMENT_BYTES
        || GRAVE_WORD.is_match(comment)
        || vocabulary::has_objection(comment)
}

/// Whether a text that does not parse was meant as a review in YAML. Read as anything else, a `[]`
/// in it might pass for a review with no findings.
pub fn is_review_though_broken(text: &str) -> bool {
    let may_have_front_matter = text.trim().lines().skip(1).any(|line| line.trim_end() == "---");
    let has_bold_label = text.contains("- **") || text.contains(": **");
    !may_have_front_matter
        && !has_bold_label
        && (OPENING_OF_FINDINGS.is_match(text) || SEVERITY_KEY.is_match(text))
}

/// Whether a document has a list of findings whose fields are named, or a list that is named as
/// one of findings and is empty. A list of sentences is as likely to be Markdown.
pub fn is_review(document: &Value) -> bool {
    has_list_of_fields(document, MAX_LIST_DEPTH) || has_empty_findings(document, MAX_LIST_DEPTH)
}

fn has_list_of_fields(json: &Value, levels_left: usize) -> bool {
    let has_below = |inner| levels_left > 0 && has_list_of_fields(inner, levels_left - 1);
    match json {
        Value::Array(items) => items.iter().any(|item| is_finding(item) || has_below(item)),
        Value::Object(object) => object.values().any(has_below),
        _ => false,
    }
}

fn is_finding(item: &Value) -> bool {
    let Value::Object(object) = item else { return false };
    let fields = Fields::of(object);
    let has_text = fields.has(entry_keys::TITLE) || fields.has(entry_keys::DESCRIPTION);
    let has_place = fields.has(entry_keys::FILE) || fields.has(entry_keys::LOCATION);
    let has_severity = fields.has(entry_keys::SEVERITY);
    // Steps and checks in a configuration have a name and a path too.
    let has_only_name = !fields.has(entry_keys::DESCRIPTION) && fields.has(&["name"]);
    (has_severity && (has_text || has_place)) || (has_text && has_place && !has_only_name)
}

fn has_empty_findings(json: &Value, levels_left: usize) -> bool {
    let Value::Object(object) = json else { return false };
    object.iter().any(|(key, member)| {
        if value::is_empty_list(member) {
            return lists_findings(&serde_json::json!({ key: [] }));
        }
        levels_left > 0 && has_empty_findings(member, levels_left - 1)
    })
}
