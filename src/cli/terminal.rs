//! Output. Agents' text passes through here, so that no escape code reaches a terminal.

use std::io::{self, ErrorKind, Write};

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use crate::text::{one_line, printable};
use crate::view::RoundSummary;

/// How much of a finding's title a list shows.
pub const MAX_TITLE_CHARS: usize = 160;

/// Prints text that is already safe, as it is.
pub fn print(text: &str) -> io::Result<()> {
    match write_to_stdout(text) {
        // A reader that has left, as `head` does, is no error.
        Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(()),
        written => written,
    }
}

fn write_to_stdout(text: &str) -> io::Result<()> {
    let mut stdout = io::stdout().lock();
    stdout.write_all(text.as_bytes())?;
    stdout.flush()
}

/// Prints one line, and keeps its indentation. Line breaks in it become spaces, so that it cannot
/// forge another line.
pub fn say(line: &str) -> io::Result<()> {
    let unindented = line.trim_start_matches(' ');
    let indentation = &line[..line.len() - unindented.len()];
    print(&format!("{indentation}{}\n", one_line(unindented)))
}

/// Prints to standard error.
pub fn warn(text: &str) {
    // There is nowhere left to report a failure to.
    let _ = writeln!(io::stderr(), "{}", printable(text));
}

/// Prints an aside to standard error, where it stays out of what a pipe reads.
pub fn note(text: &str) {
    let _ = writeln!(io::stderr(), "{}", console::style(one_line(text)).for_stderr().dim());
}

/// This is no bar, as a job's log must show it too.
pub fn note_upgrade(done: usize, reviews: usize) {
    note(&format!("Upgrading the database: {done} of {reviews} reviews are done."));
}

/// An error and its causes, without those that only repeat what came before.
pub fn causes(error: &anyhow::Error) -> String {
    let mut message = error.to_string();
    for cause in error.chain().skip(1) {
        let cause = cause.to_string();
        if !message.contains(&cause) {
            message += ": ";
            message += &cause;
        }
    }
    message
}

pub fn verdict_line(round: &RoundSummary) -> String {
    let incomplete = if round.outcome.complete { "" } else { " (incomplete)" };
    format!("Round {}: {}{incomplete}", round.number, round.outcome.verdict)
}

/// Prints a round's verdict, and its reasons below it.
pub fn say_verdict(round: &RoundSummary) -> io::Result<()> {
    say(&verdict_line(round))?;
    for reason in &round.outcome.reasons {
        say(&format!("  - {}", reason.message))?;
    }
    Ok(())
}

/// A progress bar. It is drawn on standard error, and only where that is a terminal.
pub fn progress(label: &'static str) -> ProgressBar {
    let style = ProgressStyle::with_template("{prefix} [{wide_bar}] {pos}/{len}, {eta} left")
        .expect("a valid template")
        .progress_chars("=> ");
    ProgressBar::new(0).with_style(style).with_prefix(label).with_finish(ProgressFinish::AndClear)
}

/// A callback that moves a bar, for work that reports how much is done, and of how much.
pub fn track(bar: ProgressBar) -> impl FnMut(usize, usize) + Send {
    move |done, total| {
        bar.set_length(total as u64);
        bar.set_position(done as u64);
    }
}
