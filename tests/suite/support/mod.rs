//! Real databases, the real binary, and builders for what agents send.

mod database;
mod documents;
mod server;

use std::process::{Command, Stdio};
use std::sync::LazyLock;
use std::time::{Duration, Instant};

use serde_json::Value;

pub use self::database::Database;
pub use self::documents::*;
pub use self::server::{Reply, Server, http};

pub const BINARY: &str = env!("CARGO_BIN_EXE_reviewdb");
pub const ROOT: &str = env!("CARGO_MANIFEST_DIR");

/// The review that most tests use.
pub const R: &str = "/projects/shop/reviews/1";

pub fn wait<T>(future: impl Future<Output = T>) -> T {
    static RUNTIME: LazyLock<tokio::runtime::Runtime> =
        LazyLock::new(|| tokio::runtime::Runtime::new().unwrap());
    RUNTIME.block_on(future)
}

/// Asks until there is an answer. The deadline only keeps a broken build from hanging.
#[track_caller]
pub fn eventually<T>(what: &str, mut ask: impl FnMut() -> Option<T>) -> T {
    let deadline = Instant::now() + Duration::from_secs(90);
    loop {
        if let Some(answer) = ask() {
            return answer;
        }
        assert!(Instant::now() < deadline, "gave up waiting for {what}");
        std::thread::sleep(Duration::from_millis(5));
    }
}

/// Runs `work` for each number, all at the same moment.
pub fn at_once<T: Send>(count: usize, work: impl Fn(usize) -> T + Sync) -> Vec<T> {
    let (start, work) = (&std::sync::Barrier::new(count), &work);
    std::thread::scope(|scope| {
        let run = |number| scope.spawn(move || (start.wait(), work(number)).1);
        let threads: Vec<_> = (0..count).map(run).collect();
        threads.into_iter().map(|thread| thread.join().unwrap()).collect()
    })
}

/// A program, without the caller's own reviewdb settings.
pub fn program(name: &str) -> Command {
    let mut command = Command::new(name);
    for (name, _) in std::env::vars().filter(|(name, _)| name.starts_with("REVIEWDB_")) {
        command.env_remove(name);
    }
    command
}

#[derive(Debug)]
pub struct Ran {
    pub code: i32,
    pub out: String,
    pub err: String,
}

pub fn run(command: &mut Command, input: &str) -> Ran {
    let mut child = command
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    // A command may end without reading it.
    drop(std::io::Write::write_all(&mut child.stdin.take().unwrap(), input.as_bytes()));
    let output = child.wait_with_output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    Ran { code: output.status.code().unwrap(), out: text(output.stdout), err: text(output.stderr) }
}

impl Ran {
    /// Checks the exit code, and that either stream has the words.
    #[track_caller]
    pub fn expect(self, code: i32, words: &str) -> Self {
        assert!(
            self.code == code && (self.out.contains(words) || self.err.contains(words)),
            "{words}: {self:#?}"
        );
        self
    }
}

#[track_caller]
pub fn text(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), str::to_owned)
}

#[track_caller]
pub fn items(list: &Value) -> &[Value] {
    list.as_array().unwrap_or_else(|| panic!("no list: {list}"))
}

/// For each item, the named fields joined by spaces.
#[track_caller]
pub fn rows(list: &Value, fields: &str) -> Vec<String> {
    items(list).iter().map(|item| row(item, fields)).collect()
}

#[track_caller]
pub fn row(item: &Value, fields: &str) -> String {
    let field = |name: &str| {
        item.pointer(&format!("/{name}")).unwrap_or_else(|| panic!("no {name} in {item:#}"))
    };
    fields.split(' ').map(|name| text(field(name))).collect::<Vec<_>>().join(" ")
}

pub fn encoded(text: &str) -> String {
    form_urlencoded::byte_serialize(text.as_bytes()).collect()
}
