//! The dashboard's pages, as a crawler and a form see them.

mod figures;
mod forms;
mod lists;

use std::collections::{BTreeMap, BTreeSet};

use regex::Regex;
use serde_json::json;

use crate::support::*;

on_both!(every_link_leads_to_a_page_without_markup_from_agents, signing_in_and_forms);

const MAX_VISITS_PER_SHAPE: usize = 3;

/// The HTML of a page that must exist.
#[track_caller]
fn page(server: &Server, path: &str) -> String {
    server.request("GET", path, "").expect(200, "").text
}

/// What each match of the pattern has in its first group, with HTML's escapes undone.
fn all_of(pattern: &str, html: &str) -> Vec<String> {
    let pattern = Regex::new(pattern).unwrap();
    pattern.captures_iter(html).map(|found| unescaped(&found[1])).collect()
}

fn unescaped(html: &str) -> String {
    html.replace("&quot;", "\"").replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&")
}

/// The words of a page, with one space where there was markup.
fn words(html: &str) -> String {
    let text = Regex::new("<[^>]*>").unwrap().replace_all(html, " ");
    unescaped(&text.split_whitespace().collect::<Vec<_>>().join(" "))
}

#[track_caller]
fn assert_says(html: &str, expected: &str) {
    let words = words(html);
    assert!(words.contains(expected), "{expected}\n{words}");
}

fn days_ago(days: i64) -> String {
    (chrono::Utc::now() - chrono::TimeDelta::days(days)).format("%Y-%m-%dT%H:%M:%SZ").to_string()
}

/// Follows links from the first page, and gives the HTML of each page that it meets. Paths that
/// differ only in ids, numbers and query values have one shape, of which it visits only a few.
fn crawl(server: &Server) -> Vec<String> {
    let local_link = Regex::new(r#"(?:href|src)="(/[^"\#]*)"#).unwrap();
    let varying_part = Regex::new("[0-9a-f-]{36}|[0-9]+|=[^&]*").unwrap();
    let mut waiting_paths = vec!["/".to_owned()];
    let mut seen_paths = BTreeSet::new();
    let mut visits_by_shape = BTreeMap::new();
    let mut pages = Vec::new();

    while let Some(path) = waiting_paths.pop() {
        let is_new = seen_paths.insert(path.clone());
        let shape = varying_part.replace_all(&path, "").into_owned();
        let visits = visits_by_shape.entry(shape).or_insert(0);
        if !is_new || *visits == MAX_VISITS_PER_SHAPE {
            continue;
        }
        *visits += 1;

        let reply = server.request("GET", &path, "");
        assert!([200, 303].contains(&reply.status), "{path}: {reply:?}");
        if reply.status == 303 {
            waiting_paths.push(reply.header("location").to_owned());
        }
        let is_html = reply.header("content-type").starts_with("text/html");
        if !is_html || path.starts_with("/docs") {
            continue;
        }

        assert!(reply.header("content-security-policy").starts_with("default-src 'none'"));
        for link in local_link.captures_iter(&reply.text) {
            waiting_paths.push(link[1].replace("&amp;", "&"));
        }
        pages.push(reply.text);
    }
    pages
}

/// Posts two results that have markup in every name and text.
fn post_markup(server: &Server) {
    let markup =
        "\"><script>a()</script> ![i](https://example.com/i.png) [j](javascript:a()) **bold**";
    let entry = json!({
        "severity": "high",
        "file": "<script>.rs",
        "line": 1,
        "category": markup,
        "title": markup,
        "description": markup,
        "suggestion": markup,
        "other": markup,
    });
    let document = with(review([entry]), json!({"summary": markup}));
    let review_path = "/projects/acme%2F%3Cscript%3E/reviews/a%2Fb%3F%23";
    let title = encoded(markup);
    for name in ["<script>a", "b"] {
        let name = encoded(name);
        let path = format!("{review_path}/results?agent={name}&model={name}&title={title}");
        server.call("POST", &path, &document).expect(201, "");
    }
}

fn every_link_leads_to_a_page_without_markup_from_agents(database: Database) {
    let server = database.serve();
    // An empty dashboard shows how to post the first result.
    server.request("GET", "/", "").expect(200, "curl ");

    post_markup(&server);
    let pages = crawl(&server);
    for page in &pages {
        for forbidden in ["<script", "<img", "href=\"javascript", "src=\"http"] {
            assert!(!page.contains(forbidden), "{page}");
        }
    }
    for expected in ["<strong>bold</strong>", "&lt;script&gt;", "Audit trail", "Hotspots", "<svg"] {
        assert!(pages.iter().any(|page| page.contains(expected)), "{expected}");
    }
}

/// Signs in with a new token that is named after its role, and keeps the cookie as a browser would.
fn sign_in(server: &Server, role: &str) -> Server {
    let token = server.database.token(&format!("--name {role} --role {role}"));
    let form = format!("token={token}&next=//example.com");
    let reply = server.request("POST", "/signin", form).expect(303, "");
    // `next` names another site, so it must be ignored.
    assert_eq!(reply.header("location"), "/");

    let set_cookie = reply.header("set-cookie");
    assert!(set_cookie.contains("HttpOnly"));
    let cookie = set_cookie.split(';').next().unwrap();
    server.with("cookie", cookie)
}

fn dismiss(person: &Server, id: &str) -> Reply {
    let form = "status=dismissed&reason=wont_fix&comment=";
    person.request("POST", &format!("/findings/{id}/triage"), form)
}

fn signing_in_and_forms(database: Database) {
    let server = database.serve();
    let id = server.report("agent=a", review([injection()]));
    let other_id = server.report("agent=b", review([leak()]));
    let reader = sign_in(&server, "read");
    let triager = sign_in(&server, "triage");

    // A stranger sees only the form for signing in.
    server.request("GET", "/projects/shop", "").expect(401, "Access token");
    server.request("POST", "/signin", "token=wrong").expect(401, "unknown");

    // A reader cannot dismiss, and nor can another site in a triager's name.
    let page = reader.request("GET", &format!("/findings/{id}"), "").expect(200, "SQL injection");
    assert!(!page.text.contains("Dismiss"));
    dismiss(&reader, &id).expect(403, "");
    dismiss(&triager.with("origin", "https://example.com"), &id).expect(403, "another site");
    dismiss(&triager.with("sec-fetch-site", "same-site"), &id).expect(403, "another site");
    assert_eq!(reader.status(&id), "open");

    // A triager dismisses, merges, splits and overrides.
    dismiss(&triager, &id).expect(303, "");
    let form = format!("into={id}");
    triager.request("POST", &format!("/findings/{other_id}/regroup"), form).expect(303, "");
    let occurrence_id = text(&reader.finding(&id)["occurrences"][1]["id"]);
    let form = format!("split={occurrence_id}");
    triager.request("POST", &format!("/findings/{id}/regroup"), form).expect(303, "");
    let form = "verdict=APPROVED&reason=Hotfix&etag=*";
    triager.request("POST", "/projects/shop/reviews/1/rounds/1/override", form).expect(303, "");

    // The audit trail has each of those under the triager's name, after the two results.
    let events = rows(&reader.get("/events?project=shop&review=1")["items"], "type actor");
    let expected = [
        "finding.dismissed triage",
        "finding.merged triage",
        "finding.split triage",
        "round.overridden triage",
    ];
    assert_eq!(events[2..], expected);

    let signed_out = triager.request("POST", "/signout", "");
    assert!(signed_out.header("set-cookie").contains("Max-Age=0"));
}

#[test]
fn the_demo_is_labelled_and_leaves_the_real_database_alone() {
    let database = Database::sqlite();
    let server = database.serve_with(&["--demo"]);
    let pages = crawl(&server);
    assert!(pages.len() > 10);
    assert!(pages.iter().all(|page| page.contains("Demo data")));

    let trend = server.get("/trends?interval=month");
    assert!(items(&trend["series"][0]["points"]).len() > 3);

    assert_eq!(server.stop("INT"), Some(0));
    assert!(!database.file("reviewdb.db").exists());
}
