//! Trends, scorecards and hotspots, against figures worked out from a small history.

use serde_json::json;

use crate::support::*;

on_both!(trends_follow_the_callers_days, reviews_agents_and_hotspots);

fn trends_follow_the_callers_days(database: Database) {
    let server = database.serve();
    // Paris goes to summer time on 29 March, so that day ends at 22:00 UTC.
    server.submit(
        "agent=a&at=2026-03-28T22:30:00Z",
        review([with(injection(), json!({"id": "S1"})), leak()]),
    );
    server.submit("agent=b&at=2026-03-29T21:30:00Z", review([race(), leak()]));
    server.submit("agent=a&at=2026-03-29T22:30:00Z", json!({"findings": [], "fixed": ["S1"]}));
    let points = |query: &str| {
        rows(
            &server.get(&format!("/trends?{query}"))["series"][0]["points"],
            "start opened fixed open",
        )
    };
    let range = "since=2026-03-28&until=2026-04-01";
    assert_eq!(
        points(&format!("{range}&tz=Europe/Paris")),
        ["2026-03-28 2 0 2", "2026-03-29 1 0 3", "2026-03-30 0 1 2", "2026-03-31 0 0 2"]
    );
    assert_eq!(points(range)[1], "2026-03-29 1 1 2");
    assert_eq!(
        points(&format!("{range}&tz=Europe/Paris&interval=week")),
        ["2026-03-23 3 0 3", "2026-03-30 0 1 2"]
    );
    assert_eq!(
        points("since=2026-03-01&until=2026-05-01&interval=month&category=security"),
        ["2026-03-01 1 1 0", "2026-04-01 0 0 0"]
    );
    assert_eq!(
        rows(
            &server.get(&format!("/trends?{range}&group_by=agent"))["series"],
            "group points/3/open"
        ),
        ["a 1", "b 2"]
    );
    assert_eq!(
        server.get_text(&format!("/trends?{range}&format=csv&agent=b")).lines().nth(2),
        Some(",2026-03-29,1,0,0,0,0,2")
    );
    server.call("GET", "/trends?tz=Mars/Base", "").expect(400, "tz");
    server.call("GET", "/trends?since=2000-01-01", "").expect(422, "5000 points");
}

fn reviews_agents_and_hotspots(database: Database) {
    let server = database.serve();
    let at = |hour: u32| format!("at=2026-03-02T{hour:02}:00:00Z");
    let sure = with(injection(), json!({"id": "S1", "confidence": "high"}));
    server.submit(&format!("agent=a&model=m&cost_usd=1&duration_ms=100&{}", at(1)), review([sure]));
    server.submit(&format!("agent=b&{}", at(1)), review([injection_reworded(), typo()]));
    server.triage(&text(&server.get("/findings?severity=low")["items"][0]["id"]), "dismissed");
    server.submit(
        &format!("agent=a&model=m&cost_usd=2&duration_ms=300&{}", at(3)),
        json!({"findings": [], "fixed": ["S1"]}),
    );
    server.submit_to("2", &format!("agent=b&error=crashed&{}", at(4)), "");
    server.submit_to(
        "2",
        &format!("agent=b&{}", at(5)),
        review([with(race(), json!({"file": "src/orders.py"}))]),
    );
    server.call("PATCH", "/projects/shop/reviews/2", json!({"state": "merged"})).expect(200, "");

    let total = &server.get("/stats/reviews?interval=month")["total"];
    assert_eq!(
        row(total, "reviews verdicts/APPROVED first_round_approval"),
        r#"2 2 {"rate":0.5,"count":1,"of":2}"#
    );
    assert_eq!(
        row(total, "rounds_to_approval/p90 seconds_to_fix/median merged_with_open_findings/count"),
        "2 7200 1"
    );
    let overview = server.request("GET", "/projects/shop", "").expect(200, "of 2 reviews");
    overview.expect(200, "2 approved").expect(200, "1 fixed");
    let cards = server.get("/stats/agents?project=shop");
    let fields =
        "name reported fixed/count false_positive/count alone/count failures/count failures/of";
    assert_eq!(rows(&cards["agents"], fields), ["a 1 1 0 0 0 2", "b 3 1 1 2 1 3"]);
    let a = &cards["agents"][0];
    assert_eq!(
        row(a, "overlap/b/rate by_confidence/high/fixed/count cost/usd_per_fixed duration_ms/p90"),
        "1.0 1 3.0 300"
    );
    assert_eq!(rows(&cards["models"], "name reported"), ["m 1"]);
    let spots = server.get("/stats/hotspots?limit=1");
    assert_eq!(
        row(&spots, "files/0/name files/0/reviews files/0/open files/0/severe folders/0/name"),
        "src/orders.py 2 1 1 src/"
    );
    assert_eq!(server.get("/stats/hotspots?since=2026-04-01")["files"], json!([]));
}
