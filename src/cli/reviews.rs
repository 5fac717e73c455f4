//! `reviewdb reviews`: lists reviews across projects, and how they were merged.

use std::process::ExitCode;

use clap::Args;

use super::{CommandResult, JsonFlag, display, terminal, word};
use crate::client::Client;
use crate::model::{ReviewState, Severity, Verdict, names};
use crate::service::Page;
use crate::text::{cut, one_line};
use crate::view::{MergeView, ReviewView};

/// List reviews, and how they were merged
#[derive(Args)]
#[command(after_help = "Examples:
  reviewdb reviews --state open -q coupon
  reviewdb reviews --merged-since 2026-07-01 --merged-until 2026-10-01 --exceptions --csv")]
pub struct Reviews {
    /// Only those of this project
    #[arg(long, value_parser = names::in_address)]
    project: Option<String>,
    #[arg(long, value_parser = word::<ReviewState>())]
    state: Option<ReviewState>,
    /// The verdict now
    #[arg(long, ignore_case = true, value_parser = word::<Verdict>())]
    verdict: Option<Verdict>,
    #[arg(long)]
    author: Option<String>,
    /// A number, or a part of a name or a title
    #[arg(long, short = 'q', value_name = "TEXT")]
    search: Option<String>,
    /// Merged at or after this date (UTC) or time
    #[arg(long, value_name = "DATE")]
    merged_since: Option<String>,
    /// Merged before this
    #[arg(long, value_name = "DATE")]
    merged_until: Option<String>,
    /// The verdict at the merge
    #[arg(long, ignore_case = true, value_parser = word::<Verdict>())]
    merge_verdict: Option<Verdict>,
    /// Merged under an override
    #[arg(long)]
    overridden: bool,
    /// Merged with an open finding of this severity or above
    #[arg(long, value_name = "SEVERITY", value_parser = word::<Severity>())]
    open_at_merge: Option<Severity>,
    /// Merged with any of: an override, no approval, an unreviewed commit, an open finding
    #[arg(long)]
    exceptions: bool,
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

impl Reviews {
    pub async fn run(self, client: &Client) -> CommandResult {
        let parameters = [
            ("project", self.project),
            ("state", self.state.map(|it| it.to_string())),
            ("verdict", self.verdict.map(|it| it.to_string())),
            ("author", self.author),
            ("q", self.search),
            ("merged_since", self.merged_since),
            ("merged_until", self.merged_until),
            ("merge_verdict", self.merge_verdict.map(|it| it.to_string())),
            ("overridden", self.overridden.then(|| "true".into())),
            ("open_at_merge", self.open_at_merge.map(|it| it.to_string())),
            ("exceptions", self.exceptions.then(|| "true".into())),
            ("limit", Some(self.limit.to_string())),
            ("cursor", self.cursor),
            ("format", self.csv.then(|| "csv".into())),
        ];
        let reply = client.read("/reviews", &parameters).await?;
        if self.csv {
            terminal::print(&reply.text)?;
        } else if !self.json.print_if_set(&reply)? {
            let page: Page<ReviewView> = reply.json()?;
            page.items.iter().try_for_each(show)?;
            if let Some(cursor) = page.next_cursor {
                terminal::note(&format!("There are more. Raise --limit, or add --cursor {cursor}"));
            } else if page.items.is_empty() {
                terminal::note("No review matches.");
            }
        }
        Ok(ExitCode::SUCCESS)
    }
}

fn show(review: &ReviewView) -> std::io::Result<()> {
    let name = display::bold(&format!("{} {}", review.project, review.name));
    let title = cut(review.title.as_deref().unwrap_or_default(), terminal::MAX_TITLE_CHARS, "…");
    display::line("", format!("{name} {}", one_line(&title)).trim_end())?;
    match &review.merge {
        Some(merge) => display::line("  ", &describe_merge(merge)),
        None => {
            display::line("  ", &format!("{}, {}", review.state, display::verdict(review.verdict)))
        }
    }
}

pub fn describe_merge(merge: &MergeView) -> String {
    let verdict = display::verdict(merge.verdict);
    let mut parts = vec![format!("merged on {} while {verdict}", merge.at.date_naive())];
    if let Some(decision) = &merge.overridden {
        parts.push(format!("by {}'s override", one_line(&decision.actor)));
    }
    if !merge.complete {
        parts.push("incomplete".into());
    }
    if merge.commit_reviewed == Some(false) {
        parts.push("at a commit that was not reviewed".into());
    }
    let open = merge.open_findings.iter().rev().filter(|&(_, &count)| count > 0);
    let open: Vec<_> = open.map(|(severity, count)| format!("{count} {severity}")).collect();
    let open = if open.is_empty() { "nothing".into() } else { open.join(", ") };
    format!("{}, with {open} open", parts.join(", "))
}
