use super::{check, codes, read};

#[test]
fn lists_are_found_by_name_and_by_shape() {
    check(
        r#"
        {"review":{"problems":[FINDING]}} => -, high a.rs:3
        {"anything":{"deep":[FINDING]}} => -, high a.rs:3
        {"findings":{"critical":[{"title":"Lock leaks"}],"minor":["Vague name in b.rs:7"]}} => -, critical :0, low b.rs:7
        {"critical":[{"title":"Lock leaks"}],"findings":[]} => -, critical :0
        {"critical":["The lock leaks"],"findings":[FINDING]} => -, high a.rs:3
        {"findings":{"src/a.rs":[{"line":3,"severity":"low","message":"Vague name"}]}} => -, low src/a.rs:3
        {"findings":{"S1":{"severity":"high","title":"Lock leaks","comments":[]}}} => -, high :0
        {"groups":[{"severity":"high","issues":[{"title":"Lock leaks"}]}]} => -, high :0
        {"findings":"[QUOTED_FINDING]"} => -, high a.rs:3
        {"suggestions":["Release the lock"]} => -, medium :0
        {"findings":[],"suggestions":["Consider a test"]} => -
        {"blocking_issues":["The lock leaks"]} => CHANGES_NEEDED, critical :0
        {"findings":["SHA1 remains in use for passwords"]} => -, medium :0
        {"issues":[FINDING],"security_issues":[FINDING]} => -, high a.rs:3
        "#,
    );
}

#[test]
fn analysers() {
    check(
        r#"
        [{"filePath":"a.js","messages":[{"ruleId":"eqeqeq","severity":2,"message":"Use ===","line":4}]}] => -, high a.js:4
        [{"filePath":"a.js","messages":[],"errorCount":0}] => -
        {"results":[{"check_id":"x","path":"a.py","start":{"line":2},"extra":{"message":"Uses eval","severity":"ERROR"}}]} => -, high a.py:2
        {"results":[],"errors":[]} => -
        {"Vulnerabilities":[{"Title":"Heap overflow","Severity":"CRITICAL","Status":"fixed","FixedVersion":"1.2"}]} => -, critical :0
        {"source":{"name":"lint"},"severity":"WARNING","diagnostics":[{"message":"Unused","location":{"path":"a.go","range":{"start":{"line":9}}}}]} => -, medium a.go:9
        {"diagnostics":null} => -
        {"message":"Unused","severity":1,"location":{"path":"a.go"}}⏎{"message":"Long","severity":3,"location":{"path":"b.go"}} => -, high a.go:0, info b.go:0
        "#,
    );
}

#[test]
fn praise_and_what_is_done_with_are_no_findings() {
    check(
        r#"
        {"findings":[{"severity":"positive","title":"Good tests"}]} => -
        {"findings":[{"severity":"info","category":"praise","title":"Good tests"}]} => -
        {"findings":[],"strengths":[{"title":"Clear names","file":"a.rs","line":1}]} => -
        {"findings":[{"severity":"high","title":"Lock leaks","status":"FIXED"}]} => -
        {"findings":[{"severity":"high","title":"Lock leaks","false_positive":true}]} => -
        {"findings":[],"suppressed_findings":[FINDING],"non_issues":[FINDING],"mitigated_risks":[FINDING]} => -
        {"findings":["None identified in this change"]} => -
        {"findings":"None"} => -
        {"findings":[],"checklist":[{"severity":"critical","description":"No secret is committed","status":"pass"}]} => -
        {"findings":[],"checklist":[{"severity":"critical","description":"No secret is committed","status":"fail"}]} => -, critical :0
        {"issues":["No critical issues were found in the diff."]} => -
        {"issues":["No handling of warnings"]} => -, medium :0
        {"findings":[{"severity":"high","title":"Overflow","resolution":"Fixed-size buffers avoid this"}]} => -, high :0
        {"findings":[],"strengths":[FINDING]} => -, high a.rs:3
        "#,
    );
}

#[test]
fn severities() {
    let line = |(word, expected)| {
        format!("[{{\"severity\":\"{word}\",\"title\":\"Lock leaks\"}}] => -, {expected} :0\n")
    };
    let words = [
        ("Blocker", "critical"),
        ("P0", "critical"),
        ("🔴 MAJOR", "high"),
        ("error", "high"),
        ("must-fix", "high"),
        ("suggestion", "medium"),
        ("warning", "medium"),
        ("nit", "low"),
        ("non-blocking", "low"),
        ("minor_blocking", "low"),
        ("informational", "info"),
        ("严重", "critical"),
        ("ＨＩＧＨ", "high"),
    ];
    check(&words.map(line).concat());
    check(
        r#"
        {"findings":[{"title":"Lock leaks"}]} => -, medium :0
        {"findings":[{"title":"Lock leaks","category":"critical"}]} => -, critical :0
        {"findings":[{"title":"Lock leaks","risk_rating":"high"}]} => -, high :0
        {"findings":[{"body":"issue (blocking): the lock leaks"}]} => -, critical :0
        {"findings":[{"body":"**Severity: High** The lock leaks"}]} => -, high :0
        {"findings":[{"body":"High (security): the lock leaks"}]} => -, high :0
        {"findings":[{"title":"Lock leaks","blocking":true,"severity":"medium"}]} => CHANGES_NEEDED, medium :0
        {"findings":[{"title":"Lock leaks","severity":"spicy"}]} => refused: unknown severity "spicy"
        {"findings":[{"title":"Lock leaks","severity":"not critical"}]} => refused: unknown severity
        {"findings":[{"title":"Lock leaks","severity":["high"]}]} => refused: unknown severity
        "#,
    );
}

#[test]
fn places() {
    let places = [
        (r#""file":"src/a.rs:10-12""#, "src/a.rs 10 12"),
        (r#""location":"src/a.rs#L10""#, "src/a.rs 10 10"),
        (r#""location":"src/a.rs (lines 10-12)""#, "src/a.rs 10 12"),
        (r#""location":"in the handler of src/a.rs, near the top""#, "src/a.rs 0 0"),
        (r#""location":"line 10","file":"a.rs""#, "a.rs 10 10"),
        (r#""location":"the whole design""#, " 0 0"),
        (r#""location":[{"path":"a.rs","line":4},{"path":"b.rs"}]"#, "a.rs 4 4"),
        (r#""file":"a.rs::parse""#, "a.rs 0 0"),
        (r#""file":"N/A""#, " 0 0"),
        (r#""files":["a.rs","b.rs"],"lines":{"a.rs":"10-12","b.rs":"3"}"#, "a.rs 10 12"),
        (r#""file":"a.rs","lines":[10,12]"#, "a.rs 10 12"),
        (r#""file":"a.rs","lines":[10,50,90]"#, "a.rs 10 10"),
        (r#""file":"a.rs","lines":"~10 to 12""#, "a.rs 10 12"),
        (r#""file":"a.rs","lineNumber":"10","endLine":12.0"#, "a.rs 10 12"),
        (r#""file":"a.rs","line":-1"#, "a.rs 0 0"),
        (r#""file":".\\src\\..\\lib\\a.rs""#, "lib/a.rs 0 0"),
        (r#""file":"src\new\test.rs""#, "src/new/test.rs 0 0"),
        (r#""file":"C:\\work\\a.rs""#, "work/a.rs 0 0"),
        (r#""file":"file:///checkout/my%20app/a.rs""#, "checkout/my app/a.rs 0 0"),
        (r#""file":"cafe\u0301.rs""#, "caf\u{e9}.rs 0 0"),
    ];
    for (fields, expected) in places {
        let entry =
            &read(format!(r#"[{{"severity":"low","title":"Vague name",{fields}}}]"#)).entries[0];
        assert_eq!(
            format!("{} {} {}", entry.file, entry.line, entry.end_line),
            expected,
            "{fields}"
        );
    }
    check(
        r#"[{"severity":"low","title":"x","file":"src/../../etc/passwd"}] => refused: climbs out"#,
    );
}

#[test]
fn nothing_is_changed_or_left_silently() {
    let cases = [
        (r#"{"findings":[{"title":"Lock leaks"}]}"#, "missing_severity /findings/0/severity"),
        (r#"[{"severity":"major","title":"x"}]"#, "severity_mapped /0/severity"),
        (r#"[{"severity":"low","body":"x"}]"#, "field_renamed /0/body"),
        (r#"[{"severity":"low","fix":"Rename it"}]"#, "missing_description /0"),
        (r#"[{"severity":"low","title":"x","line":"top"}]"#, "unreadable_line /0/line"),
        (r#"[{"severity":"low","title":"x","file":"/w/a.rs"}]"#, "absolute_path /0/file"),
        (r#"[{"severity":"low","title":"x","file":"./a.rs"}]"#, "path_normalised /0/file"),
        (r#"[{"severity":"good","title":"Clear names"}]"#, "not_a_finding /0"),
        (r#"{"findings":[],"verdict":"LGTM"}"#, "verdict_mapped /verdict"),
        (r#"{"findings":[],"round":"final"}"#, "unreadable_round /round"),
        (
            r#"{"findings":[],"notes":[{"file":"a.rs","line":3,"text":"The lock leaks"}]}"#,
            "unread /notes/0",
        ),
        (r#"{"findings":[],"verdict":"APPROVED","total_issues":3}"#, "unread /total_issues"),
    ];
    for (body, expected) in cases {
        let warnings: Vec<_> = read(body)
            .warnings
            .iter()
            .map(|said| format!("{} {}", said.code, said.pointer))
            .collect();
        assert_eq!(warnings, [expected], "{body}");
    }
    let reading =
        read(r#"[{"severity":"low","title":"x","cwe":89,"file":"a.rs","lines":[10,50,90]}]"#);
    assert_eq!(
        serde_json::json!(reading.entries[0].extra),
        serde_json::json!({"cwe": 89, "lines": [10, 50, 90]})
    );
    let many = read(format!("{{\"findings\":[{}]}}", vec![r#"{"title":"x"}"#; 1_200].join(",")));
    assert_eq!((many.warnings.len(), codes(&many)[1_000]), (1_001, "more_warnings"));
}

#[test]
fn confidence_is_a_word_or_a_number() {
    for (given, expected) in
        [("\"High\"", "high"), ("0.6", "medium"), ("\"90%\"", "high"), ("3", "low"), ("85", "high")]
    {
        let entry =
            &read(format!(r#"[{{"severity":"low","title":"x","confidence":{given}}}]"#)).entries[0];
        assert_eq!(entry.confidence.unwrap().to_string(), expected, "{given}");
    }
}
