use serde_json::{Value, json};

use super::{check, codes, gist, read};
use crate::support::with;

fn log(run: Value) -> String {
    let rules = json!([
        {"id": "eval", "defaultConfiguration": {"level": "error"}, "messageStrings": {"used": {"text": "{0} calls {{eval}}"}}},
        {"id": "sqli", "shortDescription": {"text": "SQL injection"}, "properties": {"security-severity": "9.8"}},
    ]);
    let tool = json!({"driver": {"name": "Scanner", "rules": rules}, "extensions": [{"rules": [{"id": "extra"}]}]});
    json!({"version": "2.1.0", "runs": [with(json!({"tool": tool}), run)]}).to_string()
}

fn at(artifact: Value) -> Value {
    json!([{"physicalLocation": {"artifactLocation": artifact, "region": {"startLine": 4, "endLine": 6}}}])
}

#[test]
fn levels_messages_and_places() {
    let reading = read(log(json!({
        "originalUriBaseIds": {"ROOT": {"uri": "file:///checkout/"}, "SRC": {"uri": "src/", "uriBaseId": "ROOT"}},
        "artifacts": [{"location": {"uri": "listed.py"}}],
        "versionControlProvenance": [{"revisionId": "abc1234"}],
        "invocations": [{"executionSuccessful": true, "workingDirectory": {"uri": "file:///checkout/"}, "endTimeUtc": "2026-01-19T20:45:00Z"}],
        "results": [
            {"ruleId": "eval", "message": {"id": "used", "arguments": ["main"]}, "locations": at(json!({"uri": "my%20app.py", "uriBaseId": "SRC"}))},
            {"ruleIndex": 1, "message": {}, "locations": at(json!({"index": 0}))},
            {"rule": {"index": 0, "toolComponent": {"index": 0}}, "message": {"text": "a"}, "locations": at(json!({"uri": "file:///checkout/a.py"}))},
            {"ruleId": "eval", "level": "note", "message": {"markdown": "b"}, "fixes": [{"description": {"text": "Remove it"}}]},
            {"kind": "informational", "message": {"text": "c"}},
            {"message": {"text": "d"}, "properties": {"security-severity": 7.5}},
            {"message": {"text": "e"}, "properties": {"security-severity": 5}},
            {"message": {"text": "f"}, "properties": {"security-severity": 1}},
        ]
    })));
    let expected = "-, high src/my app.py:4, critical listed.py:4, medium a.py:4, low :0, info :0, high :0, medium :0, low :0";
    assert_eq!(gist(&reading), expected);
    let said: Vec<_> = reading.entries[..3]
        .iter()
        .map(|entry| format!("{}: {}", entry.category, entry.description))
        .collect();
    assert_eq!(said, ["eval: main calls {eval}", "sqli: SQL injection", "extra: a"]);
    assert_eq!(
        (&*reading.entries[3].suggestion, &*reading.entries[3].pointer),
        ("Remove it", "/runs/0/results/3")
    );
    let about = reading.metadata;
    assert_eq!(
        (about.agent.as_deref(), about.commit.as_deref(), about.at.is_some()),
        (Some("Scanner"), Some("abc1234"), true)
    );
}

#[test]
fn what_is_no_finding() {
    let result = |more| with(json!({"message": {"text": "x"}}), more);
    let reading = read(log(json!({"results": [
        result(json!({"kind": "pass"})),
        result(json!({"kind": "notApplicable"})),
        result(json!({"baselineState": "absent"})),
        result(json!({"suppressions": [{"kind": "inSource"}]})),
        result(json!({"suppressions": [{"kind": "external", "status": "rejected"}]})),
    ]})));
    assert_eq!(
        (gist(&reading), codes(&reading)),
        ("-, medium :0".into(), vec!["not_a_finding"; 4])
    );
}

#[test]
fn failed_runs() {
    let invoked = |invocation| read(log(json!({"results": [], "invocations": [invocation]})));
    let notices = json!([{"level": "error", "message": {"text": "out of memory"}}]);
    assert_eq!(gist(&invoked(json!({"executionSuccessful": false}))), "FAILED");
    assert_eq!(
        invoked(json!({"toolExecutionNotifications": notices})).failure.unwrap(),
        "out of memory"
    );
    for notices in [notices, json!([{"level": "error", "message": {"id": "unparsed"}}])] {
        let invocation =
            json!({"executionSuccessful": true, "toolExecutionNotifications": notices});
        assert_eq!(gist(&invoked(invocation)), "FAILED");
    }
    let elsewhere = json!({"results": [{"location": {"uri": "more.json"}}]});
    let run = json!({"results": [], "externalPropertyFileReferences": elsewhere});
    assert_eq!(gist(&read(log(run))), "FAILED");
    assert_eq!(gist(&read(log(json!({})))), "FAILED");
    check(
        "{\"version\":\"2.1.0\",\"runs\":[]} => FAILED\n{\"version\":\"1.0.0\",\"runs\":[]} => refused: version 2.1.0",
    );
}

#[test]
fn a_level_comes_from_the_kind_the_invocation_or_the_parent_rule() {
    let result = |more| with(json!({"message": {"text": "x"}}), more);
    let overrides = json!([
        {"descriptor": {"index": 0}, "configuration": {"level": "note"}},
        {"descriptor": {"id": "extra"}, "configuration": {"level": "error"}},
    ]);
    let reading = read(log(json!({
        "invocations": [{}, {"ruleConfigurationOverrides": overrides}],
        "results": [
            result(json!({"ruleId": "eval/string"})),
            result(json!({"ruleId": "eval", "provenance": {"invocationIndex": 1}})),
            result(json!({"ruleId": "extra", "provenance": {"invocationIndex": 1}})),
            result(json!({"ruleId": "eval", "kind": "review"})),
            result(json!({"ruleId": "sqli", "kind": "open"})),
            result(json!({"ruleId": "eval", "kind": "review", "level": "error"})),
        ]
    })));
    assert_eq!(gist(&reading), "-, high :0, low :0, high :0, info :0, info :0, high :0");
}
