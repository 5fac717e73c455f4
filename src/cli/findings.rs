//! `reviewdb findings`: lists and searches findings.

use std::process::ExitCode;

use clap::Args;

use super::target::ReviewArgs;
use super::{CommandResult, JsonFlag, display, surroundings, terminal, word};
use crate::client::{self, Client, with_commas};
use crate::model::ReviewState;
use crate::service::FindingPage;

const AFTER_HELP: &str = "\
In a pipe, a finding is one line with tabs between its id, severity, status, place, title, agents \
and review.

Examples:
  reviewdb findings --severity high,critical
  reviewdb findings --all-reviews --status all --file src/orders.py --file src/stock.py
  reviewdb findings --all-reviews --csv > open.csv";

/// List findings, the most severe first
#[derive(Args)]
#[command(after_help = AFTER_HELP)]
pub struct Findings {
    #[command(flatten)]
    target: ReviewArgs,
    /// Search all of the project's reviews, as --project alone does outside a checkout
    #[arg(long, conflicts_with = "review")]
    all_reviews: bool,
    /// Any of open, fixed, absent and dismissed, or all
    #[arg(long, value_delimiter = ',', default_value = "open")]
    status: Vec<String>,
    /// Any of info, low, medium, high and critical
    #[arg(long, value_delimiter = ',')]
    severity: Vec<String>,
    /// In any letter case
    #[arg(long)]
    category: Option<String>,
    /// Only those that this agent reported
    #[arg(long)]
    agent: Option<String>,
    /// A path or its start; may be repeated
    #[arg(long)]
    file: Vec<String>,
    /// Words that must all occur
    #[arg(short = 'q', long, aliases = ["q", "query"], value_name = "WORDS")]
    search: Option<String>,
    /// Only those of reviews in this state
    #[arg(long, value_parser = word::<ReviewState>())]
    review_state: Option<ReviewState>,
    /// Opened on or after this date or time
    #[arg(long)]
    since: Option<String>,
    /// Opened before this date or time
    #[arg(long)]
    until: Option<String>,
    /// severity or opened_at, after a - to descend
    #[arg(long, default_value = "-severity", allow_hyphen_values = true)]
    sort: String,
    /// How many to list, 500 at most
    #[arg(long, default_value_t = 50)]
    limit: usize,
    /// Go on from where an earlier list ended
    #[arg(long)]
    cursor: Option<String>,
    /// Print every one that matches, as CSV
    #[arg(long, conflicts_with = "json")]
    csv: bool,
    #[command(flatten)]
    json: JsonFlag,
}

impl Findings {
    pub async fn run(self, client: &Client) -> CommandResult {
        let (project, review) = self.scope()?;
        // An empty list for a misspelt name would read as good news.
        let subject = match &review {
            Some(review) => client::review_path(&project, review),
            None => client::project_path(&project),
        };
        client.read(&subject, &[]).await?;

        let statuses = with_commas(&self.status).filter(|given| given != "all");
        let mut parameters = vec![
            ("project", Some(project)),
            ("review", review),
            ("status", statuses.clone()),
            ("severity", with_commas(&self.severity)),
            ("category", self.category),
            ("agent", self.agent),
            ("q", self.search),
            ("review_state", self.review_state.map(|state| state.to_string())),
            ("since", self.since),
            ("until", self.until),
            ("sort", Some(self.sort)),
            ("limit", Some(self.limit.to_string())),
            ("cursor", self.cursor),
            ("format", self.csv.then(|| "csv".to_owned())),
        ];
        parameters.extend(self.file.iter().map(|it| ("file", Some(surroundings::from_top(it)))));
        let reply = client.read("/findings", &parameters).await?;
        if self.csv {
            terminal::print(&reply.text)?;
        } else if !self.json.print_if_set(&reply)? {
            let page: FindingPage = reply.json()?;
            display::findings(&page.items.iter().collect::<Vec<_>>())?;
            if !page.ignored_words.is_empty() {
                terminal::note(&format!(
                    "Too common to search for: {}",
                    page.ignored_words.join(", ")
                ));
            }
            if let Some(cursor) = page.next_cursor {
                terminal::note(&format!("There are more. Raise --limit, or add --cursor {cursor}"));
            } else if page.items.is_empty() {
                let kind = statuses.map(|statuses| statuses + " ").unwrap_or_default();
                terminal::note(&format!("No {kind}finding matches."));
            }
        }
        Ok(ExitCode::SUCCESS)
    }

    fn scope(&self) -> anyhow::Result<(String, Option<String>)> {
        let names_no_review =
            self.target.review.is_none() && surroundings::Surroundings::find()?.is_none();
        if self.all_reviews || names_no_review {
            return Ok((self.target.project.resolve()?, None));
        }
        let target = self.target.resolve()?;
        Ok((target.project, Some(target.review)))
    }
}
