//! Who may do what.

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
    let server = database.serve();
    let foreign = [
        ("host", "rebound.example.com"),
        ("origin", "https://example.com"),
        ("sec-fetch-site", "cross-site"),
        ("x-forwarded-for", "192.0.2.1"),
    ];
    for (name, value) in foreign {
        server
            .with(name, value)
            .call("POST", &format!("{R}/results?agent=a"), "[]")
            .expect(403, "");
        server.with(name, value).call("GET", "/projects", "").expect(403, "");
    }
    assert_eq!(database.rows(), 0);
    server.with("host", "localhost:1").with("origin", "http://localhost:1").submit("agent=a", "[]");
}

/// Every operation in `openapi.yaml`, as its method and path.
fn operations() -> Vec<(String, String)> {
    let description: Value =
        yaml_serde::from_str(&std::fs::read_to_string(format!("{ROOT}/openapi.yaml")).unwrap())
            .unwrap();
    let paths = description["paths"].as_object().unwrap().iter();
    paths
        .flat_map(|(path, methods)| {
            methods.as_object().unwrap().keys().map(|method| (method.to_uppercase(), path.clone()))
        })
        .collect()
}

/// The path with ids from the answer to a posted result.
fn filled(path: &str, posted: &Value) -> String {
    let id = if path.contains("/results/") {
        &posted["result"]["id"]
    } else {
        &posted["result"]["occurrences"][0]["finding_id"]
    };
    path.replace("{project}", "shop")
        .replace("{review}", "1")
        .replace("{n}", "1")
        .replace("{id}", &text(id))
}

/// Written down apart from the description, so that a mistake there shows.
fn roles_besides_admin(method: &str, path: &str) -> &'static [&'static str] {
    match (method, path.rsplit('/').next().unwrap()) {
        ("GET", _) => &["read", "submit", "triage"],
        ("POST", "results") | ("PUT", "verbose" | "{n}" | "diff") => &["submit"],
        ("PATCH", "{review}") => &["submit", "triage"],
        ("POST", "merge" | "split" | "override" | "suppressions")
        | ("PATCH" | "DELETE", "{id}") => &["triage"],
        _ => &[],
    }
}

fn every_route_checks_every_role(database: Database) {
    let server = database.serve();
    let posted = server.submit("agent=a", review([injection()]));
    let tokens = ["read", "submit", "triage", "admin"]
        .map(|role| (role, database.token(&format!("--name {role} --role {role}"))));
    assert!(operations().len() > 30);
    for (method, route) in operations() {
        let (path, is_probe) = (filled(&route, &posted), route == "/healthz" || route == "/readyz");
        for stranger in [server.clone(), server.bearing("wrong")] {
            assert_eq!(
                stranger.request(&method, &path, "{}").status,
                if is_probe { 200 } else { 401 },
                "{method} {path}"
            );
        }
        for (role, token) in &tokens {
            let status = server.bearing(token).request(&method, &path, "{}").status;
            let is_allowed =
                *role == "admin" || roles_besides_admin(&method, &route).contains(role);
            assert!(
                status < 500 && status != 401 && (status != 403) == is_allowed,
                "{method} {path} as {role}: {status}"
            );
        }
        server
            .bearing(&tokens[3].1)
            .request(&method, &format!("{path}?colour=red"), "{}")
            .expect(400, "colour");
    }
}

fn another_project_is_invisible(database: Database) {
    let server = database.serve();
    let posted = server.submit("agent=hidden", review([injection()]));
    server
        .call("POST", "/projects/own/reviews/7/results?agent=b", review([race()]))
        .expect(201, "");
    let outsider = server.bearing(&database.token("--name outsider --role admin --project own"));
    let before = database.rows();
    for (method, route) in operations() {
        let body = match route.rsplit('/').next().unwrap() {
            "merge" => json!({"into": uuid::Uuid::nil()}),
            "split" => json!({"occurrences": []}),
            _ => json!({"comment": "x"}),
        };
        if route.contains('{') {
            let status =
                outsider.request(&method, &filled(&route, &posted), body.to_string()).status;
            assert!(
                status == 404 || (status == 403 && method != "GET" && route.contains("{project}")),
                "{method} {route}: {status}"
            );
        }
    }
    assert_eq!(database.rows(), before);
    let id = text(&posted["result"]["occurrences"][0]["finding_id"]);
    let lists = [
        "projects?",
        "findings?",
        "findings?format=csv&",
        "findings?q=injection&",
        "trends?group_by=agent&",
        "stats/agents?",
        "stats/hotspots?",
        "events?",
    ];
    for list in lists {
        for project in
            ["", "project=shop"].iter().filter(|project| project.is_empty() || list != "projects?")
        {
            let answer = outsider.call("GET", &format!("/{list}{project}"), "");
            assert!(
                [200, 404].contains(&answer.status)
                    && !["hidden", "orders", &id, "\"shop\""]
                        .iter()
                        .any(|word| answer.text.contains(word)),
                "{answer:?}"
            );
        }
    }
    assert_eq!(outsider.get("/stats/reviews")["total"]["reviews"], 1);
    assert_eq!(rows(&outsider.get("/findings")["items"], "project"), ["own"]);
    assert!(!outsider.call("GET", &format!("/events?finding={id}"), "").text.contains("hidden"));
    outsider.request("GET", &format!("/findings/{id}"), "").expect(404, "");
    outsider.request("GET", "/projects/shop", "").expect(404, "");
    assert_eq!(
        outsider.call("POST", "/redactions", json!({"text": "coupon_code"})).json(200)["reviews"],
        0
    );
}

fn tokens_take_effect_at_once(database: Database) {
    let server = database.serve();
    let token = database.token("--name ci --role submit --expires 90d");
    server.call("GET", "/projects", "").expect(401, "Bearer");
    assert_eq!(server.bearing(&token).submit("agent=a", "[]")["result"]["submitted_by"], "ci");
    assert_eq!(
        rows(&server.bearing(&token).get("/events?project=shop")["items"], "actor"),
        ["ci", "ci"]
    );
    database.command("token create --name ci --role read").expect(2, "ci");
    assert!(!database.command("token list").expect(0, "expires 20").out.contains(&token));
    assert_eq!(
        database.number(&format!("SELECT COUNT(*) FROM tokens WHERE hash LIKE '%{token}%'")),
        0
    );
    database.command("token revoke ci").expect(0, "Revoked");
    server.bearing(&token).call("GET", "/projects", "").expect(401, "revoked");
    server.call("GET", "/projects", "").expect(401, "");
    database.assert_intact();
    let brief = server.bearing(&database.token("--name brief --role read --expires 1h"));
    brief.get("/projects");
    database.execute("UPDATE tokens SET expires_at = 1");
    brief.call("GET", "/projects", "").expect(401, "expired");
    assert!(server.log().contains("/api/v1/projects") && !server.log().contains(&token));
}

fn an_agent_speaks_only_for_itself(database: Database) {
    let server = database.serve();
    server.declare(1, json!({"agents": ["a", "b"]}));
    let others = server.report("agent=b", review([leak()]));
    let agent = server.bearing(&database.token("--name a --role admin --agent a"));
    agent.call("POST", &format!("{R}/results?agent=b"), "[]").expect(403, "cannot speak for b");
    let own = agent.report("", review([injection()]));
    let refused = [
        ("PATCH", format!("/findings/{own}"), json!({"status": "dismissed", "reason": "wont_fix"})),
        ("POST", format!("/findings/{own}/merge"), json!({"into": others})),
        (
            "POST",
            format!("{R}/rounds/1/override"),
            json!({"verdict": "APPROVED", "reason": "Trust me"}),
        ),
        ("POST", "/projects/shop/suppressions".into(), json!({"agent": "a", "reason": "wont_fix"})),
        ("PUT", format!("{R}/rounds/1"), json!({"agents": ["a"]})),
    ];
    for (method, path, body) in refused {
        agent.call(method, &path, body).expect(403, "");
    }
    assert_eq!(agent.triage(&others, "dismissed")["status"], "dismissed");
}

#[test]
fn other_origins_may_call_only_when_named() {
    let database = Database::sqlite();
    let grafana = |server: &Server| {
        server.with("origin", "https://grafana.example.com").call("GET", "/trends", "")
    };
    assert_eq!(grafana(&database.serve()).header("access-control-allow-origin"), "");
    let reply = grafana(&database.serve_with(&["--cors-origin", "https://grafana.example.com/"]))
        .expect(200, "series");
    assert_eq!(reply.header("access-control-allow-origin"), "https://grafana.example.com");
}

#[test]
fn a_database_password_is_never_printed() {
    let closed = std::net::TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap();
    for url in [
        format!("postgres://u:hunter2@{closed}/db"),
        "postgres://u:hunter2@[/db".into(),
        "mysql://u:hunter2@db".into(),
    ] {
        for (command, code) in
            [("serve --listen 127.0.0.1:0", 2), ("verify", 2), ("serve --help", 0)]
        {
            let ran = Database::at(&url).command(command).expect(code, "");
            assert!(!ran.out.contains("hunter2") && !ran.err.contains("hunter2"), "{ran:?}");
        }
    }
}
