//! Trends, scorecards and hotspots, against figures worked out from a small history.

use serde_json::json;

use crate::support::*;

on_both!(trends_follow_the_callers_days, reviews_agents_and_hotspots);

/// For each point of a trend, its first day and how many findings were opened, fixed and left open.
fn trend_points(server: &Server, query: &str) -> Vec<String> {
    let trend = server.get(&format!("/trends?{query}"));
    rows(&trend["series"][0]["points"], "start opened fixed open")
}

fn trends_follow_the_callers_days(database: Database) {
    let server = database.serve();
    // Paris goes to summer time on 29 March, so that day ends at 22:00 UTC.
    let numbered_injection = with(injection(), json!({"id": "S1"}));
    server.submit("agent=a&at=2026-03-28T22:30:00Z", review([numbered_injection, leak()]));
    server.submit("agent=b&at=2026-03-29T21:30:00Z", review([race(), leak()]));
    server.submit("agent=a&at=2026-03-29T22:30:00Z", json!({"findings": [], "fixed": ["S1"]}));

    // The fix falls on 30 March in Paris, and on 29 March in UTC.
    let range = "since=2026-03-28&until=2026-04-01";
    assert_eq!(
        trend_points(&server, &format!("{range}&tz=Europe/Paris")),
        ["2026-03-28 2 0 2", "2026-03-29 1 0 3", "2026-03-30 0 1 2", "2026-03-31 0 0 2"]
    );
    assert_eq!(trend_points(&server, range)[1], "2026-03-29 1 1 2");

    // A point can span a week or a month.
    let weeks = trend_points(&server, &format!("{range}&tz=Europe/Paris&interval=week"));
    assert_eq!(weeks, ["2026-03-23 3 0 3", "2026-03-30 0 1 2"]);
    let months =
        trend_points(&server, "since=2026-03-01&until=2026-05-01&interval=month&category=security");
    assert_eq!(months, ["2026-03-01 1 1 0", "2026-04-01 0 0 0"]);

    // A trend can be grouped or filtered by agent.
    let by_agent = server.get(&format!("/trends?{range}&group_by=agent"));
    assert_eq!(rows(&by_agent["series"], "group points/3/open"), ["a 1", "b 2"]);
    let csv = server.get_text(&format!("/trends?{range}&format=csv&agent=b"));
    assert_eq!(csv.lines().nth(2), Some(",2026-03-29,1,0,0,0,0,2"));

    server.call("GET", "/trends?tz=Mars/Base", "").expect(400, "tz");
    server.call("GET", "/trends?since=2000-01-01", "").expect(422, "5000 points");
}

fn post_two_reviews(server: &Server) {
    // In review 1, both agents find the injection, which is fixed two hours later. Agent b also
    // reports a false positive.
    let confident_injection = with(injection(), json!({"id": "S1", "confidence": "high"}));
    server.submit(
        "agent=a&model=m&cost_usd=1&duration_ms=100&at=2026-03-02T01:00:00Z",
        review([confident_injection]),
    );
    server.submit("agent=b&at=2026-03-02T01:00:00Z", review([injection_reworded(), typo()]));
    let typo_id = text(&server.get("/findings?severity=low")["items"][0]["id"]);
    server.triage(&typo_id, "dismissed");
    server.submit(
        "agent=a&model=m&cost_usd=2&duration_ms=300&at=2026-03-02T03:00:00Z",
        json!({"findings": [], "fixed": ["S1"]}),
    );

    // In review 2, agent b crashes once, and then finds a race that is still open at the merge.
    server.submit_to("2", "agent=b&error=crashed&at=2026-03-02T04:00:00Z", "");
    let race_in_orders = with(race(), json!({"file": "src/orders.py"}));
    server.submit_to("2", "agent=b&at=2026-03-02T05:00:00Z", review([race_in_orders]));
    server.call("PATCH", "/projects/shop/reviews/2", json!({"state": "merged"})).expect(200, "");
}

fn reviews_agents_and_hotspots(database: Database) {
    let server = database.serve();
    post_two_reviews(&server);

    let reviews = server.get("/stats/reviews?interval=month");
    let total = &reviews["total"];
    assert_eq!(
        row(total, "reviews verdicts/APPROVED first_round_approval"),
        r#"2 2 {"rate":0.5,"count":1,"of":2}"#
    );
    assert_eq!(
        row(total, "rounds_to_approval/p90 seconds_to_fix/median merged_with_open_findings/count"),
        "2 7200 1"
    );

    let overview = server.request("GET", "/projects/shop", "");
    overview.expect(200, "of 2 reviews").expect(200, "2 approved").expect(200, "1 fixed");

    let scorecards = server.get("/stats/agents?project=shop");
    let fields =
        "name reported fixed/count false_positive/count alone/count failures/count failures/of";
    assert_eq!(rows(&scorecards["agents"], fields), ["a 1 1 0 0 0 2", "b 3 1 1 1 1 3"]);
    let fields = "overlap/b/rate by_confidence/high/fixed/count cost/usd_per_fixed duration_ms/p90";
    assert_eq!(row(&scorecards["agents"][0], fields), "1.0 1 3.0 300");
    assert_eq!(rows(&scorecards["models"], "name reported"), ["m 1"]);

    let hotspots = server.get("/stats/hotspots?limit=1");
    assert_eq!(
        row(&hotspots, "files/0/name files/0/reviews files/0/open files/0/severe folders/0/name"),
        "src/orders.py 2 1 1 src/"
    );
    assert_eq!(server.get("/stats/hotspots?since=2026-04-01")["files"], json!([]));
}
