//! Reviews in Checkstyle's XML and in YAML.

use reviewdb::model::{Format, Validation};

use super::{check, check_as, gist, read, read_as};

const REPORT: &str = r#"<?xml version="1.0" encoding="UTF-8"?>
<checkstyle version="10.0">
<file name="src/A.java">
<error line="3" column="9" severity="warning" message="Use &lt;T&gt; or &#39;[]&#39;." source="Raw"/>
</file>
<file name="src/B.java"><error line="8" severity="error" message="Never closed."></error></file>
</checkstyle>"#;

#[test]
fn checkstyle() {
    let reading = read(REPORT);
    assert_eq!(gist(&reading), "-, medium src/A.java:3, high src/B.java:8");
    assert_eq!(reading.format, Some(Format::Checkstyle));
    let entry = &reading.entries[0];
    assert_eq!((entry.title.as_str(), entry.category.as_str()), ("Use <T> or '[]'.", "Raw"));
    assert_eq!(reading.entries[1].pointer, "/file/1/error/0");
    assert!(read_as(Validation::Strict, REPORT).is_ok());
    check(
        r#"
        <checkstyle version="4.3"/> => -
        <checkstyle><file name="a"><error severity="ignore" message="x"/></file></checkstyle> => -
        <checkstyle><file name="a"><error severity="info" message="x"/></file></checkstyle>⏎Checkstyle ends with 1 errors. => -, info a:0
        <checkstyle/>⏎<checkstyle><file name="a"><error line="2" severity="error" message="x"/></file></checkstyle> => -, high a:2
        <checkstyle><file name="a"><exception><![CDATA[cannot parse]]></exception></file></checkstyle> => FAILED
        <checkstyle/>⏎Killed => refused: send the report alone
        <checkstyle><file name="a"><violation message="x"/></file></checkstyle> => refused: misplaced
        <checkstyle><error message="x"/></checkstyle> => refused: misplaced
        <checkstyle><file name="../a"><error message="x"/></file></checkstyle> => refused: ../a
        <checkstyle><file name="a"><error severity="odd" message="x"/></file></checkstyle> => refused: unknown severity
        <!DOCTYPE checkstyle [<!ENTITY a "b">]><checkstyle/> => refused: DOCTYPE
        <checkstyle><file name="&a;"/></checkstyle> => refused: invalid Checkstyle XML
        <checkstyle><file name="a&#0;"/></checkstyle> => refused: invalid Checkstyle XML
        "#,
    );
}

#[test]
fn no_part_of_a_checkstyle_report_is_read_as_the_whole() {
    for length in 0..REPORT.len() {
        assert!(read_as(Validation::Standard, &REPORT[..length]).is_err(), "{length}");
    }
}

#[test]
fn yaml() {
    check(
        r#"
        verdict: BLOCKING⏎findings:⏎  - severity: critical⏎    file: a.rs⏎    line: 3⏎    description: |⏎      It leaks: see {"findings": []}⏎    tags: [] => BLOCKING, critical a.rs:3
        ---⏎# Written by ada⏎- file: a.rs⏎  lines: 3-4⏎  severity: low⏎  message: A typo => -, low a.rs:3
        ```yaml⏎review:⏎  key_issues_to_review:⏎    - relevant_file: |⏎        a.rs⏎      issue_content: It leaks⏎      start_line: 5⏎``` => -, medium a.rs:5
        verdict: approved⏎findings: [] => APPROVED
        approved: no⏎findings: [] => CHANGES_NEEDED
        success: false⏎findings: [] => FAILED
        findings: []⏎---⏎findings:⏎- {severity: high, file: a.rs, title: It leaks} => -, high a.rs:0
        blockers: []⏎findings:⏎  - severity: high⏎    title: "It lea => refused: invalid YAML at line
        blockers: []⏎findings:⏎  - severity: high⏎    title: Wrong: it leaks => refused: invalid YAML at line 4
        findings:⏎  - &a {severity: high, title: It leaks}⏎  - *a => refused: an alias is not expanded
        findings:⏎  - severity: high⏎    title: It leaks⏎findings: [] => refused: is repeated
        "#,
    );
    check_as(Validation::Strict, "verdict: APPROVED⏎findings: [] => refused: this is YAML");
}

#[test]
fn yaml_keeps_the_text_of_what_only_looks_like_a_number() {
    let reading = read("commit: 1234e56\nissues:\n- {id: 1.10, severity: low, title: \"A\\0\"}");
    assert_eq!(reading.metadata.commit.as_deref(), Some("1234e56"));
    assert_eq!(reading.entries[0].local_id.as_deref(), Some("1.10"));
    assert_eq!(reading.entries[0].title, "A\u{fffd}");
}

#[test]
fn prose_is_not_taken_for_yaml() {
    for text in [
        "---\nfindings:\n- {severity: low, title: A typo}\n---\n# Review\n\nIt leaks.",
        "---\nfindings:\n- {severity: low, title: A typo}\n---\n- It leaks.",
        "Findings:\n- Severity: High\n  File: a.rs\n  Issue: It leaks",
        "## Critical\n- file: a.rs\n  issue: It leaks",
        "findings:\n- high: It leaks\n- low: A typo",
        "verdict: approved\nsummary: Fine",
    ] {
        let refusal = read_as(Validation::Strict, text).unwrap_err();
        assert!(!refusal.contains("YAML"), "{text}");
    }
}

#[test]
fn yaml_and_xml_keep_to_the_limits() {
    let finding = "- {severity: low, title: A typo}\n";
    let error = r#"<error message="x"/>"#;
    for (body, limit) in [
        (format!("findings: {}", "[".repeat(100) + &"]".repeat(100)), "levels of nesting"),
        (format!("findings: [[{}]]", "a,".repeat(300_000)), "punctuation marks"),
        (format!("findings:\n{}", finding.repeat(10_001)), "10000 findings"),
        (format!("<checkstyle><file>{}", error.repeat(10_001)), "10000 findings"),
    ] {
        let refusal = read_as(Validation::Salvage, body).unwrap_err();
        assert!(refusal.contains(limit), "{refusal}");
    }
}

#[test]
fn yaml_that_is_indented_with_other_space_does_not_pass() {
    let text = "verdict: APPROVED\nfindings:\n  - severity: high\n    title: It leaks";
    assert_eq!(read(text.replace(' ', "\u{a0}")).entries, read(text).entries);
    let refusal = read_as(Validation::Standard, text.replace("  ", "\t"));
    assert!(refusal.unwrap_err().contains("invalid YAML at line"));
}
