//! Webhooks. Nothing is sent to any address but that of a test's own receiver.

use std::collections::BTreeSet;

use axum::http::Response;
use reviewdb::model::address::{AddressRule, parse_range};
use serde_json::{Value, json};

use crate::support::*;

on_both!(
    each_type_is_sent_once_and_in_order,
    none_is_lost_over_kills,
    two_servers_send_each_once,
    failures_are_listed_and_sent_again,
    an_internal_address_must_be_allowed,
    a_waiting_message_is_redacted_and_copied,
);

const HOOKS: &str = "/projects/shop/webhooks";
const ALLOW: &[&str] = &["--webhook-allow", "127.0.0.1/32"];

#[derive(Default)]
struct Inbox {
    /// With `None` it hangs.
    status: Option<u16>,
    attempts: Vec<Request>,
    accepted: Vec<Request>,
}

struct Receiver(Loopback<Inbox>);

impl Receiver {
    fn answering(status: Option<u16>) -> Self {
        Self(Loopback::start(Inbox { status, ..Inbox::default() }, |inbox, request| {
            inbox.attempts.push(request.clone());
            if inbox.status? < 300 {
                inbox.accepted.push(request);
            }
            let response =
                Response::builder().status(inbox.status?).header("location", "/elsewhere");
            Some(response.body("The receiver's own words".into()).unwrap())
        }))
    }

    /// Gives the webhook.
    fn subscribe(&self, server: &Server, fields: Value) -> Value {
        let url = format!("{}/hook/T0KEN", self.0.url);
        server.call("POST", HOOKS, with(json!({"url": url}), fields)).json(201)
    }

    /// The bodies that it has accepted, once there are so many.
    fn messages(&self, count: usize) -> Value {
        wait_until("the messages", || self.0.state().accepted.len() >= count);
        let inbox = self.0.state();
        inbox.accepted.iter().map(|it| serde_json::from_str::<Value>(&it.body).unwrap()).collect()
    }
}

fn wait_until_all_have_arrived(database: &Database) {
    let unread = "SELECT COUNT(*) FROM webhooks w JOIN events e
        ON e.project_id = w.project_id AND e.id > w.last_event";
    let waiting = format!("SELECT ({unread}) + (SELECT COUNT(*) FROM deliveries)");
    wait_until("an empty queue", || database.number(&waiting) == 0);
}

/// The webhook's first failure, once it has failed so often.
fn failure(server: &Server, hook: &Value, failures: u32) -> Value {
    eventually("a failure", || {
        let listed = server.get(&format!("{HOOKS}/{}/failures", text(&hook["id"])));
        Some(listed["items"][0].clone()).filter(|first| first["failures"] == failures)
    })
}

fn retry(server: &Server, hook: &Value, body: Value) -> Value {
    let path = format!("{HOOKS}/{}/retry", text(&hook["id"]));
    server.call("POST", &path, body).json(200)["retried"].clone()
}

fn each_type_is_sent_once_and_in_order(database: Database) {
    let server = database.serve_with(ALLOW);
    server.submit_to("earlier", "agent=a", review([race()]));
    let [all, grave, chat] = [(); 3].map(|()| Receiver::answering(Some(204)));
    let hook = all.subscribe(&server, json!({}));
    grave.subscribe(
        &server,
        json!({"types": ["finding.opened", "finding.closed"], "min_severity": "high"}),
    );
    chat.subscribe(&server, json!({"format": "slack", "min_severity": "critical"}));

    let shouting = with(injection(), json!({"title": "<!channel> @here\n[a](b) & c"}));
    let id = server.report("agent=a&commit=1111111", review([shouting, typo()]));
    server.submit("agent=b&commit=1111111", review([injection_reworded()]));
    server.call("POST", "/projects/blog/reviews/1/results?agent=a", review([leak()])).json(201);
    server.triage(&id, "dismissed");
    server.triage(&id, "open");
    let decision = json!({"verdict": "APPROVED", "reason": "A hotfix"});
    server.call("POST", &format!("{R}/rounds/1/override"), decision).json(200);
    server.call("PATCH", R, json!({"state": "merged"})).json(200);
    wait_until_all_have_arrived(&database);

    let messages = all.messages(10);
    let tell = |message: &Value| {
        let fields = match text(&message["type"]).as_str() {
            "finding.opened" | "finding.closed" => "type data/finding/severity data/finding/status",
            "verdict.changed" => "type data/previous_verdict data/verdict",
            "round.overridden" => "type data/verdict data/reason",
            _ => "type data/verdict data/open_findings",
        };
        row(message, fields)
    };
    let expected = [
        "finding.opened critical open",
        "finding.opened low open",
        "verdict.changed null BLOCKING",
        "finding.closed critical dismissed",
        "verdict.changed BLOCKING APPROVED",
        "finding.opened critical open",
        "verdict.changed APPROVED BLOCKING",
        "round.overridden APPROVED A hotfix",
        "verdict.changed BLOCKING APPROVED",
        "review.merged APPROVED 2",
    ];
    assert_eq!(items(&messages).iter().map(tell).collect::<Vec<_>>(), expected);
    assert_eq!(rows(&grave.messages(3), "data/finding/id"), [id.as_str(); 3]);
    assert_eq!(
        chat.messages(9)[0]["text"],
        "shop 1: new critical finding in src/orders.py:42: \
         &lt;!channel&gt; @\u{200b}here [a]\u{200b}(b) &amp; c"
    );

    // The secret is shown once, and readers of the log learn no more than the host.
    let secret = text(&hook["secret"]);
    assert!(secret.starts_with("whsec_") && !server.get_text(HOOKS).contains("whsec_"));
    server.call("DELETE", &format!("{HOOKS}/{}", text(&hook["id"])), "").expect(204, "");
    let events = server.get("/events?type=webhook.created,webhook.deleted");
    assert_eq!(rows(&events["items"], "changes/details/host"), ["127.0.0.1"; 4]);
    let seen =
        server.get_text("/events?limit=500") + &server.get_text("/projects/shop") + &server.log();
    assert!(!seen.contains(&secret[6..]) && !seen.contains("T0KEN"));
    server.call("GET", "/events?type=finding.lost", "").expect(400, "finding.fixed");
    database.assert_intact();
}

#[test]
fn a_raised_severity_and_a_completed_round_are_sent() {
    let database = Database::sqlite();
    let server = database.serve_with(ALLOW);
    let [all, grave] = [(); 2].map(|()| Receiver::answering(Some(204)));
    all.subscribe(&server, json!({"types": ["finding.opened"]}));
    grave.subscribe(&server, json!({"min_severity": "high"}));
    server.declare(1, json!({"agents": ["a", "b"]}));
    server.submit("agent=a", review([with(leak(), json!({"severity": "low"}))]));
    server.submit("agent=b", review([leak()]));
    wait_until_all_have_arrived(&database);
    assert_eq!(rows(&all.messages(1), "data/finding/severity"), ["low"]);
    let messages = grave.messages(3);
    let told =
        row(&messages, "0/data/complete 1/data/finding/severity 2/data/verdict 2/data/complete");
    assert_eq!(told, "false high CHANGES_NEEDED true");
}

fn none_is_lost_over_kills(database: Database) {
    let receiver = Receiver::answering(None);
    let mut server = database.serve_with(ALLOW);
    receiver.subscribe(&server, json!({"types": ["finding.opened"]}));
    let mut opened = BTreeSet::new();
    for number in 0..6 {
        let document = review((0..5).map(|offset| distinct(number * 5 + offset)));
        opened.extend(finding_ids(&server.submit_to(&number.to_string(), "agent=a", document)));
        // The first kill comes in the middle of a delivery, and the others wherever they fall.
        wait_until("an attempt", || !receiver.0.state().attempts.is_empty());
        assert_eq!(server.stop("KILL"), None);
        receiver.0.state().status = Some(200);
        server = database.serve_with(ALLOW);
    }
    wait_until_all_have_arrived(&database);
    assert_eq!(BTreeSet::from_iter(rows(&receiver.messages(30), "data/finding/id")), opened);
    let inbox = receiver.0.state();
    let ids: BTreeSet<_> = inbox.attempts.iter().map(|it| it.header("webhook-id")).collect();
    assert_eq!(ids.len(), 30);
}

fn two_servers_send_each_once(database: Database) {
    let servers = [database.serve_with(ALLOW), database.serve_with(ALLOW)];
    let (receiver, dead) = (Receiver::answering(Some(200)), Receiver::answering(None));
    let dead_hook = dead.subscribe(&servers[0], json!({}));
    receiver.subscribe(&servers[0], json!({"types": ["finding.opened"]}));
    for number in 0..20 {
        servers[number % 2].submit_to(&number.to_string(), "agent=a", review([leak()]));
    }
    receiver.messages(20);
    servers[1].call("DELETE", &format!("{HOOKS}/{}", text(&dead_hook["id"])), "").expect(204, "");
    wait_until_all_have_arrived(&database);
    let reviews: Vec<_> = (0..20).map(|number| number.to_string()).collect();
    assert_eq!(rows(&receiver.messages(20), "data/review"), reviews);
}

fn failures_are_listed_and_sent_again(database: Database) {
    let server = database.serve_with(ALLOW);
    let receiver = Receiver::answering(Some(307));
    let hook = receiver.subscribe(&server, json!({"types": ["finding.opened"]}));
    server.submit("agent=a", review([leak()]));
    let first = failure(&server, &hook, 1);
    assert!(
        text(&first["error"]).ends_with("307 Temporary Redirect, and redirects are not followed")
    );
    assert!(text(&first["next_attempt_at"]) > text(&first["failed_at"]));

    // It tries again by itself, and gives up in the end.
    receiver.0.state().status = Some(500);
    failure(&server, &hook, 2);
    database.execute("UPDATE deliveries SET failures = 10, due_at = 0");
    assert_eq!(failure(&server, &hook, 11)["next_attempt_at"], Value::Null);

    receiver.0.state().status = Some(410);
    assert_eq!(retry(&server, &hook, json!({"ids": [hook["id"]]})), 0);
    assert_eq!(retry(&server, &hook, json!({"ids": [first["id"]]})), 1);
    failure(&server, &hook, 12);
    assert!(server.get(HOOKS)["items"][0]["disabled_at"].is_string());

    // What happens while it is turned off is not lost.
    server.submit("agent=b", review([race()]));
    receiver.0.state().status = Some(200);
    assert_eq!(retry(&server, &hook, json!({})), 1);
    wait_until_all_have_arrived(&database);
    assert_eq!(rows(&receiver.messages(2), "data/finding/severity"), ["high", "medium"]);
    let inbox = receiver.0.state();
    assert_eq!(inbox.accepted[0].header("webhook-id"), first["id"]);
    assert!(inbox.attempts.iter().all(|request| request.uri.path() == "/hook/T0KEN"));
}

fn an_internal_address_must_be_allowed(database: Database) {
    let receiver = Receiver::answering(Some(200));
    let spellings = ["127.0.0.1", "localhost", "0x7f.1", "[::ffff:127.0.0.1]"];
    let urls = spellings.map(|host| receiver.0.url.replace("127.0.0.1", host));
    let lenient = database.serve_with(ALLOW);
    let hooks = urls.clone().map(|url| lenient.call("POST", HOOKS, json!({"url": url})).json(201));
    assert_eq!(lenient.stop("TERM"), Some(0));

    // The rule also holds when a message is sent, for the address that a name has by then.
    let server = database.serve();
    server.submit("agent=a", "[]");
    for (url, hook) in urls.iter().zip(&hooks) {
        server.call("POST", HOOKS, json!({"url": url})).expect(422, "REVIEWDB_WEBHOOK_ALLOW");
        assert!(text(&failure(&server, hook, 1)["error"]).contains("is an internal address"));
    }
    assert!(receiver.0.state().attempts.is_empty());
    server.call("POST", HOOKS, json!({"url": "file:///tmp/x"})).expect(422, "https://");
    server.call("POST", HOOKS, json!({"url": "", "types": []})).expect(422, "at least one");
    database.command("serve --webhook-allow everything").expect(2, "such as 10.1.0.0/16");
}

#[test]
fn the_rule_permits_public_addresses_and_listed_ranges() {
    let permits = |rule: &AddressRule, address: &str| rule.check(address.parse().unwrap()).is_ok();
    let internal = "0.0.0.0 10.1.2.3 100.64.0.1 127.0.0.2 169.254.169.254 172.31.255.255 \
        192.168.0.1 198.18.0.1 224.0.0.1 255.255.255.255 :: ::1 fe80::1 fd00:ec2::254 ff02::1 \
        ::ffff:10.1.2.3 64:ff9b::a01:203 2002:a01:203:: ::10.1.2.3";
    let public = "8.8.8.8 172.32.0.1 100.128.0.1 2606:4700::1 ::ffff:8.8.8.8 64:ff9b::808:808";
    let strict = AddressRule::default();
    for address in internal.split(' ') {
        assert!(!permits(&strict, address), "{address}");
    }
    for address in public.split(' ') {
        assert!(permits(&strict, address), "{address}");
    }
    let allowed = ["10.1.0.0/16", "::1"].map(|range| parse_range(range).unwrap()).to_vec();
    let lenient = AddressRule { allowed };
    let answers =
        ["10.1.2.3", "::ffff:10.1.2.3", "::1", "10.2.0.1"].map(|it| permits(&lenient, it));
    assert_eq!(answers, [true, true, true, false]);

    let found = ["10.1.2.3:0", "8.8.8.8:0"].map(|address| address.parse().unwrap());
    assert_eq!(strict.permitted(found).unwrap(), found[1..]);
}

fn a_waiting_message_is_redacted_and_copied(database: Database) {
    let server = database.serve_with(ALLOW);
    let receiver = Receiver::answering(Some(410));
    let hook = receiver.subscribe(&server, json!({"types": ["finding.opened"]}));
    server.submit("agent=a", review([with(leak(), json!({"title": "It logs hunter2-hunter2"}))]));
    failure(&server, &hook, 1);
    let redaction = json!({"text": "hunter2-hunter2", "reason": "A password"});
    server.call("POST", "/redactions", redaction).expect(200, "");

    let copy = Database::sqlite();
    database.command(&format!("copy --to {}", copy.url)).expect(0, "");
    receiver.0.state().status = Some(200);
    let server = copy.serve_with(ALLOW);
    assert_eq!(retry(&server, &hook, json!({})), 1);
    let title = text(&receiver.messages(1)[0]["data"]["finding"]["title"]);
    assert!(title.starts_with("It logs") && !title.contains("hunter2"), "{title}");
}

#[test]
#[ignore = "needs Python's standardwebhooks package; run scripts/test"]
fn the_python_client_accepts_a_delivery_and_no_altered_one() {
    let server = Database::sqlite().serve_with(ALLOW);
    let receiver = Receiver::answering(Some(200));
    let secret = text(&receiver.subscribe(&server, json!({}))["secret"]);
    server.submit("agent=a", review([with(leak(), json!({"title": "句柄未关闭"}))]));
    receiver.messages(1);
    let request = receiver.0.state().accepted[0].clone();
    let names = ["webhook-id", "webhook-timestamp", "webhook-signature"];
    let headers = Value::from_iter(names.map(|name| (name, request.header(name))));
    let verify = |body: &str| {
        let mut python = program("python3");
        python.arg(format!("{ROOT}/tests/python/verify_webhook.py"));
        run(python.args([&secret, &headers.to_string()]), body)
    };
    verify(&request.body).expect(0, "finding.opened");
    verify(&request.body.replace("high", "info")).expect(1, "No matching signature");
}
