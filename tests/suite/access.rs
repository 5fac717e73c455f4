//! Who may do what.

use std::net::TcpListener;

use serde_json::{Value, json};

use crate::support::*;

on_both!(
    without_tokens_only_this_machine_is_served,
    every_route_checks_every_role,
    another_project_is_invisible,
    tokens_take_effect_at_once,
    an_agent_speaks_only_for_itself,
);

fn without_tokens_only_this_machine_is_served(database: Database) {
    database.command("serve --listen 0.0.0.0:0").expect(2, "token create");

    // Each of these headers shows that a request to loopback started somewhere else.
    let server = database.serve();
    let foreign_headers = [
        ("host", "rebound.example.com"),
        ("origin", "https://example.com"),
        ("sec-fetch-site", "cross-site"),
        ("x-forwarded-for", "192.0.2.1"),
    ];
    for (name, value) in foreign_headers {
        let foreigner = server.with(name, value);
        foreigner.call("POST", &format!("{R}/results?agent=a"), "[]").expect(403, "");
        foreigner.call("GET", "/projects", "").expect(403, "");
    }
    assert_eq!(database.rows(), 0);

    let local_page = server.with("host", "localhost:1").with("origin", "http://localhost:1");
    local_page.submit("agent=a", "[]");
}

/// One operation of the API. Its route still has its placeholders, as in `/findings/{id}`.
struct Operation {
    method: String,
    route: String,
}

/// Every operation in `openapi.yaml`.
fn operations() -> Vec<Operation> {
    let yaml = std::fs::read_to_string(format!("{ROOT}/openapi.yaml")).unwrap();
    let description: Value = yaml_serde::from_str(&yaml).unwrap();
    let mut operations = Vec::new();
    for (route, methods) in description["paths"].as_object().unwrap() {
        for method in methods.as_object().unwrap().keys() {
            operations.push(Operation { method: method.to_uppercase(), route: route.clone() });
        }
    }
    operations
}

impl Operation {
    /// The route, filled in for the usual review with ids from the answer to a posted result.
    fn path(&self, posted: &Value) -> String {
        let id = if self.route.contains("/results/") {
            &posted["result"]["id"]
        } else {
            &posted["result"]["occurrences"][0]["finding_id"]
        };
        self.route
            .replace("{project}", "shop")
            .replace("{review}", "1")
            .replace("{n}", "1")
            .replace("{id}", &text(id))
    }

    fn last_segment(&self) -> &str {
        self.route.rsplit('/').next().unwrap()
    }

    /// The roles are written down apart from `openapi.yaml`, so that a mistake there shows.
    fn roles_besides_admin(&self) -> &'static [&'static str] {
        match (self.method.as_str(), self.last_segment()) {
            _ if self.route.contains("/webhooks") => &[],
            ("GET", _) => &["read", "submit", "triage"],
            ("POST", "results" | "rounds") | ("PUT", "verbose" | "{n}" | "diff") => &["submit"],
            ("PATCH", "{review}" | "{id}") => &["submit", "triage"],
            ("POST", "merge" | "split" | "override" | "retract" | "suppressions")
            | ("DELETE", "{id}" | "override") => &["triage"],
            _ => &[],
        }
    }
}

/// The server, as seen with a new token that is named after its role.
fn with_role(server: &Server, role: &str) -> Server {
    let token = server.database.token(&format!("--name {role} --role {role}"));
    server.bearing(&token)
}

fn every_route_checks_every_role(database: Database) {
    let server = database.serve();
    let posted = server.submit("agent=a", review([injection()]));
    let reader = with_role(&server, "read");
    let submitter = with_role(&server, "submit");
    let triager = with_role(&server, "triage");
    let admin = with_role(&server, "admin");
    let callers =
        [("read", &reader), ("submit", &submitter), ("triage", &triager), ("admin", &admin)];

    let operations = operations();
    assert!(operations.len() > 30);
    for operation in operations {
        let method = &operation.method;
        let path = operation.path(&posted);

        // Without a good token, only the probes answer.
        let is_probe = operation.route == "/healthz" || operation.route == "/readyz";
        let expected_status = if is_probe { 200 } else { 401 };
        for stranger in [server.clone(), server.bearing("wrong")] {
            let status = stranger.request(method, &path, "{}").status;
            assert_eq!(status, expected_status, "{method} {path}");
        }

        // The empty body may be refused, but only a role that is not allowed gets a 403.
        for (role, caller) in callers {
            let status = caller.request(method, &path, "{}").status;
            let is_allowed = role == "admin" || operation.roles_besides_admin().contains(&role);
            assert!(status < 500 && status != 401, "{method} {path} as {role}: {status}");
            assert_eq!(status != 403, is_allowed, "{method} {path} as {role}: {status}");
        }

        // Every operation refuses a parameter that it does not know.
        admin.request(method, &format!("{path}?colour=red"), "{}").expect(400, "colour");
    }
}

/// Calls each operation whose route names something, on the review that `posted` went to.
fn assert_operations_are_refused(outsider: &Server, posted: &Value) {
    for operation in operations() {
        let Operation { method, route } = &operation;
        if !route.contains('{') {
            continue;
        }
        let body = match operation.last_segment() {
            "merge" => json!({"into": uuid::Uuid::nil()}),
            "split" => json!({"occurrences": []}),
            "retract" => json!({"reason": "x"}),
            _ => json!({"comment": "x"}),
        };
        let status = outsider.request(method, &operation.path(posted), body.to_string()).status;
        // What needs a right in the project is refused by its name, whether it exists or not.
        let needs_a_right = method != "GET" || route.contains("/webhooks");
        let is_refused =
            status == 404 || (status == 403 && needs_a_right && route.contains("{project}"));
        assert!(is_refused, "{method} {route}: {status}");
    }
}

/// Checks that no list has any of the words, even when it is asked for the project `shop`.
fn assert_lists_omit(outsider: &Server, words: &[&str]) {
    let filterable_lists = [
        "findings?",
        "findings?format=csv&",
        "findings?q=injection&",
        "trends?group_by=agent&",
        "stats/agents?",
        "stats/hotspots?",
        "events?",
    ];
    let mut paths = vec!["/projects?".to_owned()];
    for list in filterable_lists {
        paths.push(format!("/{list}"));
        paths.push(format!("/{list}project=shop"));
    }
    for path in paths {
        let reply = outsider.call("GET", &path, "");
        assert!([200, 404].contains(&reply.status), "{reply:?}");
        for word in words {
            assert!(!reply.text.contains(word), "{reply:?}");
        }
    }
}

fn another_project_is_invisible(database: Database) {
    let server = database.serve();
    let posted = server.submit("agent=hidden", review([injection()]));
    let id = &finding_ids(&posted)[0];
    let own_results = "/projects/own/reviews/7/results?agent=b";
    server.call("POST", own_results, review([race()])).expect(201, "");
    let outsider = server.bearing(&database.token("--name outsider --role admin --project own"));

    let rows_before = database.rows();
    assert_operations_are_refused(&outsider, &posted);
    assert_eq!(database.rows(), rows_before);

    // Lists and statistics hold only the outsider's own project.
    assert_lists_omit(&outsider, &["hidden", "orders", id, "\"shop\""]);
    assert_eq!(outsider.get("/stats/reviews")["total"]["reviews"], 1);
    assert_eq!(rows(&outsider.get("/findings")["items"], "project"), ["own"]);
    let events = outsider.call("GET", &format!("/events?finding={id}"), "");
    assert!([200, 404].contains(&events.status), "{events:?}");
    assert!(!events.text.contains("hidden"));

    // The dashboard and redaction do not reach the other project either.
    outsider.request("GET", &format!("/findings/{id}"), "").expect(404, "");
    outsider.request("GET", "/projects/shop", "").expect(404, "");
    let redaction = outsider.call("POST", "/redactions", json!({"text": "coupon_code"})).json(200);
    assert_eq!(redaction["reviews"], 0);
}

fn tokens_take_effect_at_once(database: Database) {
    let server = database.serve();

    // The first token closes the running server to strangers, and its name goes on what it writes.
    let token = database.token("--name ci --role submit --expires 90d");
    let ci = server.bearing(&token);
    server.call("GET", "/projects", "").expect(401, "Bearer");
    assert_eq!(ci.submit("agent=a", "[]")["result"]["submitted_by"], "ci");
    assert_eq!(rows(&ci.get("/events?project=shop")["items"], "actor"), ["ci", "ci"]);
    database.command("token create --name ci --role read").expect(2, "ci");

    // The secret is neither listed nor stored.
    let listed = database.command("token list").expect(0, "expires 20");
    assert!(!listed.out.contains(&token));
    let count_secrets = format!("SELECT COUNT(*) FROM tokens WHERE hash LIKE '%{token}%'");
    assert_eq!(database.number(&count_secrets), 0);

    // Revoking the last token does not open the server again.
    database.command("token revoke ci").expect(0, "Revoked");
    ci.call("GET", "/projects", "").expect(401, "revoked");
    server.call("GET", "/projects", "").expect(401, "");
    database.assert_intact();

    // A token stops working when it expires.
    let short_lived = server.bearing(&database.token("--name brief --role read --expires 1h"));
    short_lived.get("/projects");
    database.execute("UPDATE tokens SET expires_at = 1");
    short_lived.call("GET", "/projects", "").expect(401, "expired");

    // Requests are logged without the secret.
    assert!(server.log().contains("/api/v1/projects"));
    assert!(!server.log().contains(&token));
}

fn an_agent_speaks_only_for_itself(database: Database) {
    let server = database.serve();
    server.declare(1, json!({"agents": ["a", "b"]}));
    let others_id = server.report("agent=b", review([leak()]));
    let agent = server.bearing(&database.token("--name a --role admin --agent a"));
    agent.call("POST", &format!("{R}/results?agent=b"), "[]").expect(403, "cannot speak for b");

    // Even as an admin, an agent cannot clear its own finding or drop another agent.
    let own_id = agent.report("", review([injection()]));
    let dismissal = json!({"status": "dismissed", "reason": "wont_fix"});
    let approval = json!({"verdict": "APPROVED", "reason": "Trust me"});
    let refused = [
        ("PATCH", format!("/findings/{own_id}"), dismissal),
        ("POST", format!("/findings/{own_id}/merge"), json!({"into": others_id})),
        ("POST", format!("{R}/rounds/1/override"), approval),
        ("POST", "/projects/shop/suppressions".into(), json!({"agent": "a", "reason": "wont_fix"})),
        ("PUT", format!("{R}/rounds/1"), json!({"agents": ["a"]})),
    ];
    for (method, path, body) in refused {
        agent.call(method, &path, body).expect(403, "");
    }

    assert_eq!(agent.triage(&others_id, "dismissed")["status"], "dismissed");
}

fn get_trends_from_grafana(server: &Server) -> Reply {
    server.with("origin", "https://grafana.example.com").call("GET", "/trends", "")
}

#[test]
fn other_origins_may_call_only_when_named() {
    let database = Database::sqlite();
    let reply = get_trends_from_grafana(&database.serve());
    assert_eq!(reply.header("access-control-allow-origin"), "");

    let server = database.serve_with(&["--cors-origin", "https://grafana.example.com/"]);
    let reply = get_trends_from_grafana(&server).expect(200, "series");
    assert_eq!(reply.header("access-control-allow-origin"), "https://grafana.example.com");
}

#[test]
fn a_database_password_is_never_printed() {
    // The listener is dropped at once, so nothing answers at its address.
    let closed = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap();
    let unreachable = format!("postgres://u:hunter2@{closed}/db");
    let malformed = "postgres://u:hunter2@[/db";
    let unsupported = "mysql://u:hunter2@db";
    let commands = [("serve --listen 127.0.0.1:0", 2), ("verify", 2), ("serve --help", 0)];
    for url in [&unreachable, malformed, unsupported] {
        for (command, code) in commands {
            let ran = Database::at(url).command(command).expect(code, "");
            assert!(!ran.out.contains("hunter2"), "{ran:?}");
            assert!(!ran.err.contains("hunter2"), "{ran:?}");
        }
    }
}
