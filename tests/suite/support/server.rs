//! A running server, and the requests that tests send to it.

use std::io::{BufRead, BufReader};
use std::process::{Child, ChildStderr, Command, Stdio};
use std::sync::{Arc, LazyLock, Mutex};

use reqwest::redirect::Policy;
use serde_json::{Value, json};

use super::{BINARY, Database, R, Ran, Reply, eventually, items, program, run, text, wait};

/// The client of all tests. It uses no proxy, follows no redirect and reuses no connection.
pub fn http() -> &'static reqwest::Client {
    static CLIENT: LazyLock<reqwest::Client> = LazyLock::new(|| {
        reviewdb::cli::plain_http()
            .no_proxy()
            .redirect(Policy::none())
            .pool_max_idle_per_host(0)
            .build()
            .unwrap()
    });
    &CLIENT
}

/// The text, escaped for the query of a URL.
pub fn encoded(text: &str) -> String {
    form_urlencoded::byte_serialize(text.as_bytes()).collect()
}

/// A child process that is killed when it is dropped.
pub struct Process(pub Child);

impl Drop for Process {
    fn drop(&mut self) {
        // The test may have stopped it already.
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

/// Appends each line that the server prints to `log`, until the server ends.
fn collect_log(stderr: ChildStderr, log: &Mutex<String>) {
    for line in BufReader::new(stderr).lines() {
        let Ok(line) = line else {
            break;
        };
        let mut log = log.lock().unwrap();
        log.push_str(&line);
        log.push('\n');
    }
}

/// The URL that the server listens on, once its log says so.
fn listening_url(log: &str) -> Option<String> {
    let line = log.lines().find(|line| line.contains("\"listening\""))?;
    let entry: Value = serde_json::from_str(line).unwrap();
    Some(text(&entry["url"]))
}

/// A running `reviewdb serve`, and the headers that requests to it carry. Clones share the process,
/// which is killed when the last of them is dropped.
#[derive(Clone)]
pub struct Server {
    pub url: String,
    pub database: Database,
    process: Arc<Mutex<Process>>,
    log: Arc<Mutex<String>>,
    headers: Vec<(String, String)>,
}

impl Server {
    /// Runs a `reviewdb serve` command on the database, and waits until it listens.
    pub fn start(database: &Database, command: &mut Command) -> Self {
        command.env("REVIEWDB_DATABASE", &database.url).stderr(Stdio::piped());
        let mut child = command.spawn().unwrap();
        let stderr = child.stderr.take().unwrap();
        let process = Arc::new(Mutex::new(Process(child)));

        let log = Arc::new(Mutex::new(String::new()));
        let shared_log = Arc::clone(&log);
        let log_reader = std::thread::spawn(move || collect_log(stderr, &shared_log));

        let url = eventually("the server to listen", || {
            // Asking this first makes sure that the log of a server that has ended is whole.
            let has_ended = log_reader.is_finished();
            let log = log.lock().unwrap();
            assert!(!has_ended, "the server ended: {log}");
            listening_url(&log)
        });
        Self { url, database: database.clone(), process, log, headers: Vec::new() }
    }

    /// What the server has logged so far.
    pub fn log(&self) -> String {
        self.log.lock().unwrap().clone()
    }

    pub fn pid(&self) -> String {
        self.process.lock().unwrap().0.id().to_string()
    }

    /// Sends a signal such as `TERM`, and waits for the exit code. There is none if the signal
    /// killed the server.
    pub fn stop(&self, signal: &str) -> Option<i32> {
        let kill = format!("kill -s {signal} {}", self.pid());
        run(program("sh").args(["-c", &kill]), "").expect(0, "");
        let status = self.process.lock().unwrap().0.wait().unwrap();
        status.code()
    }

    /// The same server, with one more header on every request.
    pub fn with(&self, name: &str, value: &str) -> Self {
        let mut server = self.clone();
        server.headers.push((name.into(), value.into()));
        server
    }

    /// The same server, with a bearer token on every request.
    pub fn bearing(&self, token: &str) -> Self {
        self.with("authorization", &format!("Bearer {token}"))
    }

    /// This server, with the headers of another, and so with its token.
    pub fn signed_in_as(self, other: &Self) -> Self {
        Self { headers: other.headers.clone(), ..self }
    }

    fn bearer_token(&self) -> Option<&str> {
        self.headers.iter().find_map(|(_, value)| value.strip_prefix("Bearer "))
    }

    /// Runs a client command against this server, in the database's scratch folder. `arguments` is
    /// split at spaces, and `input` goes to standard input.
    pub fn command(&self, arguments: &str, input: &str) -> Ran {
        run(&mut self.client(arguments), input)
    }

    /// The same command, yet to be run.
    pub fn client(&self, arguments: &str) -> Command {
        let mut command = program(BINARY);
        command.args(arguments.split(' '));
        command.env("REVIEWDB_URL", &self.url);
        command.env("REVIEWDB_TOKEN", self.bearer_token().unwrap_or_default());
        command.current_dir(self.database.folder());
        command
    }

    /// Like [`Self::request`], but gives `None` where no whole answer came.
    pub fn try_request(&self, method: &str, path: &str, body: impl Into<Vec<u8>>) -> Option<Reply> {
        let url = format!("{}{path}", self.url);
        let mut request = http().request(method.parse().unwrap(), url).body(body.into());
        for (name, value) in &self.headers {
            request = request.header(name, value);
        }
        wait(async {
            let response = request.send().await.ok()?;
            let status = response.status().as_u16();
            let headers = response.headers().clone();
            let text = response.text().await.ok()?;
            Some(Reply { status, headers, text })
        })
    }

    /// Sends bytes to a path that starts at the server's root.
    #[track_caller]
    pub fn request(&self, method: &str, path: &str, body: impl Into<Vec<u8>>) -> Reply {
        match self.try_request(method, path, body) {
            Some(reply) => reply,
            None => panic!("no answer: {}", self.log()),
        }
    }

    /// Sends text or JSON to a path that starts after `/api/v1`, as do the paths of the methods
    /// below.
    #[track_caller]
    pub fn call(&self, method: &str, path: &str, body: impl ToString) -> Reply {
        self.request(method, &format!("/api/v1{path}"), body.to_string())
    }

    /// The JSON of a GET that must succeed.
    #[track_caller]
    pub fn get(&self, path: &str) -> Value {
        self.call("GET", path, "").json(200)
    }

    /// The body of a GET that must succeed.
    #[track_caller]
    pub fn get_text(&self, path: &str) -> String {
        self.call("GET", path, "").expect(200, "").text
    }

    /// The items of every page of a list, as one array. `path` must already have a query.
    #[track_caller]
    pub fn all(&self, path: &str) -> Value {
        let mut all_items = Vec::new();
        let mut page = self.get(path);
        loop {
            all_items.extend_from_slice(items(&page["items"]));
            let Some(cursor) = page["next_cursor"].as_str() else {
                return Value::Array(all_items);
            };
            page = self.get(&format!("{path}&cursor={cursor}"));
        }
    }

    /// Posts a new result to the usual review, and gives the answer.
    #[track_caller]
    pub fn submit(&self, query: &str, body: impl ToString) -> Value {
        self.submit_to("1", query, body)
    }

    /// Posts a new result to any review of the project `shop`, and gives the answer.
    #[track_caller]
    pub fn submit_to(&self, review: &str, query: &str, body: impl ToString) -> Value {
        let path = format!("/projects/shop/reviews/{review}/results?{query}");
        self.call("POST", &path, body).json(201)
    }

    /// Posts a new result to the usual review, and gives the id of its first entry's finding.
    #[track_caller]
    pub fn report(&self, query: &str, body: impl ToString) -> String {
        let answer = self.submit(query, body);
        text(&answer["result"]["occurrences"][0]["finding_id"])
    }

    /// Gets a round of the usual review, by its number or as `"latest"`.
    #[track_caller]
    pub fn round(&self, number: impl std::fmt::Display) -> Value {
        self.get(&format!("{R}/rounds/{number}"))
    }

    /// Declares a round of the usual review, and gives the round.
    #[track_caller]
    pub fn declare(&self, number: u32, plan: Value) -> Value {
        self.call("PUT", &format!("{R}/rounds/{number}"), plan).json(200)
    }

    /// Changes settings of the project `shop`, and gives the project.
    #[track_caller]
    pub fn configure(&self, settings: Value) -> Value {
        self.call("PATCH", "/projects/shop", settings).json(200)
    }

    /// Gets a finding, with its occurrences and history.
    #[track_caller]
    pub fn finding(&self, id: &str) -> Value {
        self.get(&format!("/findings/{id}"))
    }

    /// The status of a finding.
    #[track_caller]
    pub fn status(&self, id: &str) -> String {
        text(&self.finding(id)["status"])
    }

    /// The verdict of the usual review.
    #[track_caller]
    pub fn verdict(&self) -> String {
        text(&self.get(R)["verdict"])
    }

    /// Sets the status of a finding as a person would, and gives the finding.
    #[track_caller]
    pub fn triage(&self, id: &str, status: &str) -> Value {
        let patch = json!({
            "status": status,
            "reason": "false_positive",
            "comment": "The gateway checks it.",
        });
        self.call("PATCH", &format!("/findings/{id}"), patch).json(200)
    }
}
