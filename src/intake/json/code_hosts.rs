//! Entries in the formats of code hosts: GitHub's review comments, and GitLab's Code Quality.

use serde_json::{Map, Value};

/// The entry with its fields under the names that mean the same to us, where it is a host's.
pub fn rearranged(object: &Map<String, Value>) -> Option<Map<String, Value>> {
    code_quality_issue(object).or_else(|| review_comment(object))
}

/// An answer in a thread, such as "Done", reports nothing.
pub fn is_reply(object: &Map<String, Value>) -> bool {
    object.contains_key("body") && object.get("in_reply_to_id").is_some_and(Value::is_number)
}

/// Every issue's `type` is "issue", so its category is its check.
fn code_quality_issue(object: &Map<String, Value>) -> Option<Map<String, Value>> {
    let kind = object.get("type")?.as_str()?;
    if !kind.eq_ignore_ascii_case("issue") || !object.contains_key("check_name") {
        return None;
    }
    let mut issue = object.clone();
    issue.shift_remove("type");
    Some(issue)
}

/// An outdated comment has only the lines that it was written on. One on the left side has lines
/// of the old file, so it is read as about the whole file.
fn review_comment(object: &Map<String, Value>) -> Option<Map<String, Value>> {
    if !object.contains_key("body") || !object.contains_key("path") {
        return None;
    }
    if object.get("side").is_some_and(|side| side == "LEFT") {
        return Some(renamed(object, [("line", "old_line"), ("start_line", "old_start_line")]));
    }
    let is_outdated = object.get("line").is_none_or(Value::is_null)
        && object.get("original_line").is_some_and(Value::is_number);
    let names = [("original_line", "line"), ("original_start_line", "start_line")];
    is_outdated.then(|| renamed(object, names))
}

fn renamed(object: &Map<String, Value>, names: [(&str, &str); 2]) -> Map<String, Value> {
    let mut object = object.clone();
    for (from, to) in names {
        if let Some(member) = object.shift_remove(from) {
            object.insert(to.to_owned(), member);
        }
    }
    object
}
