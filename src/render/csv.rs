//! CSV that a spreadsheet shows and never runs.

use std::iter;

use ::csv::{Terminator, WriterBuilder};

use crate::analytics::trends::{Point, Trends};
use crate::model::time::rfc3339;
use crate::text::printable;
use crate::view::{FindingView, ReviewView, RoundFinding, RoundView};

/// The names of the cells that [`finding`] gives, in the same order.
pub const FINDING_COLUMNS: [&str; 19] = [
    "id",
    "project",
    "review",
    "key",
    "status",
    "reason",
    "severity",
    "category",
    "file",
    "line",
    "end_line",
    "title",
    "description",
    "suggestion",
    "agents",
    "first_round",
    "last_round",
    "opened_at",
    "closed_at",
];

/// The names of the cells that [`review`] gives. Those from `merged_at` on are of its merge.
pub const REVIEW_COLUMNS: [&str; 24] = [
    "project",
    "review",
    "title",
    "author",
    "url",
    "state",
    "verdict",
    "open_findings",
    "active_at",
    "merged_at",
    "merge_commit",
    "commit_reviewed",
    "merge_round",
    "merge_verdict",
    "complete",
    "marked_merged_by",
    "override_verdict",
    "override_actor",
    "override_reason",
    "open_critical",
    "open_high",
    "open_medium",
    "open_low",
    "open_info",
];

const TREND_COLUMNS: [&str; 8] =
    ["group", "start", "opened", "reopened", "fixed", "absent", "dismissed", "open"];

/// A spreadsheet takes a cell that starts with one of these, in either width, as a formula.
const FORMULA_SIGNS: [char; 8] = ['=', '+', '-', '@', '＝', '＋', '－', '＠'];

/// The row that names the columns.
pub fn header(names: &[&str]) -> Vec<String> {
    names.iter().map(ToString::to_string).collect()
}

/// The row of one finding.
pub fn finding(finding: &FindingView) -> Vec<String> {
    vec![
        finding.id.to_string(),
        finding.project.clone(),
        finding.review.clone(),
        finding.key.clone(),
        finding.status.to_string(),
        finding.reason.map(|reason| reason.to_string()).unwrap_or_default(),
        finding.severity.to_string(),
        finding.category.clone(),
        finding.file.clone(),
        finding.line.to_string(),
        finding.end_line.to_string(),
        finding.title.clone(),
        finding.description.to_string(),
        finding.suggestion.to_string(),
        finding.agents.join(", "),
        finding.first_round.to_string(),
        finding.last_round.to_string(),
        rfc3339(finding.opened_at),
        finding.closed_at.map(rfc3339).unwrap_or_default(),
    ]
}

/// The row of one review.
pub fn review(review: &ReviewView) -> Vec<String> {
    let mut row = vec![
        review.project.clone(),
        review.name.clone(),
        cell(review.title.as_ref()),
        cell(review.author.as_ref()),
        cell(review.url.as_ref()),
        review.state.to_string(),
        review.verdict.to_string(),
        review.open_findings.to_string(),
        rfc3339(review.active_at),
    ];
    if let Some(merge) = &review.merge {
        let decision = merge.overridden.as_ref();
        row.extend([
            rfc3339(merge.at),
            cell(merge.commit.as_ref()),
            cell(merge.commit_reviewed),
            cell(merge.round),
            merge.verdict.to_string(),
            merge.complete.to_string(),
            merge.actor.clone(),
            cell(decision.map(|it| it.verdict)),
            cell(decision.map(|it| &it.actor)),
            cell(decision.map(|it| &it.reason)),
        ]);
        row.extend(merge.open_findings.values().rev().map(usize::to_string));
    }
    row.resize(REVIEW_COLUMNS.len(), String::new());
    row
}

fn cell(value: Option<impl ToString>) -> String {
    value.map(|value| value.to_string()).unwrap_or_default()
}

/// Writes rows, which must all have the same number of cells.
pub fn rows(rows: impl IntoIterator<Item = Vec<String>>) -> String {
    let mut writer = WriterBuilder::new().terminator(Terminator::CRLF).from_writer(Vec::new());
    for row in rows {
        let cells = row.iter().map(|cell| escape_formula(cell));
        writer.write_record(cells).expect("rows of one width, written to memory");
    }
    let bytes = writer.into_inner().expect("memory takes every write");
    String::from_utf8(bytes).expect("only text was written")
}

/// A leading apostrophe makes a spreadsheet take a would-be formula as text.
fn escape_formula(cell: &str) -> String {
    let text = printable(cell);
    if cell.starts_with(['\t', '\r']) || cell.trim_start().starts_with(FORMULA_SIGNS) {
        format!("'{text}")
    } else {
        text.into_owned()
    }
}

/// A round's findings, with one more column for what the round did to each.
pub fn round(round: &RoundView) -> String {
    let mut names = header(&FINDING_COLUMNS);
    names.push("change".into());
    rows(iter::once(names).chain(round.findings.iter().map(round_finding)))
}

fn round_finding(listed: &RoundFinding) -> Vec<String> {
    let mut row = finding(&listed.finding);
    row.push(listed.change.to_string());
    row
}

/// One row for each point of each series.
pub fn trends(trends: &Trends) -> String {
    let mut text = rows([header(&TREND_COLUMNS)]);
    for series in &trends.series {
        let group = series.group.as_deref().unwrap_or_default();
        text += &rows(series.points.iter().map(|point| trend_point(group, point)));
    }
    text
}

fn trend_point(group: &str, point: &Point) -> Vec<String> {
    vec![
        group.to_owned(),
        point.start.to_string(),
        point.opened.to_string(),
        point.reopened.to_string(),
        point.fixed.to_string(),
        point.absent.to_string(),
        point.dismissed.to_string(),
        point.open.to_string(),
    ]
}
