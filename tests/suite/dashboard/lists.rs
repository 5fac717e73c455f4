//! What the pages list and tell, and the filters that they keep.

use super::*;

on_both!(
    filters_period_and_zone_are_shown_and_kept,
    reviews_are_listed_newest_first_and_found_by_number_or_title,
    a_count_says_where_it_has_stopped,
    merges_are_counted_as_they_are_listed,
    the_words_of_an_agent_are_unchanged,
    a_review_tells_what_changed_and_what_was_taken_back,
    a_finding_shows_its_code_and_its_precedents,
);

fn filters_period_and_zone_are_shown_and_kept(database: Database) {
    let server = database.serve();
    server.submit("agent=a", review([injection(), leak()]));
    let html = page(&server, "/projects/shop/findings?status=open,fixed&days=12&tz=europe/berlin");
    let chosen = all_of(r#"<option value="([^"]+)" selected"#, &html);
    assert_eq!(chosen, ["open,fixed", "12"]);
    assert_says(&html, "2 findings");

    let tabs = all_of(r#"href="(/(?:projects|findings)/[^"]*)""#, &html);
    assert!(tabs.len() > 10);
    for tab in tabs {
        assert!(tab.ends_with("?days=12&tz=Europe%2FBerlin"), "{tab}");
        for time in all_of("<time [^>]*>([^<]*)", &page(&server, &tab)) {
            assert!(time.ends_with(" CET") || time.ends_with(" CEST"), "{tab}: {time}");
        }
    }

    assert_says(&page(&server, "/projects/shop/findings?file=+src/orders"), "1 finding");
    assert_says(&page(&server, "/projects/shop/findings?q=the+injection"), "too common: the");
    let refused = server.request("GET", "/projects/shop/findings?q=leak&tz=Mars", "");
    refused.expect(400, r#"value="Mars""#).expect(400, r#"value="leak""#).expect(400, "Not done");
}

fn reviews_are_listed_newest_first_and_found_by_number_or_title(database: Database) {
    let server = database.serve();
    for (name, title, days) in [("38", "Coupons", 2), ("138", "Feeds", 1), ("7", "Old", 30)] {
        let query = format!("agent=a&title={title}&at={}", days_ago(days));
        server.submit_to(name, &query, review([]));
    }
    let listed = |path: &str| all_of(r">(#\d+) ", &page(&server, path)).join(" ");
    assert_eq!(listed("/projects/shop"), "#138 #38 #7");
    assert_eq!(listed("/projects/shop/reviews?q=%2338"), "#38");
    assert_eq!(listed("/projects/shop/reviews?q=feed"), "#138");

    let follow = |path: &str, relation: &str| {
        all_of(&format!(r#"href="([^"]*)" rel="{relation}""#), &page(&server, path)).remove(0)
    };
    let third = follow(&follow("/projects/shop/reviews?limit=1", "next"), "next");
    assert_eq!(listed(&third), "#7");
    assert_eq!(listed(&follow(&third, "prev")), "#38");
    assert_says(&page(&server, &third), "3 reviews");
}

fn a_count_says_where_it_has_stopped(database: Database) {
    let server = database.serve();
    let with_word = |number| with(distinct(number), json!({"suggestion": "Refactor it."}));
    server.submit("agent=a", review((0..500).map(with_word)));
    let total = |query: &str| {
        let html = page(&server, &format!("/projects/shop/findings?{query}"));
        all_of(r#"id="total">([^<]*)"#, &html).remove(0)
    };
    assert_eq!(total("q=refactor"), "500 findings");
    server.submit_to("2", "agent=a", review([with_word(0)]));
    assert_eq!([total("q=refactor"), total("q=+")], ["Over 500 findings", "501 findings"]);
}

fn merges_are_counted_as_they_are_listed(database: Database) {
    let server = database.serve();
    let reviews = [
        ("shop/reviews/1", review([injection()]), "merged", "ann"),
        ("shop/reviews/2", review([injection()]), "merged", "bo"),
        ("shop/reviews/3", saying("APPROVE", []), "merged", "ann"),
        ("shop/reviews/4", review([injection()]), "open", "ann"),
        ("blog/reviews/1", review([injection()]), "merged", "ann"),
    ];
    for (name, result, state, author) in reviews {
        server.call("POST", &format!("/projects/{name}/results?agent=a"), result).json(201);
        let patch = json!({"state": state, "author": author});
        server.call("PATCH", &format!("/projects/{name}"), patch).json(200);
    }
    let cases = [
        ("/projects/shop/merges", "2 merges"),
        ("/projects/shop/merges?show=all", "3 merges"),
        ("/projects/shop/merges?merged_until=2001-01-01", "0 merges"),
        ("/projects/shop/merges?author=ann", "1 merge"),
        ("/projects/blog/merges", "1 merge"),
        ("/merges", "3 merges"),
        ("/projects/shop/reviews?author=ann", "3 reviews"),
    ];
    for (path, expected) in cases {
        assert_eq!(all_of(r#"id="total">([^<]*)"#, &page(&server, path)), [expected], "{path}");
    }
}

fn the_words_of_an_agent_are_unchanged(database: Database) {
    let server = database.serve();
    let written = "In __init__.py, \\d+\\.\\d+ matches x**2 + y**2.\n\n# Check it\nif a_b_c:\n    *p = f(a, **b, c**)\n  ~~~~^~~\nZeroDivisionError";
    let id = server.report("agent=a", review([with(leak(), json!({"description": written}))]));
    let html = page(&server, &format!("/findings/{id}"));
    assert_eq!(all_of(r#"(?s)<div class="prose">(.*?)</div>"#, &html), [written]);
}

fn a_review_tells_what_changed_and_what_was_taken_back(database: Database) {
    let server = database.serve();
    let ids = finding_ids(&server.submit("agent=a&commit=1111111", review([leak(), race()])));
    let fixed = with(review([leak()]), json!({"fixed": [ids[1]]}));
    server.submit("agent=a&commit=2222222", fixed);
    let mistake = text(&server.submit("agent=b&commit=2222222", review([]))["result"]["id"]);
    let reason = json!({"reason": "Wrong branch"});
    server.call("POST", &format!("/results/{mistake}/retract"), reason).json(200);
    let decision = json!({"verdict": "APPROVED", "reason": "Hotfix"});
    server.call("POST", &format!("{R}/rounds/2/override"), decision).json(200);
    server.submit("agent=c&commit=2222222", review([injection()]));
    server.call("PATCH", R, json!({"state": "merged"})).json(200);

    let html = page(&server, R);
    for expected in [
        "What holds it back",
        "Way out:",
        "New (1)",
        "Still open (1)",
        "Fixed since the last round (1)",
        "Wrong branch",
        "That has ended:",
        "At the merge",
    ] {
        assert_says(&html, expected);
    }
    assert!(html.contains(&format!("/api/v1/results/{mistake}/raw")));

    let trail = page(&server, &format!("{R}/audit"));
    assert_says(&trail, "reserve the last item. : from open to fixed");
    assert_says(&trail, "local retracted b's result , in round 2 Wrong branch");
    assert_says(&trail, "local marked the review as merged");
    let finding = format!("/findings/{}", ids[0]);
    for (path, time) in
        [(R, "soon"), (&finding, "2020-01-01"), (&format!("{R}/audit"), "2020-01-01")]
    {
        server.request("GET", &format!("{path}?as_of={time}"), "").expect(400, "Not done");
    }
}

fn a_finding_shows_its_code_and_its_precedents(database: Database) {
    let server = database.serve();
    server.submit_to("2", "agent=a", review([leak()]));
    let diff = "--- a/src/export.py\n+++ b/src/export.py\n@@ -9,1 +9,2 @@\n def run():\n+    h = open(p)\n";
    server.call("PUT", &format!("{R}/rounds/1/diff"), diff).json(200);
    let id = server.report("agent=a", review([leak()]));

    let html = page(&server, &format!("/findings/{id}"));
    assert_eq!(words(&all_of("<mark>(.*?)</mark>", &html)[0]), "10 h = open(p)");
    assert_says(
        &html,
        "In earlier reviews The report handle stays unclosed when rendering raises. Review #2",
    );
    assert_says(&page(&server, "/projects/shop/recurring"), "2 findings in 2 reviews");
}
