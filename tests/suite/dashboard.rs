//! The dashboard's pages, as a crawler and a form see them.

use std::collections::BTreeSet;

use serde_json::json;

use crate::support::*;

on_both!(every_link_leads_to_a_page_without_markup_from_agents, signing_in_and_forms);

/// Follows up to three links of each kind from the first page, and gives the pages.
fn crawl(server: &Server) -> Vec<String> {
    let (link, varying) = (
        regex::Regex::new(r#"(?:href|src)="(/[^"\#]*)"#).unwrap(),
        regex::Regex::new("[0-9a-f-]{36}|[0-9]+|=[^&]*").unwrap(),
    );
    let (mut waiting, mut seen, mut kinds, mut pages) =
        (vec!["/".to_owned()], BTreeSet::new(), Vec::new(), Vec::new());
    while let Some(path) = waiting.pop() {
        let kind = varying.replace_all(&path, "").into_owned();
        if !seen.insert(path.clone()) || kinds.iter().filter(|&other| *other == kind).count() == 3 {
            continue;
        }
        kinds.push(kind);
        let reply = server.request("GET", &path, "");
        assert!([200, 303].contains(&reply.status), "{path}: {reply:?}");
        waiting.extend((reply.status == 303).then(|| reply.header("location").to_owned()));
        if reply.header("content-type").starts_with("text/html") && !path.starts_with("/docs") {
            assert!(reply.header("content-security-policy").starts_with("default-src 'none'"));
            waiting.extend(
                link.captures_iter(&reply.text).map(|found| found[1].replace("&amp;", "&")),
            );
            pages.push(reply.text);
        }
    }
    pages
}

fn every_link_leads_to_a_page_without_markup_from_agents(database: Database) {
    let server = database.serve();
    server.request("GET", "/", "").expect(200, "curl ");
    let markup =
        "\"><script>a()</script> ![i](https://example.com/i.png) [j](javascript:a()) **bold**";
    let entry = json!({"severity": "high", "file": "<script>.rs", "line": 1, "category": markup, "title": markup, "description": markup, "suggestion": markup, "other": markup});
    for name in ["<script>a", "b"] {
        let path = format!(
            "/projects/acme%2F%3Cscript%3E/reviews/a%2Fb%3F%23/results?agent={0}&model={0}&title={1}",
            encoded(name),
            encoded(markup)
        );
        server
            .call("POST", &path, with(review([entry.clone()]), json!({"summary": markup})))
            .expect(201, "");
    }
    let pages = crawl(&server);
    for page in &pages {
        assert!(
            !["<script", "<img", "href=\"javascript", "src=\"http"]
                .iter()
                .any(|markup| page.contains(markup)),
            "{page}"
        );
    }
    for expected in ["<strong>bold</strong>", "&lt;script&gt;", "Audit trail", "Hotspots", "<svg"] {
        assert!(pages.iter().any(|page| page.contains(expected)), "{expected}");
    }
}

fn signing_in_and_forms(database: Database) {
    let server = database.serve();
    let (id, other) = (
        server.report("agent=a", review([injection()])),
        server.report("agent=b", review([leak()])),
    );
    let sign_in = |role: &str| {
        let token = database.token(&format!("--name {role} --role {role}"));
        let reply = server
            .request("POST", "/signin", format!("token={token}&next=//example.com"))
            .expect(303, "");
        assert!(reply.header("location") == "/" && reply.header("set-cookie").contains("HttpOnly"));
        server.with("cookie", reply.header("set-cookie").split(';').next().unwrap())
    };
    let (reader, triager) = (sign_in("read"), sign_in("triage"));
    server.request("GET", "/projects/shop", "").expect(401, "Access token");
    server.request("POST", "/signin", "token=wrong").expect(401, "unknown");
    assert!(
        !reader
            .request("GET", &format!("/findings/{id}"), "")
            .expect(200, "SQL injection")
            .text
            .contains("Dismiss")
    );
    let dismiss = |person: &Server| {
        person.request(
            "POST",
            &format!("/findings/{id}/triage"),
            "status=dismissed&reason=wont_fix&comment=",
        )
    };
    dismiss(&reader).expect(403, "");
    dismiss(&triager.with("origin", "https://example.com")).expect(403, "another site");
    dismiss(&triager.with("sec-fetch-site", "same-site")).expect(403, "another site");
    assert_eq!(reader.status(&id), "open");
    dismiss(&triager).expect(303, "");
    triager
        .request("POST", &format!("/findings/{other}/regroup"), format!("into={id}"))
        .expect(303, "");
    let occurrence = text(&reader.finding(&id)["occurrences"][1]["id"]);
    triager
        .request("POST", &format!("/findings/{id}/regroup"), format!("split={occurrence}"))
        .expect(303, "");
    triager
        .request(
            "POST",
            "/projects/shop/reviews/1/rounds/1/override",
            "verdict=APPROVED&reason=Hotfix&etag=*",
        )
        .expect(303, "");
    let events = rows(&reader.get("/events?project=shop&review=1")["items"], "type actor");
    assert_eq!(
        events[2..],
        [
            "finding.dismissed triage",
            "finding.merged triage",
            "finding.split triage",
            "round.overridden triage"
        ]
    );
    assert!(triager.request("POST", "/signout", "").header("set-cookie").contains("Max-Age=0"));
}

#[test]
fn the_demo_is_labelled_and_leaves_the_real_database_alone() {
    let database = Database::sqlite();
    let server = database.serve_with(&["--demo"]);
    let pages = crawl(&server);
    assert!(pages.len() > 10 && pages.iter().all(|page| page.contains("Demo data")));
    assert!(items(&server.get("/trends?interval=month")["series"][0]["points"]).len() > 3);
    assert_eq!((server.stop("INT"), database.file("reviewdb.db").exists()), (Some(0), false));
}
