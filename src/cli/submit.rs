//! `reviewdb submit`: posts one agent's output.

use std::io;
use std::path::PathBuf;
use std::process::ExitCode;

use clap::Args;

use super::target::{ReviewArgs, Target};
use super::{CommandResult, EXIT_NO, read_input, terminal, word};
use crate::client::{self, Client, Reply, ResultPost};
use crate::model::{Format, Validation};
use crate::text::{count, cut, one_line};
use crate::view::{self, Submitted};

const AFTER_HELP: &str = "\
Exits with 0 if the output is stored, whatever the verdict; 1 if it is refused, in which case the \
agent is recorded as failed; and 2 on any other error.

Examples:
  reviewdb submit review.json --project shop --review 38 --agent security
  my-agent | reviewdb submit - --project shop --review 38 --agent my-agent \
    --commit \"$(git rev-parse HEAD)\"
  reviewdb submit agent.log --project shop --review 38 --agent security --error 'timed out'";

/// Post one agent's output
#[derive(Args)]
#[command(after_help = AFTER_HELP)]
pub struct Submit {
    /// The output, or - for standard input
    file: PathBuf,
    #[command(flatten)]
    target: ReviewArgs,
    /// The agent's name [default: the document's]
    #[arg(long)]
    agent: Option<String>,
    /// A shard's name; one agent's results with different parts stand together [default: SARIF's
    /// category]
    #[arg(long)]
    part: Option<String>,
    /// The round [default: that of --commit, else the document's, else the latest that this
    /// agent has not reviewed]
    #[arg(long)]
    round: Option<u32>,
    /// The commit reviewed; a new one opens the next round
    #[arg(long)]
    commit: Option<String>,
    /// The review's title
    #[arg(long, allow_hyphen_values = true)]
    title: Option<String>,
    /// The model behind the agent
    #[arg(long)]
    model: Option<String>,
    /// How long the agent ran
    #[arg(long)]
    duration_ms: Option<u64>,
    /// What the run cost
    #[arg(long)]
    cost_usd: Option<f64>,
    /// When the review happened, in RFC 3339
    #[arg(long)]
    at: Option<String>,
    /// The checkout directory, to strip from absolute paths
    #[arg(long, value_name = "DIR")]
    root: Option<String>,
    /// Record the agent as failed, with this message
    #[arg(long, value_name = "MESSAGE", allow_hyphen_values = true)]
    error: Option<String>,
    /// The output's format [default: detected]
    #[arg(long, value_parser = word::<Format>())]
    format: Option<Format>,
    /// How much to tolerate [default: standard]
    #[arg(long, value_parser = word::<Validation>())]
    validation: Option<Validation>,
    /// Show what would happen, and store nothing
    #[arg(long)]
    dry_run: bool,
    /// Fail in place of replacing the agent's other result in the round
    #[arg(long)]
    no_supersede: bool,
    /// Print the server's answer as JSON
    #[arg(long)]
    json: bool,
}

impl Submit {
    pub async fn run(self, client: &Client) -> CommandResult {
        // This comes before the output is read, as the code may change while the agent runs.
        let (target, commit) = if self.round.is_none() {
            self.target.resolve_with_commit(client, self.commit.as_deref()).await?
        } else {
            (self.target.resolve()?, self.commit.clone())
        };
        let output = read_input(&self.file)?;
        if let Some(commit) = &commit
            && target.is_assumed()
            && self.round.is_none()
            && !self.dry_run
            && let Some(latest) = client::latest_round(client, &target.path()).await?
        {
            client::carry_agents_over(client, &target.path(), &latest, commit).await?;
        }
        let post = ResultPost {
            review_path: target.path(),
            parameters: self.parameters(&target, commit),
            output: &output,
        };
        let reply = post.send(client, self.error.as_deref()).await?;
        if self.json
            && let Ok(answer) = reply.json()
        {
            terminal::print(&crate::render::json(&answer))?;
        }
        if reply.refuses_body() {
            warn_of_refusal(&reply);
            if !self.dry_run {
                let (recorded, kept_bytes) = post.record_failure(client, &reply).await?;
                warn_of_recorded_failure(&recorded, kept_bytes, output.len())?;
            }
            return Ok(EXIT_NO);
        }
        let submitted: Submitted = reply.require_success()?.json()?;
        if !self.json {
            self.report(&submitted)?;
        }
        Ok(ExitCode::SUCCESS)
    }

    fn parameters(
        &self,
        target: &Target,
        commit: Option<String>,
    ) -> Vec<(&'static str, Option<String>)> {
        let mut parameters = vec![
            ("agent", self.agent.clone()),
            ("part", self.part.clone()),
            ("round", self.round.map(|round| round.to_string())),
            ("commit", commit),
            ("title", self.title.clone()),
            ("model", self.model.clone()),
            ("duration_ms", self.duration_ms.map(|duration| duration.to_string())),
            ("cost_usd", self.cost_usd.map(|cost| cost.to_string())),
            ("at", self.at.clone()),
            ("root", self.root.clone().or(target.assumed_root())),
            ("format", self.format.map(|format| format.to_string())),
            ("validation", self.validation.map(|validation| validation.to_string())),
        ];
        if self.dry_run {
            parameters.push(("dry_run", Some("true".into())));
        }
        if self.no_supersede {
            parameters.push(("supersede", Some("false".into())));
        }
        parameters
    }

    fn report(&self, submitted: &Submitted) -> io::Result<()> {
        terminal::say(&self.headline(submitted))?;
        for occurrence in &submitted.result.occurrences {
            let place = view::place(&occurrence.file, occurrence.line);
            let title = cut(&occurrence.title, terminal::MAX_TITLE_CHARS, "…");
            terminal::say(&format!("  {:8} {place} {title}", occurrence.severity))?;
        }
        for warning in &submitted.warnings {
            let detail = format!("{} {}", warning.pointer, warning.message);
            terminal::say(&format!("warning [{}] {}", warning.code, detail.trim()))?;
        }
        terminal::say_verdict(&submitted.round)
    }

    fn headline(&self, submitted: &Submitted) -> String {
        let verb = if submitted.retry {
            "Already stored"
        } else if self.dry_run {
            "Would store"
        } else {
            "Stored"
        };
        let result = &submitted.result;
        let agent = &result.about.agent;
        let findings = count(result.occurrences.len(), "finding");
        let new =
            result.occurrences.iter().filter(|occurrence| occurrence.matched_by.is_none()).count();
        let mut headline = format!("{verb} {agent}'s result: {findings}, {new} new.");
        if let Some(error) = &result.about.error {
            headline += &format!(" The run failed: {error}");
        }
        headline
    }
}

fn warn_of_refusal(refusal: &Reply) {
    terminal::warn("The output was refused:");
    let Some(problem) = refusal.problem() else { return };
    for fault in problem.errors {
        let detail = one_line(&format!("{} {}", fault.pointer, fault.message));
        terminal::warn(&format!("  - {detail}"));
    }
}

fn warn_of_recorded_failure(
    reply: &Reply,
    kept_bytes: usize,
    output_bytes: usize,
) -> anyhow::Result<()> {
    if !reply.status.is_success() {
        terminal::warn(&format!("The failure could not be recorded: {}", reply.error_message()));
        return Ok(());
    }
    let kept = if kept_bytes < output_bytes {
        format!("the first {kept_bytes} bytes of its raw output")
    } else {
        "its raw output".to_owned()
    };
    terminal::warn(&format!("The agent is recorded as failed, with {kept}."));
    // This warning says that an earlier result of the agent still stands.
    for warning in reply.json::<Submitted>()?.warnings {
        if warning.code == "not_superseded" {
            terminal::warn(&format!("warning [{}] {}", warning.code, warning.message));
        }
    }
    Ok(())
}
