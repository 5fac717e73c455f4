//! Trends, scorecards and hotspots, against figures worked out from a small history.

use serde_json::json;

use crate::support::*;

on_both!(
    trends_follow_the_callers_days,
    reviews_agents_and_hotspots,
    a_range_may_begin_and_end_within_a_day,
    statistics_follow_every_change_on_any_server,
);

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

/// There are enough reviews for several leaves of a rollup. One starts each hour from 1 March on.
fn a_range_may_begin_and_end_within_a_day(database: Database) {
    let server = database.serve();
    for hour in 0..120 {
        let at = format!("2026-03-0{}T{:02}:00:00Z", 1 + hour / 24, hour % 24);
        server.submit_to(
            &hour.to_string(),
            &format!("agent=a&cost_usd=0.1&at={at}"),
            review([leak()]),
        );
    }
    // Days in Kathmandu begin at 18:15 UTC.
    let range = "since=2026-03-02T10:00:00Z&until=2026-03-04T03:00:00Z&tz=Asia/Kathmandu";
    assert_eq!(
        trend_points(&server, range),
        ["2026-03-02 9 0 43", "2026-03-03 24 0 67", "2026-03-04 8 0 75"]
    );
    let reviews = server.get(&format!("/stats/reviews?{range}"));
    assert_eq!(rows(&reviews["points"], "reviews"), ["9", "24", "8"]);
    let agent = &server.get(&format!("/stats/agents?{range}&interval=day"))["agents"][0];
    assert_eq!(rows(&agent["points"], "reviews"), ["9", "24", "8"]);
    assert_eq!(row(agent, "reviews cost/total_usd"), "41 4.1");
    assert_eq!(server.get(&format!("/stats/hotspots?{range}"))["files"][0]["reviews"], 41);
}

fn all_statistics(server: &Server) -> Vec<String> {
    let range = "since=2026-03-01&until=2026-04-01";
    let paths = [
        format!("/trends?{range}&group_by=project"),
        format!("/trends?{range}&project=shop&review_state=open"),
        format!("/stats/reviews?{range}"),
        "/stats/agents".to_owned(),
        "/stats/hotspots".to_owned(),
        "/stats/recurring".to_owned(),
    ];
    paths.iter().map(|path| server.get_text(path)).collect()
}

/// One server keeps its rollups throughout, another writes, and a new one has nothing kept.
fn statistics_follow_every_change_on_any_server(database: Database) {
    let (reader, writer) = (database.serve(), database.serve());
    let mut before = all_statistics(&reader);
    let mut assert_followed = |change: &str| {
        let after = all_statistics(&reader);
        assert_ne!(after, before, "{change}");
        assert_eq!(after, all_statistics(&database.serve()), "{change}");
        before = after;
    };
    for name in ["1", "2", "3"] {
        writer.submit_to(name, "agent=a&at=2026-03-10T00:00:00Z", review([injection(), leak()]));
    }
    assert_followed("new reviews");
    writer.submit_to("2", "agent=b&round=1&at=2026-03-05T00:00:00Z", review([race()]));
    assert_followed("an earlier start");
    writer.triage(&text(&writer.get("/findings?review=1")["items"][0]["id"]), "dismissed");
    assert_followed("a dismissal");
    let changes = [
        ("PATCH", "/projects/shop/reviews/1", json!({"state": "merged"})),
        ("POST", "/redactions", json!({"text": "orders.py"})),
        ("DELETE", "/projects/shop/reviews/3?reason=x", json!(null)),
        ("PATCH", "/projects/shop", json!({"name": "store"})),
    ];
    for (method, path, body) in changes {
        let reply = writer.call(method, path, body);
        assert!(reply.status < 300, "{path}");
        assert_followed(path);
    }
}

#[test]
fn the_last_series_counts_towards_the_limit_of_points() {
    let server = Database::sqlite().serve();
    let in_own_category =
        |number| with(distinct(number), json!({"category": format!("c{number}")}));
    server.submit("agent=a&at=2012-01-01T00:00:00Z", review((0..101).map(in_own_category)));
    // These are 5,000 days.
    let path = "/trends?group_by=category&since=2012-01-01&until=2025-09-09";
    server.call("GET", path, "").expect(422, "500000 points in all");
}
