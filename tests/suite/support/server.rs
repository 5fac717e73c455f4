use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};
use std::sync::{Arc, LazyLock, Mutex};

use reqwest::header::HeaderMap;
use serde_json::{Value, json};

use super::{BINARY, Database, R, Ran, eventually, items, program, run, text, wait};

pub fn http() -> &'static reqwest::Client {
    static CLIENT: LazyLock<reqwest::Client> = LazyLock::new(|| {
        let plain =
            reviewdb::cli::plain_http().no_proxy().redirect(reqwest::redirect::Policy::none());
        plain.pool_max_idle_per_host(0).build().unwrap()
    });
    &CLIENT
}

/// Killed when it is dropped.
struct Process(Child);

impl Drop for Process {
    fn drop(&mut self) {
        drop((self.0.kill(), self.0.wait()));
    }
}

/// A running `reviewdb serve`, and the headers that requests to it carry.
#[derive(Clone)]
pub struct Server {
    pub url: String,
    pub database: Database,
    process: Arc<Mutex<Process>>,
    log: Arc<Mutex<String>>,
    headers: Vec<(String, String)>,
}

#[derive(Debug)]
pub struct Reply {
    pub status: u16,
    pub headers: HeaderMap,
    pub text: String,
}

impl Server {
    pub fn start(database: &Database, command: &mut Command) -> Self {
        let mut child =
            command.env("REVIEWDB_DATABASE", &database.url).stderr(Stdio::piped()).spawn().unwrap();
        let (lines, log) =
            (BufReader::new(child.stderr.take().unwrap()).lines(), Arc::<Mutex<String>>::default());
        let written = log.clone();
        let reader = std::thread::spawn(move || {
            lines
                .map_while(Result::ok)
                .for_each(|line| written.lock().unwrap().push_str(&(line + "\n")));
        });
        let process = Arc::new(Mutex::new(Process(child)));
        let url = eventually("the server to listen", || {
            let (has_ended, log) = (reader.is_finished(), log.lock().unwrap());
            assert!(!has_ended, "the server ended: {log}");
            let line = log.lines().find(|line| line.contains("\"listening\""))?;
            Some(text(&serde_json::from_str::<Value>(line).unwrap()["url"]))
        });
        Self { url, database: database.clone(), process, log, headers: Vec::new() }
    }

    pub fn log(&self) -> String {
        self.log.lock().unwrap().clone()
    }

    pub fn pid(&self) -> String {
        self.process.lock().unwrap().0.id().to_string()
    }

    /// Sends a signal, and gives the exit code.
    pub fn stop(&self, signal: &str) -> Option<i32> {
        run(program("sh").args(["-c", &format!("kill -s {signal} {}", self.pid())]), "")
            .expect(0, "");
        self.process.lock().unwrap().0.wait().unwrap().code()
    }

    pub fn with(&self, name: &str, value: &str) -> Self {
        let mut server = self.clone();
        server.headers.push((name.into(), value.into()));
        server
    }

    pub fn bearing(&self, token: &str) -> Self {
        self.with("authorization", &format!("Bearer {token}"))
    }

    pub fn signed_in_as(self, other: &Self) -> Self {
        Self { headers: other.headers.clone(), ..self }
    }

    /// Runs a client command against this server.
    pub fn command(&self, arguments: &str, input: &str) -> Ran {
        let mut command = program(BINARY);
        let token = self
            .headers
            .iter()
            .find_map(|(_, value)| value.strip_prefix("Bearer "))
            .unwrap_or_default();
        command
            .args(arguments.split(' '))
            .env("REVIEWDB_URL", &self.url)
            .env("REVIEWDB_TOKEN", token);
        run(command.current_dir(self.database.folder()), input)
    }

    /// `path` is from the server's root. `None` where no answer came.
    pub fn try_request(&self, method: &str, path: &str, body: impl Into<Vec<u8>>) -> Option<Reply> {
        let request = http()
            .request(method.parse().unwrap(), format!("{}{path}", self.url))
            .body(body.into());
        let request =
            self.headers.iter().fold(request, |request, (name, value)| request.header(name, value));
        wait(async {
            let response = request.send().await.ok()?;
            let (status, headers) = (response.status().as_u16(), response.headers().clone());
            Some(Reply { status, headers, text: response.text().await.ok()? })
        })
    }

    #[track_caller]
    pub fn request(&self, method: &str, path: &str, body: impl Into<Vec<u8>>) -> Reply {
        self.try_request(method, path, body).unwrap_or_else(|| panic!("no answer: {}", self.log()))
    }

    /// `path` is from `/api/v1`.
    #[track_caller]
    pub fn call(&self, method: &str, path: &str, body: impl ToString) -> Reply {
        self.request(method, &format!("/api/v1{path}"), body.to_string())
    }

    #[track_caller]
    pub fn get(&self, path: &str) -> Value {
        self.call("GET", path, "").json(200)
    }

    #[track_caller]
    pub fn get_text(&self, path: &str) -> String {
        self.call("GET", path, "").expect(200, "").text
    }

    /// The items of every page of a list. `path` already has a query.
    #[track_caller]
    pub fn all(&self, path: &str) -> Value {
        let (mut page, mut all) = (self.get(path), Vec::new());
        loop {
            all.extend_from_slice(items(&page["items"]));
            let Some(cursor) = page["next_cursor"].as_str() else { return all.into() };
            page = self.get(&format!("{path}&cursor={cursor}"));
        }
    }

    /// Posts a new result to the usual review.
    #[track_caller]
    pub fn submit(&self, query: &str, body: impl ToString) -> Value {
        self.submit_to("1", query, body)
    }

    #[track_caller]
    pub fn submit_to(&self, review: &str, query: &str, body: impl ToString) -> Value {
        self.call("POST", &format!("/projects/shop/reviews/{review}/results?{query}"), body)
            .json(201)
    }

    /// Posts a result, and gives the finding of its first entry.
    #[track_caller]
    pub fn report(&self, query: &str, body: impl ToString) -> String {
        text(&self.submit(query, body)["result"]["occurrences"][0]["finding_id"])
    }

    #[track_caller]
    pub fn round(&self, number: impl std::fmt::Display) -> Value {
        self.get(&format!("{R}/rounds/{number}"))
    }

    #[track_caller]
    pub fn declare(&self, number: u32, plan: Value) -> Value {
        self.call("PUT", &format!("{R}/rounds/{number}"), plan).json(200)
    }

    #[track_caller]
    pub fn configure(&self, settings: Value) -> Value {
        self.call("PATCH", "/projects/shop", settings).json(200)
    }

    #[track_caller]
    pub fn finding(&self, id: &str) -> Value {
        self.get(&format!("/findings/{id}"))
    }

    #[track_caller]
    pub fn status(&self, id: &str) -> String {
        text(&self.finding(id)["status"])
    }

    #[track_caller]
    pub fn verdict(&self) -> String {
        text(&self.get(R)["verdict"])
    }

    #[track_caller]
    pub fn triage(&self, id: &str, status: &str) -> Value {
        let patch = json!({"status": status, "reason": "false_positive", "comment": "The gateway checks it."});
        self.call("PATCH", &format!("/findings/{id}"), patch).json(200)
    }
}

impl Reply {
    #[track_caller]
    pub fn expect(self, status: u16, words: &str) -> Self {
        assert!(
            self.status == status && self.text.contains(words),
            "wanted {status} {words}: {self:#?}"
        );
        self
    }

    #[track_caller]
    pub fn json(self, status: u16) -> Value {
        serde_json::from_str(&self.expect(status, "").text).unwrap()
    }

    pub fn header(&self, name: &str) -> &str {
        self.headers.get(name).map_or("", |value| value.to_str().unwrap())
    }
}
