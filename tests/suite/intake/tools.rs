//! GitLab Code Quality, SonarQube, and the comments that bots leave on a pull request.

use serde_json::json;

use super::{check, gist, read};

#[test]
fn gitlab_code_quality() {
    check(
        r#"
        [{"check_name":"unused","description":"Never used.","severity":"major","location":{"path":"a.py","positions":{"begin":{"line":7,"column":1},"end":{"line":8,"column":9}}}}] => -, high a.py:7
        [{"check_name":"unused","description":"Never used.","severity":"blocker","location":{"path":"a.py","lines":{"begin":4}}}] => -, critical a.py:4
        "#,
    );
    let issue = json!({"type": "issue", "check_name": "unused", "description": "Never used.",
        "location": {"path": "a.py", "positions": {"begin": {"line": 7}, "end": {"line": 9}}}});
    let entry = &read(json!([issue]).to_string()).entries[0];
    assert_eq!((entry.category.as_str(), entry.line, entry.end_line), ("unused", 7, 9));
}

#[test]
fn sonarqube() {
    check(
        r#"
        {"paging":{"pageIndex":1,"total":1},"issues":[{"key":"k","rule":"py:S1","severity":"MAJOR","component":"org:shop:src/a.py","project":"org:shop","line":3,"status":"OPEN","message":"Close this file.","type":"BUG","comments":[{"key":"c","markdown":"Seen"}]}],"components":[{"key":"org:shop","name":"The shop"}],"rules":[{"key":"py:S1","name":"Files should be closed","severity":"BLOCKER"}]} => -, high src/a.py:3
        {"issues":[{"key":"k","rule":"r","component":"shop:a.py","textRange":{"startLine":5,"endLine":6},"message":"Close it.","impacts":[{"severity":"LOW"},{"severity":"BLOCKER"}],"issueStatus":"CONFIRMED"}]} => -, critical a.py:5
        {"issues":[{"key":"k","rule":"r","severity":"MINOR","component":"org:shop","project":"org:shop","message":"Add tests."}]} => -, low :0
        {"issues":[{"key":"k","rule":"r","severity":"BLOCKER","component":"shop:a.py","message":"Close it.","status":"RESOLVED","resolution":"FALSE-POSITIVE"}]} => -
        {"issues":[{"key":"k","rule":"r","severity":"BLOCKER","component":"shop:a.py","message":"Close it.","status":"REOPENED"}]} => -, critical a.py:0
        {"rules":[{"id":"r","engineId":"e","name":"Close files","impacts":[{"severity":"HIGH"}]}],"issues":[{"ruleId":"r","primaryLocation":{"message":"Close it.","filePath":"a.py","textRange":{"startLine":2}}}]} => -, high a.py:2
        {"total":0,"paging":{"pageIndex":1,"pageSize":100,"total":0},"issues":[],"components":[],"facets":[]} => -
        {"paging":{"pageIndex":9,"pageSize":100,"total":140},"issues":[]} => refused: lists 0 of 140 issues
        {"errors":[{"msg":"Insufficient privileges"}]} => refused: no review
        "#,
    );
}

#[test]
fn a_bots_badge_is_the_severity_and_leaves_the_text() {
    for (body, severity, title) in [
        ("_Security_ | _🔴 Critical_\n\nTEXT", "critical", ""),
        ("_🛠️ Refactor suggestion_ | _🔵 Trivial_\n\n**Name it.**\n\nTEXT", "low", "Name it."),
        ("_⚠️ Potential issue_ | _🟠 Major_ | _⚡ Quick win_\r\n\r\nTEXT", "high", ""),
        ("_🧹 Nitpick_\n\nTEXT", "low", ""),
        (
            "**<sub><sub>![P1 Badge](https://x.test/1)</sub></sub> Bind it**\n\nTEXT",
            "high",
            "Bind it",
        ),
        (
            "![security-critical](https://x.test/s) ![high](https://x.test/h)\n\nTEXT",
            "critical",
            "",
        ),
        (
            "<a href=\"#\"><img alt=\"P0\" src=\"p.svg\"></a> **Bind it**\n\nTEXT",
            "critical",
            "Bind it",
        ),
        ("### Bind it\n\n**High Severity**\n\nTEXT", "high", "Bind it"),
        ("TEXT\n<sub>Severity: CRITICAL</sub>", "critical", ""),
    ] {
        let body = body.replace("TEXT", "The code reaches the query.");
        let reading = read(json!([{"path": "a.py", "line": 4, "body": body}]).to_string());
        assert_eq!(gist(&reading), format!("-, {severity} a.py:4"), "{body}");
        assert_eq!(reading.entries[0].title, title);
        assert_eq!(reading.entries[0].description, "The code reaches the query.");
    }
}

#[test]
fn saved_review_comments() {
    check(
        r#"
        [{"path":"a.py","line":4,"body":"The icon ![low](l.svg) is stretched."}] => -, medium a.py:4
        [{"path":"a.py","line":4,"body":"![low confidence](l.svg) It leaks."}] => -, medium a.py:4
        [{"path":"a.py","line":4,"body":"Critical: it leaks.\n![low](l.svg)"}] => -, critical a.py:4
        [{"id":1,"path":"a.py","line":null,"original_line":9,"position":2,"body":"![high](h.svg) It leaks."},{"id":2,"in_reply_to_id":1,"path":"a.py","line":9,"body":"Thanks, will do."}] => -, high a.py:9
        [{"id":2,"in_reply_to_id":1,"path":"a.py","line":9,"body":"![high](h.svg) It leaks too."}] => -, high a.py:9
        [{"path":"a.py","line":9,"side":"LEFT","body":"![high](h.svg) This check is needed."}] => -, high a.py:0
        {"path":"a.py","line":9,"start_line":7,"body":"![high](h.svg) It leaks."}⏎{"path":"b.py","line":1,"body":"![P3](h.svg) A typo."} => -, high a.py:7, low b.py:1
        [{"body":"_Bug_ | _Critical_\n\nIt leaks.","position":{"new_path":"a.py","new_line":3}}] => -, critical a.py:3
        "#,
    );
}
