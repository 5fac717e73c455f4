//! Running a program to its end, and checking what it printed.

use std::io::Write;
use std::process::{Command, Stdio};

/// A program, without the settings of whoever runs the tests, or of the CI job that does.
pub fn program(name: &str) -> Command {
    let mut command = Command::new(name);
    for (variable, _) in std::env::vars() {
        if ["REVIEWDB_", "GITHUB_", "GH_", "CI_", "GIT_", "NO_COLOR"]
            .iter()
            .any(|it| variable.starts_with(it))
        {
            command.env_remove(variable);
        }
    }
    // This is no address, so `publish` reaches no GitHub but a stand-in that a test names.
    command.env("GITHUB_API_URL", "none");
    command
}

/// The exit code, standard output and standard error of a program that has ended.
#[derive(Debug)]
pub struct Ran {
    pub code: i32,
    pub out: String,
    pub err: String,
}

/// Runs a command to its end, with `input` on its standard input.
pub fn run(command: &mut Command, input: &str) -> Ran {
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child = command.spawn().unwrap();

    // A command may end without reading its input, so a failed write is no error.
    let mut stdin = child.stdin.take().unwrap();
    let _ = stdin.write_all(input.as_bytes());
    drop(stdin);

    let output = child.wait_with_output().unwrap();
    Ran {
        code: output.status.code().unwrap(),
        out: String::from_utf8(output.stdout).unwrap(),
        err: String::from_utf8(output.stderr).unwrap(),
    }
}

impl Ran {
    /// Checks the exit code, and that either stream has the words.
    #[track_caller]
    pub fn expect(self, code: i32, words: &str) -> Self {
        let has_words = self.out.contains(words) || self.err.contains(words);
        assert!(self.code == code && has_words, "{words}: {self:#?}");
        self
    }
}
