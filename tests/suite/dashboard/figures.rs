//! The figures on the pages, and the rows that they lead to.

use super::*;

on_both!(
    a_backlog_that_shrank_is_shown_so,
    an_agent_is_shown_with_its_spend_and_without_credit_for_false_positives,
    projects_are_compared_and_kept_apart,
    a_hotspot_leads_to_exactly_its_findings,
    a_long_history_is_charted_whole,
);

/// Follows the list from page to page.
fn rows_at(server: &Server, path: &str) -> usize {
    let html = page(server, path);
    let rows = all_of(r#"<li class="(finding|review)""#, &html).len();
    let next = all_of(r#"href="([^"]*)" rel="next""#, &html);
    rows + next.first().map_or(0, |next| rows_at(server, next))
}

/// Gives how many counts that are not zero it has followed.
fn assert_counts_are_rows(server: &Server, paths: &[String]) -> usize {
    let link = Regex::new(r#"<a class="count" href="([^"]*)">(\d+)"#).unwrap();
    let mut counts = BTreeSet::new();
    for path in paths {
        for found in link.captures_iter(&page(server, path)) {
            counts.insert((unescaped(&found[1]), found[2].parse::<usize>().unwrap()));
        }
    }
    for (target, count) in &counts {
        assert_eq!(rows_at(server, target), *count, "{target}");
    }
    counts.iter().filter(|(_, count)| *count > 0).count()
}

#[test]
fn every_linked_count_of_the_demo_leads_to_that_many_rows() {
    let server = Database::sqlite().serve_with(&["--demo"]);
    let mut paths = Vec::new();
    for period in ["", "?days=30&tz=Asia/Tokyo"] {
        paths.push(format!("/{period}"));
        for project in rows(&server.get("/projects")["items"], "name") {
            for section in ["", "/agents", "/hotspots"] {
                paths.push(format!("/projects/{project}{section}{period}"));
            }
        }
    }
    for review in items(&server.all("/reviews?limit=500")) {
        paths.push(format!(
            "/projects/{}/reviews/{}",
            text(&review["project"]),
            text(&review["name"])
        ));
    }
    assert!(assert_counts_are_rows(&server, &paths) > 300);
}

fn a_backlog_that_shrank_is_shown_so(database: Database) {
    let server = database.serve();
    let stories = [("1", 0..10, 130, 8, 88), ("2", 10..18, 40, 3, 20)];
    for (name, numbers, opened, fixed, closed) in stories {
        let query = |commit, days| format!("agent=a&commit={commit}&at={}", days_ago(days));
        let findings = numbers.clone().map(distinct);
        let ids = finding_ids(&server.submit_to(name, &query("1111111", opened), review(findings)));
        let rest = review(numbers.skip(fixed).map(distinct));
        let second = with(rest, json!({"fixed": ids[..fixed]}));
        server.submit_to(name, &query("2222222", closed), second);
    }
    let html = page(&server, "/projects/shop?days=90");
    assert_says(&html, "Open findings 7 down from 10");

    // The table lists the newest first.
    let backlog = all_of("(?s)At the end of(.*?)</table>", &html).remove(0);
    let values = all_of(r#"<td class="number">(\d+)"#, &backlog);
    assert_eq!([&values[values.len() - 1], &values[0]], ["10", "7"]);
    assert_eq!(all_of(r"<td>([\d-]+)", &backlog)[0], days_ago(0)[..10]);
}

fn an_agent_is_shown_with_its_spend_and_without_credit_for_false_positives(database: Database) {
    let server = database.serve();
    let wrong = finding_ids(&server.submit("agent=dear&cost_usd=100", review([leak(), race()])));
    server.submit("agent=cheap&cost_usd=0.004", review([injection()]));
    for id in wrong {
        server.triage(&id, "dismissed");
    }
    let html = page(&server, "/projects/shop/agents");
    assert_says(&html, "$100.00");
    assert_says(&html, "$0.004");
    let agents = &server.get("/stats/agents")["agents"];
    assert_eq!(rows(agents, "name alone/count"), ["cheap 1", "dear 0"]);
}

fn projects_are_compared_and_kept_apart(database: Database) {
    let server = database.serve();
    server.submit("agent=a&title=Add+coupons", review([injection(), typo()]));
    let other = "/projects/blog/reviews/7";
    server.call("POST", &format!("{other}/results?agent=a"), review([injection()])).json(201);
    server.call("PATCH", other, json!({"state": "merged"})).json(200);

    let html = page(&server, "/");
    assert_says(&html, "Held back now 1 in all shop #1 Add coupons");
    assert_says(&html, "Merged with an exception 1 in all blog #7");
    assert_eq!(assert_counts_are_rows(&server, &["/".into()]), 9);

    let series = &server.get("/trends?group_by=project")["series"];
    assert_eq!(rows(series, "group"), ["blog", "shop"]);
    let mut files = rows(&server.get("/stats/hotspots")["files"], "project name findings");
    files.sort();
    assert_eq!(files, ["blog src/orders.py 1", "shop README.md 1", "shop src/orders.py 1"]);
}

fn a_hotspot_leads_to_exactly_its_findings(database: Database) {
    let server = database.serve();
    let files = ["src/a.py", "src/a.pyi", "src/deep/a.py", "src2/a.py", "a.py"];
    for (name, days) in [("1", 50), ("2", 3)] {
        let findings =
            files.iter().zip(0..).map(|(file, n)| with(distinct(n), json!({"file": file})));
        let query = format!("agent=a&at={}", days_ago(days));
        let ids = finding_ids(&server.submit_to(name, &query, review(findings.chain([leak()]))));
        server.triage(&ids[days as usize % 2], "dismissed");
    }
    let paths = ["", "?days=7"].map(|period| format!("/projects/shop/hotspots{period}"));
    assert!(assert_counts_are_rows(&server, &paths) > 30);
}

fn a_long_history_is_charted_whole(database: Database) {
    let server = database.serve();
    server.submit("agent=a&at=2020-03-05T12:00:00Z", review([leak()]));
    server.submit_to("2", "agent=a", review([race()]));
    let html = page(&server, "/projects/shop");
    assert_says(&html, "Opened and closed, by month");
    assert_says(&html, "2020-03-01 1 0");
}
