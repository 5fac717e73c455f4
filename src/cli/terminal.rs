//! Output. Agents' text passes through here, so no escape code reaches a terminal.

use std::io::{ErrorKind, Write};

use indicatif::{ProgressBar, ProgressStyle};

use crate::text::{one_line, printable};
use crate::view::RoundSummary;

/// Prints text that is already safe, as it is. A reader that has left, as `head` does, is no error.
pub fn print(text: &str) -> std::io::Result<()> {
    let mut out = std::io::stdout().lock();
    out.write_all(text.as_bytes())
        .and_then(|()| out.flush())
        .or_else(|error| if error.kind() == ErrorKind::BrokenPipe { Ok(()) } else { Err(error) })
}

/// Prints one line. Line breaks in it become spaces, so that it cannot forge another.
pub fn say(line: &str) -> std::io::Result<()> {
    print(&format!(
        "{}{}\n",
        &line[..line.len() - line.trim_start_matches(' ').len()],
        one_line(line)
    ))
}

pub fn warn(text: &str) {
    // There is nowhere left to report a failure to.
    drop(writeln!(std::io::stderr(), "{}", printable(text)));
}

/// An error and its causes, without those that only repeat the one before.
pub fn causes(error: &anyhow::Error) -> String {
    let mut told = error.to_string();
    for cause in error.chain().skip(1).map(ToString::to_string) {
        if !told.contains(&cause) {
            told = format!("{told}: {cause}");
        }
    }
    told
}

pub fn say_verdict(round: &RoundSummary) -> std::io::Result<()> {
    let incomplete = if round.outcome.complete { "" } else { " (incomplete)" };
    say(&format!("Round {}: {}{incomplete}", round.number, round.outcome.verdict))?;
    round.outcome.reasons.iter().try_for_each(|reason| say(&format!("  - {}", reason.message)))
}

/// Drawn on standard error, and only where that is a terminal.
pub fn progress(doing: &'static str) -> ProgressBar {
    let style = ProgressStyle::with_template("{prefix} [{wide_bar}] {pos}/{len}, {eta} left")
        .expect("a valid template");
    ProgressBar::new(0)
        .with_style(style.progress_chars("=> "))
        .with_prefix(doing)
        .with_finish(indicatif::ProgressFinish::AndClear)
}

/// Moves a bar as the store reports what is done, and of how much.
pub fn track(bar: ProgressBar) -> impl FnMut(usize, usize) + Send {
    move |done, total| {
        bar.set_length(total as u64);
        bar.set_position(done as u64);
    }
}
