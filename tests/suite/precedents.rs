//! What other reviews found: precedents, near misses, briefs, recurring problems and resolution.

use serde_json::json;

use crate::support::*;

on_both!(
    a_problem_that_was_fixed_and_merged_is_a_regression,
    a_precedent_is_found_in_a_crowded_file,
    the_upgrade_gives_the_first_release_its_precedents,
    near_misses_can_be_merged,
    a_brief_tells_what_is_known_of_files,
    a_reviews_own_findings_do_not_crowd_history_out_of_its_brief,
    a_brief_stays_within_its_length,
    findings_of_one_kind_are_grouped,
    resolution_is_as_of_the_merge,
);

const BRIEF: &str = "/projects/shop/brief";

fn merge_review(server: &Server, name: &str) {
    let path = format!("/projects/shop/reviews/{name}");
    server.call("PATCH", &path, json!({"state": "merged"})).expect(200, "");
}

fn a_problem_that_was_fixed_and_merged_is_a_regression(database: Database) {
    let server = database.serve();
    let unrelated = with(race(), json!({"file": "src/orders.py", "line": 44}));
    let first = report_in(&server, "1", &[injection(), unrelated]).remove(0);
    report_in(&server, "2", &[with(injection(), json!({"file": "src/refunds.py"}))]);
    server.triage(&first, "fixed");
    put_diff(&server, "3", RENAME);
    let moved = with(injection_reworded(), json!({"file": "./src/checkout.py", "line": 90}));
    let later = report_in(&server, "3", &[moved]).remove(0);

    let finding = server.finding(&later);
    assert_eq!(rows(&finding["precedents"], "id review status"), [format!("{first} 1 fixed")]);
    assert_eq!(finding["regression"], false);
    merge_review(&server, "1");
    assert_eq!(row(&server.finding(&later), "regression precedents/0/regression"), "true true");
    assert_eq!(server.finding(&first)["precedents"], json!([]));

    let description = "SQL injection: user_name is interpolated into the query string.";
    let other = with(injection(), json!({"line": 500, "description": description}));
    assert_eq!(server.finding(&report_in(&server, "4", &[other])[0])["precedents"], json!([]));
}

fn a_precedent_is_found_in_a_crowded_file(database: Database) {
    let server = database.serve();
    let first = report_in(&server, "1", &[injection()]).remove(0);
    let crowd = (0..300).map(|number| with(distinct(number), json!({"file": "src/orders.py"})));
    server.submit_to("2", "agent=a", review(crowd));
    let later = report_in(&server, "3", &[injection()]).remove(0);
    assert_eq!(rows(&server.finding(&later)["precedents"], "id"), [first]);

    // Files of one name do not crowd each other out.
    let in_module = |number| with(leak(), json!({"file": format!("part{number}/mod.rs")}));
    let first = report_in(&server, "4", &(0..60).map(in_module).collect::<Vec<_>>()).remove(0);
    let later = report_in(&server, "5", &[in_module(0)]).remove(0);
    assert_eq!(rows(&server.finding(&later)["precedents"], "id"), [first]);
}

fn the_upgrade_gives_the_first_release_its_precedents(database: Database) {
    database.load_release("0.1.0");
    let server = database.serve().bearing(&database.token("--name now --role admin"));
    let old = server.get("/findings?review=1&status=open")["items"][0].clone();
    let again =
        json!({"title": old["title"], "description": old["description"], "file": old["file"]});
    let later = report_in(&server, "new", &[with(leak(), again)]).remove(0);
    assert_eq!(server.finding(&later)["precedents"][0]["id"], old["id"]);
}

fn near_misses_can_be_merged(database: Database) {
    let server = database.serve();
    // Two entries of one result are never joined by their text.
    let ids = report_in(&server, "1", &[injection(), injection_reworded(), leak()]);
    let similar = format!("/findings/{}/similar", ids[0]);
    assert_eq!(rows(&server.get(&similar)["items"], "id"), [ids[1].clone()]);
    let merge = format!("/findings/{}/merge", ids[1]);
    server.call("POST", &merge, json!({"into": ids[0]})).expect(200, "");
    assert_eq!(server.get(&similar)["items"], json!([]));
}

fn a_brief_tells_what_is_known_of_files(database: Database) {
    let server = database.serve();
    let marked_up = with(typo(), json!({"file": "a,b.md", "description": "# Use <b>bold</b>"}));
    let first = report_in(&server, "1", &[injection(), leak(), race(), marked_up]);
    server.triage(&first[1], "fixed");
    remember(&server, &first[2], "One worker\nruns this.");
    merge_review(&server, "1");
    report_in(&server, "2", &[leak()]);

    let files = "file=src/orders.py&file=./src/export.py&file=src/stock.py&file=a,b.md";
    let sections = "\n## Merged while still open\n\n\
        - **src/orders.py:42** — SQL injection: coupon_code is interpolated into the query string. (critical, review 1)\n\
        - **a,b.md:3** — # Use \\<b>bold\\</b> (low, review 1)\n\
        \n## Keeps coming back\n\n\
        - **src/export.py:10** — The report handle stays unclosed when rendering raises. (high, raised in 2 reviews, fixed 1 time)\n\
        \n## Do not raise again\n\n\
        - **src/stock.py:77** — Two checkouts can both reserve the last item. (false_positive, up to medium: One worker runs this.)\n";
    let brief = server.get_text(&format!("{BRIEF}?{files}"));
    assert_eq!(&brief[brief.find("\n## ").unwrap()..], sections);

    put_diff(&server, "3", "--- a/src/stock.py\n+++ b/src/stock.py\n@@ -1 +1 @@\n-a\n+b\n");
    let of_review = server.get_text("/projects/shop/reviews/3/brief");
    assert!(of_review.contains("Two checkouts") && !of_review.contains("SQL injection"));

    // A later review that fixes the problem and is merged settles it.
    server.triage(&report_in(&server, "4", &[injection()])[0], "fixed");
    merge_review(&server, "4");
    assert!(!server.get_text(&format!("{BRIEF}?file=src/orders.py")).contains("Merged while"));

    let answers = [
        (format!("{BRIEF}?file=new.rs"), 200, "nothing to know"),
        (BRIEF.to_owned(), 400, "file"),
        (format!("{BRIEF}?file=../a.rs"), 400, "../a.rs"),
        (format!("{BRIEF}?file=a.rs&max_chars=10"), 400, "at least 200"),
        ("/projects/shoq/brief?file=a.rs".to_owned(), 404, "no project shoq"),
    ];
    for (path, status, words) in answers {
        server.call("GET", &path, "").expect(status, words);
    }
    let printed = server.command("brief --project shoq --review 1", "").expect(0, "");
    assert!(printed.err.contains("no project shoq"), "{}", printed.err);
}

fn a_reviews_own_findings_do_not_crowd_history_out_of_its_brief(database: Database) {
    let server = database.serve();
    report_in(&server, "1", &[leak()]);
    report_in(&server, "2", &[leak()]);
    put_diff(&server, "3", "--- a/src/export.py\n+++ b/src/export.py\n@@ -1 +1 @@\n-a\n+b\n");
    let own = (0..60).map(|number| with(distinct(number), json!({"file": "src/export.py"})));
    server.submit_to("3", "agent=a&round=1", review(own.chain([leak()])));
    let brief = server.get_text("/projects/shop/reviews/3/brief");
    assert!(brief.contains("raised in 2 reviews"), "{brief}");
}

fn a_brief_stays_within_its_length(database: Database) {
    let server = database.serve();
    let mild = (0..40).map(|number| with(distinct(number), json!({"file": "src/orders.py"})));
    server.submit("agent=a", review(mild.chain([injection()])));
    merge_review(&server, "1");
    for max_chars in [200, 400, 1_000] {
        let brief = server.get_text(&format!("{BRIEF}?file=src/orders.py&max_chars={max_chars}"));
        assert!(brief.chars().count() <= max_chars && brief.contains("Left out"), "{brief}");
        assert_eq!(brief.contains("SQL injection"), max_chars > 200, "{brief}");
    }
    server.submit_to("2", "agent=a", review([leak()]));
    let files = json!({"files": ["src/orders.py"]});
    server.call("PUT", "/projects/shop/reviews/2/rounds/1", files).expect(200, "");
    let of_review =
        |query: &str| server.get_text(&format!("/projects/shop/reviews/2/brief?{query}"));
    assert!(of_review("").contains("SQL injection"));
    let short = of_review("max_chars=200");
    assert!(short.contains("report handle") && !short.contains("SQL injection"), "{short}");
}

fn findings_of_one_kind_are_grouped(database: Database) {
    let server = database.serve();
    let titled = |title: &str, category: &str, file: &str| {
        with(finding("low", category, file, 1, ""), json!({"title": title}))
    };
    let first =
        report_in(&server, "1", &[titled("Magic number for the timeout", "style", "a.rs"), race()]);
    report_in(&server, "2", &[titled("Scoring uses magic numbers", "clarity", "b.rs"), leak()]);
    report_in(
        &server,
        "3",
        &[
            titled("Magic Number 50", "nit", "c.rs"),
            titled("Duplicate enum", "duplication", "d.rs"),
        ],
    );
    report_in(&server, "4", &[titled("The retry logic is duplicated", "design", "e.rs")]);
    server.triage(&first[0], "fixed");
    let elsewhere = review([titled("Magic number", "style", "a.rs")]);
    server.call("POST", "/projects/blog/reviews/1/results?agent=a", elsewhere).expect(201, "");

    let recurring = server.get("/stats/recurring?project=shop");
    let fields = "title reviews findings outcomes/fixed outcomes/open";
    assert_eq!(rows(&recurring["items"], fields), ["Magic number 3 3 1 2", "Duplicated 2 2 0 2"]);
    assert_eq!(rows(&recurring["items"][0]["examples"], "review"), ["3", "2", "1"]);
    assert_eq!(rows(&server.get("/stats/recurring?limit=1")["items"], "reviews"), ["4"]);
    assert_eq!(server.get("/stats/recurring?review_state=merged")["items"], json!([]));
}

fn resolution_is_as_of_the_merge(database: Database) {
    let server = database.serve();
    let january = "agent=a&model=old&at=2026-01-10T00:00:00Z";
    let ids = finding_ids(&server.submit(january, review([injection(), leak(), race()])));
    server.triage(&ids[0], "fixed");
    merge_review(&server, "1");
    server.triage(&ids[1], "fixed");
    server.submit_to("2", "agent=a&model=new&at=2026-03-10T00:00:00Z", review([typo()]));

    let cards = server.get("/stats/agents");
    let fields = "fixed/count resolution/count resolution/of";
    assert_eq!(rows(&cards["agents"], &format!("{fields} points")), ["2 1 3 []"]);
    assert_eq!(rows(&cards["models"], &format!("name {fields}")), ["new 0 0 0", "old 2 1 3"]);
    let points = &server.get("/stats/agents?interval=month")["agents"][0]["points"];
    let expected = ["2026-01-01 3 2 1 3", "2026-03-01 1 0 0 0"];
    assert_eq!(rows(points, &format!("start reported {fields}")), expected);
}
