//! Four unrelated problems, and the documents that report them.

use serde_json::{Value, json};

/// One entry of a document.
pub fn finding(severity: &str, category: &str, file: &str, line: u32, description: &str) -> Value {
    json!({
        "severity": severity,
        "category": category,
        "file": file,
        "line": line,
        "description": description,
    })
}

/// A critical problem, which blocks a review under the default settings.
pub fn injection() -> Value {
    let description = "SQL injection: coupon_code is interpolated into the query string.";
    finding("critical", "security", "src/orders.py", 42, description)
}

/// The same problem as [`injection`], in other words, under another key and only of high severity.
pub fn injection_reworded() -> Value {
    let description = "The query interpolates couponCode unescaped, which allows SQL injection.";
    finding("high", "bug", "src/orders.py", 45, description)
}

/// A problem of high severity, which needs changes under the default settings.
pub fn leak() -> Value {
    let description = "The report handle stays unclosed when rendering raises.";
    finding("high", "resources", "src/export.py", 10, description)
}

/// A problem of medium severity.
pub fn race() -> Value {
    let description = "Two checkouts can both reserve the last item.";
    finding("medium", "concurrency", "src/stock.py", 77, description)
}

/// A problem of low severity.
pub fn typo() -> Value {
    finding("low", "docs", "README.md", 3, "Receive is misspelled.")
}

/// A problem of medium severity that shares no word with that of any other number.
pub fn distinct(number: usize) -> Value {
    let words = [0, 1, 2, 3].map(|offset| unique_word(number * 4 + offset));
    let file = format!("src/part{}.rs", number % 7);
    let line = 10 + number as u32 * 30;
    finding("medium", "logic", &file, line, &words.join(" "))
}

/// Spells a number with one consonant for each digit.
fn unique_word(number: usize) -> String {
    const CONSONANTS: &[u8; 10] = b"bcfghjkmpq";
    let mut letters = String::new();
    for digit in number.to_string().bytes() {
        letters.push(char::from(CONSONANTS[usize::from(digit - b'0')]));
    }
    format!("z{letters}x")
}

/// The object with some fields added or replaced.
pub fn with(mut object: Value, changes: Value) -> Value {
    let changes = changes.as_object().unwrap().clone();
    object.as_object_mut().unwrap().extend(changes);
    object
}

/// A document that reports the findings and states no verdict.
pub fn review(findings: impl IntoIterator<Item = Value>) -> Value {
    let findings: Vec<Value> = findings.into_iter().collect();
    json!({"findings": findings})
}

/// A document that reports the findings and states a verdict.
pub fn saying(verdict: &str, findings: impl IntoIterator<Item = Value>) -> Value {
    with(review(findings), json!({"verdict": verdict}))
}

pub fn panel() -> Value {
    json!({
        "reviewer": "ada", "pr_number": 38, "review_round": 2, "timestamp": "2026-01-19T20:45:00Z", "verdict": "BLOCK",
        "summary": "One hole",
        "issues": [{
            "id": "A1", "severity": "CRITICAL", "confidence": "high", "category": "injection", "file": "run.py",
            "lines": [262, 266], "title": "The shell sees the name", "why": "It is unquoted.", "fix": "Pass a list.",
            "verify": "Who sets the name?", "scope": "isolated", "see_verbose": true
        }]
    })
}
