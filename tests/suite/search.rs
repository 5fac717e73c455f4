//! Lists of findings.

use serde_json::json;

use crate::support::*;

on_both!(
    filters_sorting_and_text,
    a_cursor_neither_skips_nor_repeats_while_results_arrive,
    a_prefix_lists_its_files_in_order_however_many_they_are,
    csv_has_every_row,
    a_word_is_found_however_common_it_is
);

fn filters_sorting_and_text(database: Database) {
    let server = database.serve();
    let chinese = finding("info", "Docs", "100%_a.md", 1, "文件句柄没有关闭");
    let posts =
        [("1", "a", injection()), ("1", "ab", leak()), ("2", "a", race()), ("2", "b", chinese)];
    for ((name, agent, finding), day) in posts.into_iter().zip(1..) {
        server.submit_to(
            name,
            &format!("agent={agent}&at=2026-03-0{day}T12:00:00Z"),
            review([finding]),
        );
    }
    server.call("PATCH", R, json!({"state": "merged"})).expect(200, "");
    server.triage(&text(&server.get("/findings?severity=medium")["items"][0]["id"]), "fixed");
    let cases = [
        ("", "info medium high critical"),
        ("sort=opened_at", "critical high medium info"),
        ("sort=-severity", "critical high medium info"),
        ("sort=severity", "info medium high critical"),
        ("project=other", ""),
        ("project=shop&review=PR-2", "info medium"),
        ("review_state=merged", "high critical"),
        ("status=fixed,absent", "medium"),
        ("severity=HIGH,critical", "high critical"),
        ("category=DOCS", "info"),
        ("agent=a", "medium critical"),
        ("file=src/", "medium high critical"),
        ("file=100%25_", "info"),
        ("file=%25", ""),
        ("file=SRC", ""),
        ("since=2026-03-02T12:00:00Z&until=2026-03-04", "medium high"),
        ("q=Injections+interpolate", "critical"),
        ("q=couponCode", "critical"),
        ("q=orders.py", "critical"),
        ("q=injection+checkout", ""),
        (&format!("q={}", encoded("句柄")), "info"),
        (&format!("q={}", encoded("\"reserve* (last) -item:' & !")), "medium"),
        (&format!("q={}", encoded("***")), ""),
    ];
    for (query, expected) in cases {
        assert_eq!(
            rows(&server.all(&format!("/findings?limit=1&{query}")), "severity").join(" "),
            expected,
            "{query}"
        );
    }
    for (query, words) in [
        ("limit=501", "500"),
        ("cursor=zz", "cursor"),
        ("status=gone", "open, fixed"),
        ("since=soon", "since"),
    ] {
        server.call("GET", &format!("/findings?{query}"), "").expect(400, words);
    }
}

fn a_cursor_neither_skips_nor_repeats_while_results_arrive(database: Database) {
    let server = database.serve();
    for (name, sort) in [("1", "-opened_at"), ("2", "-severity"), ("3", "severity")] {
        let ids = rows(
            &server.submit_to(name, "agent=a", review((0..20).map(distinct)))["result"]["occurrences"],
            "finding_id",
        );
        let path = format!("/findings?review={name}&limit=4&sort={sort}");
        let (mut page, mut seen) = (server.get(&path), Vec::new());
        for turn in 0.. {
            seen.extend(rows(&page["items"], "id"));
            let Some(cursor) = page["next_cursor"].as_str() else { break };
            // Two old findings become graver and older, which moves them in every order.
            let moved = [turn % 20, 19 - turn % 20]
                .map(|number| with(distinct(number), json!({"severity": "critical"})));
            server.submit_to(
                name,
                &format!("agent=b{turn}&at=2026-01-01T00:00:00Z"),
                review(moved.into_iter().chain([distinct(100 + turn)])),
            );
            page = server.get(&format!("{path}&cursor={cursor}"));
        }
        assert!(
            ids.iter().all(|id| seen.iter().filter(|&other| other == id).count() == 1),
            "{sort}"
        );
    }
}

/// A few files are merged from their own index; many are met on a walk.
fn a_prefix_lists_its_files_in_order_however_many_they_are(database: Database) {
    let server = database.serve();
    server.configure(json!({"dedup": "exact"}));
    let files = (0..120).map(|number| format!("src/{}/{number}.rs", ["a", "ab", "b"][number % 3]));
    for (name, day) in [("1", 2), ("2", 3), ("3", 1)] {
        let findings =
            files.clone().chain(["src.rs".into()]).map(|file| finding("low", "", &file, 1, "Typo"));
        server.submit_to(name, &format!("agent=a&at=2026-03-0{day}T12:00:00Z"), review(findings));
    }
    let elsewhere = review([finding("low", "", "src/a/0.rs", 1, "Typo")]);
    server.call("POST", "/projects/other/reviews/1/results?agent=a", elsewhere).expect(201, "");
    for sort in ["-opened_at", "opened_at", "-severity"] {
        let list = |filter: &str| {
            rows(&server.all(&format!("/findings?project=shop&sort={sort}&{filter}")), "file id")
        };
        let all = list("limit=500");
        for (prefix, count) in
            [("src/a/0.rs", 3), ("src/a/", 120), ("src/a", 240), ("src/", 360), ("src/c", 0)]
        {
            let expected: Vec<_> =
                all.iter().filter(|row| row.starts_with(prefix)).cloned().collect();
            assert_eq!(expected.len(), count);
            assert_eq!(list(&format!("limit=50&file={prefix}")), expected, "{prefix} by {sort}");
        }
    }
}

fn csv_has_every_row(database: Database) {
    let server = database.serve();
    server.submit(
        "agent=a",
        review(
            (0..1_100)
                .map(distinct)
                .chain([with(typo(), json!({"title": "=1+1, \"sum\"\nof it"}))]),
        ),
    );
    let body = server.get_text("/findings?format=csv");
    let records: Vec<std::collections::BTreeMap<String, String>> =
        csv::Reader::from_reader(body.as_bytes()).deserialize().map(Result::unwrap).collect();
    assert_eq!(
        records.iter().map(|record| &record["id"]).collect::<std::collections::BTreeSet<_>>().len(),
        1_101
    );
    assert_eq!((records.len(), records[0]["title"].as_str()), (1_101, "'=1+1, \"sum\"\nof it"));
}

/// SQLite's index lags behind the writes, and is used in one of three ways by the number of matches.
fn a_word_is_found_however_common_it_is(database: Database) {
    let server = database.serve();
    server.configure(json!({"dedup": "exact"}));
    let said = |words: &str, count: u32| {
        review((1..=count).map(|line| finding("low", "", "a.rs", line, words)))
    };
    for (name, words, count) in
        [("1", "Overflow", 6_000), ("2", "Overflow", 6_000), ("3", "Overflow leak", 3_100)]
    {
        server.submit_to(name, "agent=a", said(words, count));
    }
    server.submit_to("4", "agent=a&round=1", said("Overflow race", 2_001));
    server.submit_to("4", "agent=a&round=1", said("Overflow leak deadlock", 2));
    server.submit_to("5", "agent=a", said("Typo", 2));
    let cases = [
        ("overflow", "4 4 3"),
        ("leak", "4 4 3"),
        ("deadlock", "4 4"),
        ("race", ""),
        ("leak&review=3", "3 3 3"),
    ];
    for (words, reviews) in cases {
        assert_eq!(
            rows(&server.get(&format!("/findings?limit=3&q={words}"))["items"], "review").join(" "),
            reviews,
            "{words}"
        );
    }
}
