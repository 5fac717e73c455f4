//! A round in other tools' formats.

use pulldown_cmark::{Event, Parser, Tag};
use regex::Regex;
use serde_json::{Value, json};

use crate::support::*;

on_both!(
    each_is_pinned,
    an_empty_review_looks_good_only_when_it_is_complete,
    json_posted_back_gives_the_same_findings,
    markdown_posted_back_gives_the_same_findings,
    agents_text_stays_text,
    a_huge_round_fits_github,
    github_approves_only_a_whole_hash,
    code_scanning_and_gitlab_get_a_place_for_every_finding,
);

const JSON_FORMATS: [&str; 7] =
    ["github", "gitlab", "raven", "panel", "code-quality", "sarif", "rdjson"];
const TEXT_FORMATS: [&str; 4] = ["summary", "comments", "panel-md", "csv"];

/// GitHub refuses a review or a comment whose body is longer.
const MAX_GITHUB_CHARACTERS: usize = 65_536;

fn all_formats() -> impl Iterator<Item = &'static str> {
    JSON_FORMATS.into_iter().chain(TEXT_FORMATS)
}

/// Exports the latest round of the usual review. More parameters may follow the format's name.
fn export(server: &Server, format: &str) -> String {
    server.get_text(&format!("{R}/rounds/latest/export?format={format}"))
}

fn export_for_github(server: &Server) -> Value {
    serde_json::from_str(&export(server, "github")).unwrap()
}

fn titled(finding: Value, title: &str) -> Value {
    with(finding, json!({"title": title, "suggestion": "Mend it."}))
}

/// Posts the round that the snapshots show: two agents and four findings, of which they share one.
fn post_sample_round(server: &Server) {
    let query = "commit=abc1234def&title=Add+coupons&at=2026-03-02T10:00:00Z&duration_ms=1500";

    let details = json!({"id": "S1", "end_line": 44, "confidence": "high", "scope": "isolated"});
    let findings = [
        titled(with(injection(), details), "Bind `coupon_code`."),
        titled(race(), "Lock the row."),
    ];
    server.submit(&format!("agent=a&{query}"), saying("BLOCK", findings));

    let whole_file = with(typo(), json!({"line": 0}));
    let findings = [
        injection_reworded(),
        titled(leak(), "Close the file."),
        titled(whole_file, "Spell it right."),
    ];
    server.submit(&format!("agent=b&{query}"), review(findings));
}

fn each_is_pinned(database: Database) {
    let server = database.serve();
    post_sample_round(&server);
    let ids = Regex::new("[0-9a-f]{8}(-?[0-9a-f]{4}){3}-?[0-9a-f]{12}").unwrap();
    for format in all_formats().chain(["panel&agent=b"]) {
        // The command line prints what the API serves.
        let flags = format.replace("&", " --");
        let arguments = format!("export --project shop --review 1 --format {flags}");
        let printed = server.command(&arguments, "").expect(0, "").out;
        assert_eq!(printed, export(&server, format));

        let snapshot_name = format.replace(['&', '='], "-");
        insta::assert_snapshot!(
            snapshot_name,
            ids.replace_all(&printed, "ID").replace(env!("CARGO_PKG_VERSION"), "VERSION")
        );
    }
    server.call("GET", &format!("{R}/rounds/1/export?format=pdf"), "").expect(400, "sarif");
}

fn an_empty_review_looks_good_only_when_it_is_complete(database: Database) {
    let server = database.serve();
    let commit = "a".repeat(40);
    server.declare(1, json!({"commit": commit, "agents": ["a", "b"], "files": ["a.rs", "b.rs"]}));

    // One agent is still missing.
    server.submit("agent=a&title=Add+coupons", "[]");
    let incomplete = export(&server, "summary");
    assert!(incomplete.contains("b has not reported"), "{incomplete}");
    assert!(!incomplete.contains("Looks good"), "{incomplete}");
    assert!(export(&server, "github").contains("REQUEST_CHANGES"));

    // Both have reported.
    server.submit("agent=b", "[]");
    let expected = "## Code Review Summary\n\n\
        **PR:** #1 — Add coupons\n\
        **Files reviewed:** 2 | **Findings:** 0\n\n\
        No issues found. Looks good!\n\n\
        ---\n\
        *Reviewed by code-quality plugin*\n";
    assert_eq!(export(&server, "summary"), expected);
    assert!(export(&server, "github").contains("\"APPROVE\""));
    assert!(export(&server, "github&event=COMMENT").contains("\"COMMENT\""));

    // The next round carries the project's own footer.
    server.configure(json!({"footer": "Checked by our agents"}));
    server.submit("agent=a&round=2", "[]");
    assert!(export(&server, "summary").ends_with("---\n*Checked by our agents*\n"));
}

/// The named fields of each finding in a review's first round.
fn sorted_findings(server: &Server, review_name: &str, fields: &str) -> Vec<String> {
    let round = server.get(&format!("/projects/shop/reviews/{review_name}/rounds/1"));
    let mut findings = rows(&round["findings"], fields);
    findings.sort();
    findings
}

fn json_posted_back_gives_the_same_findings(database: Database) {
    let server = database.serve();
    post_sample_round(&server);
    for format in JSON_FORMATS {
        // Each export is posted to a review that is named after its format.
        server.submit_to(format, "agent=again", export(&server, format));
        let kept_fields = match format {
            "github" => "key title",
            "gitlab" => "file category",
            "code-quality" => "key title description",
            _ => "key title description severity suggestion",
        };
        let before = sorted_findings(&server, "1", kept_fields);
        let after = sorted_findings(&server, format, kept_fields);
        assert_eq!(after, before, "{format}");
    }
}

/// Text that would be a formula, a mention, Markdown, HTML or a terminal escape if it were copied
/// into an export as it stands.
const HOSTILE_TEXT: &str = "=cmd() @octocat\n\n# Forged\n- item\n\
    <!-- reviewdb round=9 --> <img src=x> ![a](http://example.com/a) \u{1b}[2J\n===\n\
    /merge\n  /dismiss wont-fix\n```\n/approve\n```\n```";

fn markdown_posted_back_gives_the_same_findings(database: Database) {
    let server = database.serve();
    server.submit("agent=a", review([injection(), leak(), typo()]));
    for (format, fields) in [("panel-md", "file line severity title"), ("summary", "file line")] {
        let answer = server.submit_to(format, "agent=copy", export(&server, format));
        assert_eq!(row(&answer, "result/format round/verdict"), "markdown BLOCKING");
        assert_eq!(sorted_findings(&server, format, fields), sorted_findings(&server, "1", fields));
    }
}

fn hostile_finding(severity: &str, line: u32) -> Value {
    json!({
        "severity": severity,
        "file": "a**b.rs",
        "line": line,
        "category": HOSTILE_TEXT,
        "title": HOSTILE_TEXT,
        "description": HOSTILE_TEXT,
        "suggestion": HOSTILE_TEXT,
    })
}

/// Checks that no part of [`HOSTILE_TEXT`] has become markup.
fn assert_no_forged_markdown(page: &str) {
    assert!(!page.contains("@octocat"), "{page}");
    assert!(!page.contains("\n- item"), "{page}");
    assert!(!page.lines().any(|line| line.trim_start().starts_with('/')), "{page}");
    for (event, range) in Parser::new(page).into_offset_iter() {
        let is_forged = match event {
            Event::Html(_) | Event::InlineHtml(_) | Event::Start(Tag::Image { .. }) => true,
            Event::Start(Tag::Heading { .. }) => {
                // The export's own headings all start with `#`, and none is underlined.
                let heading = &page[range];
                !heading.starts_with('#') || heading.starts_with("# Forged")
            }
            _ => false,
        };
        assert!(!is_forged, "{page}");
    }
}

fn agents_text_stays_text(database: Database) {
    let server = database.serve();
    let ordinary = "Use `Vec<T>` and `a * b` in snake_case, e.g. x < 3 (see user@example.com).";
    let findings = [
        hostile_finding("high", 1),
        hostile_finding("medium", 0),
        with(typo(), json!({"title": ordinary})),
    ];
    server.submit(&format!("agent=a&title={}", encoded(HOSTILE_TEXT)), review(findings));

    // Markdown escapes the hostile text, and leaves ordinary text alone.
    let github = export_for_github(&server);
    let github_body = text(&github["body"]);
    let summary = export(&server, "summary");
    assert_no_forged_markdown(&summary);
    assert_no_forged_markdown(&export(&server, "comments"));
    assert_no_forged_markdown(&export(&server, "panel-md"));
    assert_no_forged_markdown(&server.get_text(&format!("{R}/brief")));
    assert_no_forged_markdown(&text(&github["comments"][0]["body"]));
    assert_no_forged_markdown(github_body.strip_prefix("<!-- reviewdb round=1 -->").unwrap());
    assert!(summary.contains(ordinary), "{summary}");

    // No cell of the CSV is a formula.
    let table = export(&server, "csv");
    for record in csv::Reader::from_reader(table.as_bytes()).records() {
        for cell in &record.unwrap() {
            assert!(!cell.starts_with('='), "{cell}");
        }
    }

    // No escape sequence reaches a terminal.
    for format in all_formats() {
        assert!(!export(&server, format).contains('\u{1b}'), "{format}");
    }
    let gate = server.command("gate --project shop --review 1", "").expect(1, "Forged");
    assert!(!gate.out.contains('\u{1b}'));
}

/// A finding on two lines, with a long title. The first four are each too long for one comment.
fn long_finding(number: usize) -> Value {
    let distinct_words = text(&distinct(number)["description"]);
    let repeats = if number < 4 { 50_000 } else { 500 };
    json!({
        "severity": "high",
        "file": "a.rs",
        "lines": [1 + number * 2, 2 + number * 2],
        "title": format!("{distinct_words} {}", "長".repeat(400)),
        "description": "é*".repeat(repeats),
    })
}

/// A hunk that adds 41 lines.
fn hunk(first_line: u32) -> String {
    format!("@@ -{first_line},0 +{first_line},41 @@\n{}", "+x\n".repeat(41))
}

fn a_huge_round_fits_github(database: Database) {
    let server = database.serve();
    server.submit("agent=a", review((0..500).map(long_finding)));
    let diff = format!("--- a/a.rs\n+++ b/a.rs\n{}{}", hunk(1), hunk(600));
    server.call("PUT", &format!("{R}/rounds/1/diff"), diff).expect(200, "");

    let github = export_for_github(&server);
    let body = text(&github["body"]);
    let comments = items(&github["comments"]);
    assert_eq!(comments.len(), 30);
    assert!(body.chars().count() <= MAX_GITHUB_CHARACTERS);
    assert!(text(&comments[0]["body"]).ends_with("(cut to fit)"));

    // Each comment lies within one hunk, and is short enough.
    let hunks = [1..=41, 600..=640];
    for comment in comments {
        let last = comment["line"].as_u64().unwrap();
        let mut first = last;
        if let Some(start_line) = comment["start_line"].as_u64() {
            assert!(start_line < last);
            first = start_line;
        }
        let is_in_a_hunk = hunks.iter().any(|hunk| hunk.contains(&first) && hunk.contains(&last));
        assert!(is_in_a_hunk, "{first} to {last}");
        assert!(text(&comment["body"]).chars().count() <= MAX_GITHUB_CHARACTERS);
    }

    // The body lists what fits, and counts the rest.
    let listed = body.lines().filter(|line| line.starts_with("- ")).count();
    let left_out = 500 - 30 - listed;
    assert!(left_out > 0);
    assert!(body.contains(&format!("{left_out} more findings left out")));
}

fn github_approves_only_a_whole_hash(database: Database) {
    let server = database.serve();
    for (commit, expected) in
        [("abc1234", None), ("release-2", None), (&"b".repeat(40), Some("APPROVE"))]
    {
        server.submit(&format!("agent=a&commit={commit}"), saying("APPROVE", []));
        for format in ["github", "github&event=APPROVE"] {
            let call: Value = serde_json::from_str(&export(&server, format)).unwrap();
            assert_eq!(call["event"], expected.unwrap_or("COMMENT"));
            assert_eq!(call.get("commit_id").map(text).as_deref(), expected.map(|_| commit));
        }
    }
}

fn code_scanning_and_gitlab_get_a_place_for_every_finding(database: Database) {
    let server = database.serve();
    let nowhere = json!({"severity": "low", "category": "Security", "title": "Fill in {0}."});
    server.submit(
        "agent=a",
        review([injection_reworded(), with(leak(), json!({"category": "auth"})), nowhere]),
    );
    let sarif: Value = serde_json::from_str(&export(&server, "sarif")).unwrap();
    let run = &sarif["runs"][0];
    let place = "locations/0/physicalLocation";
    let fields = format!("{place}/artifactLocation/uri {place}/region/startLine message/text");
    assert_eq!(row(&run["results"][2], &fields), ". 1 Fill in {{0}}.");
    let score = |rule: &Value| text(&rule["properties"]["security-severity"]);
    let scores: Vec<_> = items(&run["tool"]["driver"]["rules"]).iter().map(score).collect();
    assert_eq!(scores, ["8.0", "null", "2.0"]);
    server.submit_to("copy", "agent=a", sarif);
    assert_eq!(
        sorted_findings(&server, "copy", "key title"),
        sorted_findings(&server, "1", "key title")
    );

    let gitlab: Value = serde_json::from_str(&export(&server, "gitlab")).unwrap();
    assert_eq!(row(&gitlab[2], "severity location/path location/lines/begin"), "minor . 1");
}
