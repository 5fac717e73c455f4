//! The paths and documents that the loads post.

use serde_json::{Value, json};

pub fn review_path(project: &str, review: &str) -> String {
    format!("/api/v1/projects/{project}/reviews/{review}")
}

pub fn finding(file: &str, line: usize, description: &str) -> Value {
    json!({
        "severity": "medium",
        "category": "lint",
        "file": file,
        "line": line,
        "description": description,
    })
}

pub fn document(findings: impl IntoIterator<Item = Value>) -> Vec<u8> {
    json!({"findings": Vec::from_iter(findings)}).to_string().into_bytes()
}
