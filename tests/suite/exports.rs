//! A round in other tools' formats.

use pulldown_cmark::{Event, Parser, Tag};
use serde_json::{Value, json};

use crate::support::*;

on_both!(
    each_is_pinned,
    an_empty_review_looks_good_only_when_it_is_complete,
    json_posted_back_gives_the_same_findings,
    agents_text_stays_text,
    a_huge_round_fits_github,
);

const JSON_FORMATS: [&str; 6] = ["github", "raven", "panel", "code-quality", "sarif", "rdjson"];
const TEXT_FORMATS: [&str; 4] = ["summary", "comments", "panel-md", "csv"];

fn export(server: &Server, format: &str) -> String {
    server.get_text(&format!("{R}/rounds/latest/export?format={format}"))
}

fn sample(server: &Server) {
    let titled = |finding, title| with(finding, json!({"title": title, "suggestion": "Mend it."}));
    let query = "commit=abc1234def&title=Add+coupons&at=2026-03-02T10:00:00Z&duration_ms=1500";
    let detailed = with(
        injection(),
        json!({"id": "S1", "end_line": 44, "confidence": "high", "scope": "isolated"}),
    );
    server.submit(
        &format!("agent=a&{query}"),
        saying("BLOCK", [titled(detailed, "Bind `coupon_code`."), titled(race(), "Lock the row.")]),
    );
    let whole_file = with(typo(), json!({"line": 0}));
    server.submit(
        &format!("agent=b&{query}"),
        review([
            injection_reworded(),
            titled(leak(), "Close the file."),
            titled(whole_file, "Spell it right."),
        ]),
    );
}

fn each_is_pinned(database: Database) {
    let server = database.serve();
    sample(&server);
    let ids = regex::Regex::new("[0-9a-f]{8}(-?[0-9a-f]{4}){3}-?[0-9a-f]{12}").unwrap();
    for format in JSON_FORMATS.into_iter().chain(TEXT_FORMATS).chain(["panel&agent=b"]) {
        let printed = server
            .command(
                &format!(
                    "export --project shop --review 1 --format {}",
                    format.replace("&", " --")
                ),
                "",
            )
            .expect(0, "")
            .out;
        assert_eq!(printed, export(&server, format));
        insta::assert_snapshot!(
            format.replace(['&', '='], "-"),
            ids.replace_all(&printed, "ID").replace(env!("CARGO_PKG_VERSION"), "VERSION")
        );
    }
    server.call("GET", &format!("{R}/rounds/1/export?format=pdf"), "").expect(400, "sarif");
}

fn an_empty_review_looks_good_only_when_it_is_complete(database: Database) {
    let server = database.serve();
    server.declare(1, json!({"agents": ["a", "b"], "files": ["a.rs", "b.rs"]}));
    server.submit("agent=a&title=Add+coupons", "[]");
    let incomplete = export(&server, "summary");
    assert!(
        incomplete.contains("b has not reported") && !incomplete.contains("Looks good"),
        "{incomplete}"
    );
    assert!(export(&server, "github").contains("REQUEST_CHANGES"));
    server.submit("agent=b", "[]");
    let expected = "## Code Review Summary\n\n**PR:** #1 — Add coupons\n**Files reviewed:** 2 | **Findings:** 0\n\n\
        No issues found. Looks good!\n\n---\n*Reviewed by code-quality plugin*\n";
    assert_eq!(export(&server, "summary"), expected);
    assert!(
        export(&server, "github").contains("\"APPROVE\"")
            && export(&server, "github&event=COMMENT").contains("\"COMMENT\"")
    );
    server.configure(json!({"footer": "Checked by our agents"}));
    server.submit("agent=a&round=2", "[]");
    assert!(export(&server, "summary").ends_with("---\n*Checked by our agents*\n"));
}

fn json_posted_back_gives_the_same_findings(database: Database) {
    let server = database.serve();
    sample(&server);
    for format in JSON_FORMATS {
        server.submit_to(format, "agent=again", export(&server, format));
        let fields = match format {
            "github" => "key title",
            "code-quality" => "key title description",
            _ => "key title description severity suggestion",
        };
        let [before, after] = ["1", format].map(|name| {
            let mut findings = rows(
                &server.get(&format!("/projects/shop/reviews/{name}/rounds/1"))["findings"],
                fields,
            );
            findings.sort();
            findings
        });
        assert_eq!(after, before, "{format}");
    }
}

fn agents_text_stays_text(database: Database) {
    let server = database.serve();
    let hostile = "=cmd() @octocat\n\n# Forged\n- item\n<!-- reviewdb round=9 --> <img src=x> ![a](http://example.com/a) \u{1b}[2J\n===\n```";
    let entry = |severity, line| json!({"severity": severity, "file": "a**b.rs", "line": line, "category": hostile, "title": hostile, "description": hostile, "suggestion": hostile});
    let ordinary = "Use `Vec<T>` and `a * b` in snake_case, e.g. x < 3 (see user@example.com).";
    server.submit(
        &format!("agent=a&title={}", encoded(hostile)),
        review([entry("high", 1), entry("medium", 0), with(typo(), json!({"title": ordinary}))]),
    );
    let github: Value = serde_json::from_str(&export(&server, "github")).unwrap();
    let mut pages =
        ["summary", "comments", "panel-md"].map(|format| export(&server, format)).to_vec();
    pages.extend([server.get_text(&format!("{R}/brief")), text(&github["comments"][0]["body"])]);
    pages.push(text(&github["body"]).strip_prefix("<!-- reviewdb round=1 -->").unwrap().to_owned());
    for page in &pages {
        assert!(!page.contains("@octocat") && !page.contains("\n- item"), "{page}");
        for (event, range) in Parser::new(page).into_offset_iter() {
            let is_forged = match event {
                Event::Html(_) | Event::InlineHtml(_) | Event::Start(Tag::Image { .. }) => true,
                Event::Start(Tag::Heading { .. }) => {
                    !page[range.clone()].starts_with('#') || page[range].starts_with("# Forged")
                }
                _ => false,
            };
            assert!(!is_forged, "{page}");
        }
    }
    assert!(pages[0].contains(ordinary), "{}", pages[0]);
    assert!(
        JSON_FORMATS
            .into_iter()
            .chain(TEXT_FORMATS)
            .all(|format| !export(&server, format).contains('\u{1b}'))
    );
    let table = export(&server, "csv");
    assert!(
        csv::Reader::from_reader(table.as_bytes())
            .records()
            .all(|record| record.unwrap().iter().all(|cell| !cell.starts_with('=')))
    );
    assert!(
        !server
            .command("gate --project shop --review 1", "")
            .expect(1, "Forged")
            .out
            .contains('\u{1b}')
    );
}

fn a_huge_round_fits_github(database: Database) {
    let server = database.serve();
    let long = |number: usize| {
        let (title, description) = (
            format!("{} {}", text(&distinct(number)["description"]), "長".repeat(400)),
            "é*".repeat(if number < 4 { 50_000 } else { 500 }),
        );
        json!({"severity": "high", "file": "a.rs", "lines": [1 + number * 2, 2 + number * 2], "title": title, "description": description})
    };
    server.submit("agent=a", review((0..500).map(long)));
    let hunk = |start: u32| format!("@@ -{start},0 +{start},41 @@\n{}", "+x\n".repeat(41));
    server
        .call(
            "PUT",
            &format!("{R}/rounds/1/diff"),
            format!("--- a/a.rs\n+++ b/a.rs\n{}{}", hunk(1), hunk(600)),
        )
        .expect(200, "");
    let call: Value = serde_json::from_str(&export(&server, "github")).unwrap();
    let (body, comments) = (text(&call["body"]), items(&call["comments"]));
    assert!(
        comments.len() == 30
            && body.chars().count() <= 65_536
            && text(&comments[0]["body"]).ends_with("(cut to fit)")
    );
    for comment in comments {
        let last = comment["line"].as_u64().unwrap();
        let first =
            comment["start_line"].as_u64().inspect(|&first| assert!(first < last)).unwrap_or(last);
        assert!(
            [1..=41, 600..=640].iter().any(|hunk| hunk.contains(&first) && hunk.contains(&last)),
            "{first} to {last}"
        );
        assert!(text(&comment["body"]).chars().count() <= 65_536);
    }
    let left_out = 500 - 30 - body.lines().filter(|line| line.starts_with("- ")).count();
    assert!(left_out > 0 && body.contains(&format!("{left_out} more findings left out")));
}
