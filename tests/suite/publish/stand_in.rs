//! A stand-in for GitHub that keeps one pull request, and refuses what GitHub is known to refuse.
//!
//! With `REVIEWDB_TEST_GITHUB_LOG` set, it appends each request to that file as a line of JSON, to
//! be checked against GitHub's own descriptions of its APIs.

use std::collections::BTreeMap;
use std::io::Write;

use axum::http::Response;
use serde_json::{Value, json};

use crate::support::{Request, items, text, with};

pub const TOKEN: &str = "ghs_stand_in";
pub const BOT: &str = "github-actions[bot]";
/// Far below GitHub's, so that every list has several pages.
const PAGE_SIZE: usize = 3;
/// Each changed file has one hunk, from its first line to this one.
const LAST_LINE: u64 = 2_000;

#[derive(Clone, Copy)]
pub enum Fault {
    /// 403 with `retry-after`.
    SecondaryLimit,
    /// 429 with no calls left until the reset.
    PrimaryLimit,
    /// An error of this type, with 200.
    Graphql(&'static str),
    /// The call is carried out, and answered with 502.
    LostAnswer,
    NoPermission,
}

#[derive(Default)]
pub struct GitHub {
    pub pull: Value,
    pub files: Vec<&'static str>,
    /// Its patches show these files, and yet it takes no comment on them.
    pub too_large: Vec<&'static str>,
    pub conversation: Vec<Value>,
    pub inline: Vec<Value>,
    /// Who resolved each thread, by its first comment.
    pub resolved: BTreeMap<u64, String>,
    pub statuses: Vec<Value>,
    pub reviews: usize,
    /// Whom the token is of. `None` is the token of Actions.
    pub owner_of_token: Option<&'static str>,
    pub may_not_resolve: bool,
    /// Each strikes once, at the first request whose method, path or body holds its words.
    pub faults: Vec<(&'static str, Fault)>,
    /// After the next write, no request is answered.
    pub hangs_after_write: bool,
    pub is_hanging: bool,
    pub writes: usize,
    pub last_id: u64,
}

type Answer = (u16, Value);

impl GitHub {
    pub fn answer(&mut self, request: Request) -> Option<Response<String>> {
        assert_eq!(request.header("authorization"), format!("Bearer {TOKEN}"));
        assert_eq!(request.header("x-github-api-version"), "2022-11-28");
        assert!(request.header("user-agent").starts_with("reviewdb/"));
        let body: Value = serde_json::from_str(&request.body).unwrap_or_default();
        log(&request, &body);
        let line = format!("{} {} {}", request.method, request.uri.path(), request.body);
        let fault = self.faults.iter().position(|(words, _)| line.contains(words));
        let fault = fault.map(|index| self.faults.remove(index).1);

        let mut response = Response::builder();
        let limited = json!({"message": "You have exceeded a rate limit."});
        let writes = self.writes;
        let (status, mut answer) = match fault {
            None => self.route(&request, &body),
            Some(Fault::SecondaryLimit) => {
                response = response.header("retry-after", 1);
                (403, limited)
            }
            Some(Fault::PrimaryLimit | Fault::Graphql("RATE_LIMITED")) => {
                response = response
                    .header("x-ratelimit-remaining", 0)
                    .header("x-ratelimit-reset", chrono::Utc::now().timestamp());
                let in_graphql = json!({"errors": [{"type": "RATE_LIMITED", "message": "Wait."}]});
                if line.contains("graphql") { (200, in_graphql) } else { (429, limited) }
            }
            Some(Fault::Graphql(kind)) => graphql_error(kind),
            Some(Fault::LostAnswer) => (502, json!(self.route(&request, &body).0)),
            Some(Fault::NoPermission) => no_permission(),
        };
        self.is_hanging |= self.hangs_after_write && self.writes > writes;
        if self.is_hanging {
            return None;
        }
        if let Value::Array(all) = &answer {
            let query = request.uri.query().unwrap_or_default();
            let page = query.split_once("&page=").map_or(1, |(_, page)| page.parse().unwrap());
            if page * PAGE_SIZE < all.len() {
                let url =
                    format!("http://{}{}?per_page=100", request.header("host"), request.uri.path());
                let link = format!(
                    "<{url}&page=1>; rel=\"first\", <{url}&page={}>; rel=\"next\"",
                    page + 1
                );
                response = response.header("link", link);
            }
            answer = all.iter().skip((page - 1) * PAGE_SIZE).take(PAGE_SIZE).cloned().collect();
        }
        Some(response.status(status).body(answer.to_string()).unwrap())
    }

    fn route(&mut self, request: &Request, body: &Value) -> Answer {
        let path = request.uri.path();
        if path == "/api/graphql" {
            return self.graphql(&text(&body["query"]), &body["variables"]);
        }
        if path == "/api/v3/user" {
            return self.owner_of_token.map_or(no_permission(), |it| (200, json!({"login": it})));
        }
        if text(&body["body"]).chars().count() > 65_536 {
            return invalid("Body is too long");
        }
        let path = path.strip_prefix("/api/v3/repos/acme/shop/").unwrap_or_default();
        let segments: Vec<_> = path.split('/').collect();
        if request.method == "GET" {
            return self.read(&segments);
        }
        let answer = self.write(&request.method, &segments, body);
        self.writes += usize::from(answer.0 < 300);
        answer
    }

    fn read(&self, segments: &[&str]) -> Answer {
        let answer = match segments {
            ["pulls", "1"] => self.pull.clone(),
            ["pulls", "1", "files"] => {
                let patch = format!("@@ -1,2 +1,{LAST_LINE} @@ fn main()\n+x");
                self.files.iter().map(|name| json!({"filename": name, "patch": patch})).collect()
            }
            ["pulls", "1", "comments"] => json!(self.inline),
            ["issues", "1", "comments"] => json!(self.conversation),
            ["collaborators", "maintainer" | "the-owner" | "coder%5Bbot%5D", "permission"] => {
                json!({"permission": "write"})
            }
            ["collaborators", "visitor", "permission"] => json!({"permission": "read"}),
            ["commits", sha, "status"] => {
                let latest = self.statuses.iter().rfind(|status| status["sha"] == *sha);
                json!({"statuses": Vec::from_iter(latest)})
            }
            _ => return (404, json!({"message": "Not Found"})),
        };
        (200, answer)
    }

    fn write(&mut self, method: &str, segments: &[&str], body: &Value) -> Answer {
        let author = self.login();
        match (method, segments) {
            ("POST", ["issues", "1", "comments"]) => self.say(author, &text(&body["body"])),
            ("PATCH", ["issues", "comments", id]) => {
                let comment = self.conversation.iter_mut().find(|it| text(&it["id"]) == *id);
                comment.unwrap()["body"] = body["body"].clone();
            }
            ("DELETE", ["issues", "comments", id]) => {
                self.conversation.retain(|it| text(&it["id"]) != *id);
            }
            ("DELETE", ["pulls", "comments", id]) => {
                self.inline.retain(|it| text(&it["id"]) != *id)
            }
            ("POST", ["pulls", "1", "reviews"]) => {
                assert_eq!(body["event"], "COMMENT");
                let comments = items(&body["comments"]);
                assert!(comments.len() <= 30 && comments.iter().all(|it| it["line"].is_u64()));
                if let Some(why) = comments.iter().find_map(|it| self.why_refused(it, body)) {
                    return invalid(why);
                }
                self.reviews += 1;
                comments.iter().for_each(|comment| self.add_inline(author, comment.clone()));
            }
            ("POST", ["pulls", "1", "comments"]) => match self.why_refused(body, body) {
                Some(why) => return (422, json!({"errors": [{"code": "custom", "message": why}]})),
                None => self.add_inline(author, body.clone()),
            },
            ("POST", ["pulls", "1", "comments", id, "replies"]) => {
                self.reply(id.parse().unwrap(), author, &text(&body["body"]));
            }
            ("POST", ["statuses", sha]) => {
                if sha.len() != 40 || text(&body["description"]).chars().count() > 140 {
                    return invalid("Validation Failed");
                }
                self.statuses.push(with(body.clone(), json!({"sha": sha})));
            }
            _ => return (404, json!({"message": "Not Found"})),
        }
        (201, json!({}))
    }

    fn why_refused(&self, comment: &Value, call: &Value) -> Option<&'static str> {
        let path = text(&comment["path"]);
        let line = comment["line"].as_u64();
        if call["commit_id"] != self.pull["head"]["sha"] {
            Some("The commitOID is not part of the pull request")
        } else if !self.files.contains(&path.as_str()) {
            Some("Path could not be resolved")
        } else if self.too_large.contains(&path.as_str()) {
            Some("path diff too large")
        } else if comment["subject_type"] == "file" {
            None
        } else if !line.is_some_and(|line| (1..=LAST_LINE).contains(&line)) {
            Some("Line could not be resolved")
        } else if comment["start_line"].as_u64() >= line {
            Some("Start position could not be resolved")
        } else {
            None
        }
    }

    fn graphql(&mut self, query: &str, variables: &Value) -> Answer {
        if query.contains("viewer {") {
            return (200, json!({"data": {"viewer": {"login": "github-actions"}}}));
        }
        if query.starts_with("mutation") {
            if self.may_not_resolve {
                return graphql_error("FORBIDDEN");
            }
            let id = text(&variables["id"]).strip_prefix("PRRT_").unwrap().parse().unwrap();
            if query.contains("unresolve") {
                self.resolved.remove(&id);
            } else {
                self.resolved.insert(id, self.login().to_owned());
            }
            self.writes += 1;
            return (200, json!({"data": {}}));
        }
        let mut threads = Vec::new();
        for id in self.first_comments().iter().map(|it| it["id"].as_u64().unwrap()) {
            let resolver = self.resolved.get(&id);
            threads.push(json!({
                "id": format!("PRRT_{id}"),
                "isResolved": resolver.is_some(),
                "viewerCanResolve": resolver.is_none() && !self.may_not_resolve,
                "viewerCanUnresolve": resolver.is_some() && !self.may_not_resolve,
                "resolvedBy": resolver.map(|login| json!({"login": login})),
                "comments": {"nodes": [{"fullDatabaseId": id.to_string()}]},
            }));
        }
        let start = variables["after"].as_str().map_or(0, |cursor| cursor.parse().unwrap());
        let end = threads.len().min(start + PAGE_SIZE);
        let page = json!({
            "pageInfo": {"hasNextPage": end < threads.len(), "endCursor": end.to_string()},
            "nodes": threads[start..end],
        });
        (200, json!({"data": {"repository": {"pullRequest": {"reviewThreads": page}}}}))
    }

    fn login(&self) -> &'static str {
        self.owner_of_token.unwrap_or(BOT)
    }

    pub fn first_comments(&self) -> Vec<&Value> {
        self.inline.iter().filter(|comment| comment["in_reply_to_id"].is_null()).collect()
    }

    pub fn say(&mut self, author: &str, body: &str) {
        let comment = self.new_comment(author, json!({"body": body}));
        self.conversation.push(comment);
    }

    pub fn reply(&mut self, first_comment: u64, author: &str, body: &str) {
        assert!(self.first_comments().iter().any(|comment| comment["id"] == first_comment));
        self.add_inline(author, json!({"body": body, "in_reply_to_id": first_comment}));
    }

    pub fn add_inline(&mut self, author: &str, fields: Value) {
        let comment = self.new_comment(author, fields);
        self.inline.push(comment);
    }

    fn new_comment(&mut self, author: &str, fields: Value) -> Value {
        self.last_id += 1;
        let own = json!({
            "id": self.last_id,
            "user": {"login": author},
            "created_at": chrono::Utc::now().to_rfc3339_opts(chrono::SecondsFormat::Secs, true),
            "html_url": format!("https://github.example/acme/shop/pull/1#r{}", self.last_id),
        });
        with(fields, own)
    }
}

fn invalid(why: &str) -> Answer {
    (422, json!({"message": "Unprocessable Entity", "errors": [why]}))
}

fn no_permission() -> Answer {
    (403, json!({"message": "Resource not accessible by integration"}))
}

fn graphql_error(kind: &str) -> Answer {
    (200, json!({"data": null, "errors": [{"type": kind, "message": "Something went wrong."}]}))
}

fn log(request: &Request, body: &Value) {
    let Ok(path) = std::env::var("REVIEWDB_TEST_GITHUB_LOG") else { return };
    let entry = json!({"method": request.method, "uri": request.uri.to_string(), "body": body});
    let mut file = std::fs::File::options().create(true).append(true).open(path).unwrap();
    file.write_all(format!("{entry}\n").as_bytes()).unwrap();
}
