use std::io::Read;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Context;
use clap::Args;
use reqwest::{Method, StatusCode};

use super::client::{Client, Parameters, Reply, Server, Target};
use super::{NO, Outcome, terminal, word};
use crate::model::{Format, Validation};
use crate::text::{count, cut, one_line};
use crate::view::Submitted;

/// Post one agent's output
#[derive(Args)]
#[command(
    after_help = "Exits with 0 if the output is stored, whatever the verdict; 1 if it is refused, in which case the agent is \
recorded as failed; and 2 on any other error.

Examples:
  reviewdb submit review.json --project shop --review 38 --agent security
  my-agent | reviewdb submit - --project shop --review 38 --agent my-agent --commit \"$(git rev-parse HEAD)\"
  reviewdb submit agent.log --project shop --review 38 --agent security --error 'timed out'"
)]
pub struct Submit {
    /// The output, or - for standard input
    file: PathBuf,
    #[command(flatten)]
    target: Target,
    /// The agent's name [default: the document's]
    #[arg(long)]
    agent: Option<String>,
    /// The round [default: that of --commit, else the document's, else the latest that this agent has not reviewed]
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
    #[command(flatten)]
    server: Server,
}

impl Submit {
    pub async fn run(self) -> Outcome {
        let (client, output) = (self.server.connect()?, self.read()?);
        let reply = self.post(&client, self.error.clone(), &output).await?;
        if let Some(answer) = reply.json().ok().filter(|_| self.json) {
            terminal::print(&crate::render::json(&answer))?;
        }
        if [StatusCode::UNPROCESSABLE_ENTITY, StatusCode::PAYLOAD_TOO_LARGE].contains(&reply.status)
        {
            return self.record_refusal(&client, &reply, &output).await;
        }
        let submitted: Submitted = reply.accepted()?.json()?;
        if !self.json {
            self.report(&submitted)?;
        }
        Ok(ExitCode::SUCCESS)
    }

    fn read(&self) -> anyhow::Result<Vec<u8>> {
        if self.file.as_os_str() != "-" {
            return std::fs::read(&self.file)
                .with_context(|| format!("cannot read {}", self.file.display()));
        }
        let mut output = Vec::new();
        std::io::stdin().read_to_end(&mut output).context("cannot read standard input")?;
        Ok(output)
    }

    async fn post(
        &self,
        client: &Client,
        error: Option<String>,
        body: &[u8],
    ) -> anyhow::Result<Reply> {
        fn shown(value: &Option<impl ToString>) -> Option<String> {
            value.as_ref().map(ToString::to_string)
        }
        let parameters: &Parameters = &[
            ("agent", shown(&self.agent)),
            ("round", shown(&self.round)),
            ("commit", shown(&self.commit)),
            ("title", shown(&self.title)),
            ("model", shown(&self.model)),
            ("duration_ms", shown(&self.duration_ms)),
            ("cost_usd", shown(&self.cost_usd)),
            ("at", shown(&self.at)),
            ("root", shown(&self.root)),
            ("error", error.map(|error| cut(&error, 2_000, "…").into_owned())),
            ("format", shown(&self.format)),
            ("validation", shown(&self.validation)),
            ("dry_run", self.dry_run.then(|| "true".into())),
            ("supersede", self.no_supersede.then(|| "false".into())),
        ];
        client
            .call(Method::POST, &format!("{}/results", self.target.path()), parameters, body)
            .await
    }

    /// An agent whose output was refused must not look like one that was never run.
    async fn record_refusal(&self, client: &Client, refusal: &Reply, output: &[u8]) -> Outcome {
        terminal::warn("The output was refused:");
        for fault in refusal.problem().into_iter().flat_map(|problem| problem.errors) {
            terminal::warn(&format!(
                "  - {}",
                one_line(&format!("{} {}", fault.pointer, fault.message))
            ));
        }
        if self.dry_run {
            return Ok(NO);
        }
        let mut why = String::new();
        // The output may be refused again as a body: too large, or broken gzip.
        for kept in [output, &output[..output.len().min(64 << 10)], &[]] {
            let reply = self
                .post(client, Some(format!("its output was refused: {}", refusal.why())), kept)
                .await?;
            if reply.status.is_success() {
                let cut_short = if kept.len() < output.len() {
                    format!("the first {} bytes of ", kept.len())
                } else {
                    String::new()
                };
                terminal::warn(&format!(
                    "The agent is recorded as failed, with {cut_short}its raw output."
                ));
                let warnings = reply.json::<Submitted>()?.warnings;
                for standing in warnings.iter().filter(|warning| warning.code == "not_superseded") {
                    terminal::warn(&format!("warning [{}] {}", standing.code, standing.message));
                }
                return Ok(NO);
            }
            why = reply.why();
        }
        terminal::warn(&format!("The failure could not be recorded: {why}"));
        Ok(NO)
    }

    fn report(
        &self,
        Submitted { result, round, warnings, retry }: &Submitted,
    ) -> std::io::Result<()> {
        let did = match (retry, self.dry_run) {
            (true, _) => "Already stored",
            (_, true) => "Would store",
            _ => "Stored",
        };
        let new =
            result.occurrences.iter().filter(|occurrence| occurrence.matched_by.is_none()).count();
        let failed = result
            .about
            .error
            .as_ref()
            .map(|error| format!(" The run failed: {error}"))
            .unwrap_or_default();
        terminal::say(&format!(
            "{did} {}'s result: {}, {new} new.{failed}",
            result.about.agent,
            count(result.occurrences.len(), "finding")
        ))?;
        for found in &result.occurrences {
            let place = crate::view::place(&found.file, found.line);
            terminal::say(&format!(
                "  {:8} {place} {}",
                found.severity,
                cut(&found.title, 160, "…")
            ))?;
        }
        for warning in warnings {
            terminal::say(&format!(
                "warning [{}] {}",
                warning.code,
                format!("{} {}", warning.pointer, warning.message).trim()
            ))?;
        }
        terminal::say_verdict(round)
    }
}
