//! Four unrelated problems, and the documents that report them.

use serde_json::{Value, json};

pub fn finding(severity: &str, category: &str, file: &str, line: u32, description: &str) -> Value {
    json!({"severity": severity, "category": category, "file": file, "line": line, "description": description})
}

pub fn injection() -> Value {
    finding(
        "critical",
        "security",
        "src/orders.py",
        42,
        "SQL injection: coupon_code is interpolated into the query string.",
    )
}

pub fn injection_reworded() -> Value {
    finding(
        "high",
        "bug",
        "src/orders.py",
        45,
        "The query interpolates couponCode unescaped, which allows SQL injection.",
    )
}

pub fn leak() -> Value {
    finding(
        "high",
        "resources",
        "src/export.py",
        10,
        "The report handle stays unclosed when rendering raises.",
    )
}

pub fn race() -> Value {
    finding(
        "medium",
        "concurrency",
        "src/stock.py",
        77,
        "Two checkouts can both reserve the last item.",
    )
}

pub fn typo() -> Value {
    finding("low", "docs", "README.md", 3, "Receive is misspelled.")
}

/// The object with some fields replaced.
pub fn with(mut object: Value, changes: Value) -> Value {
    object.as_object_mut().unwrap().extend(changes.as_object().unwrap().clone());
    object
}

/// A review that takes no stance.
pub fn review(findings: impl IntoIterator<Item = Value>) -> Value {
    json!({"findings": findings.into_iter().collect::<Vec<_>>()})
}

pub fn saying(verdict: &str, findings: impl IntoIterator<Item = Value>) -> Value {
    with(review(findings), json!({"verdict": verdict}))
}

/// A problem that shares no word with that of any other number.
pub fn distinct(number: usize) -> Value {
    let word = |salt: usize| {
        let letters = (number * 4 + salt)
            .to_string()
            .bytes()
            .map(|digit| b"bcfghjkmpq"[usize::from(digit - b'0')])
            .collect();
        format!("z{}x", String::from_utf8(letters).unwrap())
    };
    let description = (0..4).map(word).collect::<Vec<_>>().join(" ");
    finding(
        "medium",
        "logic",
        &format!("src/part{}.rs", number % 7),
        10 + number as u32 * 30,
        &description,
    )
}
