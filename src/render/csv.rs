//! CSV that a spreadsheet shows and never runs.

use crate::analytics::trends::Trends;
use crate::model::time::rfc3339;
use crate::text::printable;
use crate::view::{FindingView, RoundView};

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

pub fn finding(finding: &FindingView) -> Vec<String> {
    let FindingView {
        id,
        project,
        review,
        key,
        status,
        severity,
        category,
        file,
        line,
        end_line,
        ..
    } = finding;
    let FindingView { title, description, suggestion, first_round, last_round, .. } = finding;
    let reason = finding.reason.map(|reason| reason.to_string()).unwrap_or_default();
    let (agents, opened_at) = (finding.agents.join(", "), rfc3339(finding.opened_at));
    let closed_at = finding.closed_at.map(rfc3339).unwrap_or_default();
    let cells: [&dyn ToString; 19] = [
        id,
        project,
        review,
        key,
        status,
        &reason,
        severity,
        category,
        file,
        line,
        end_line,
        title,
        description,
        suggestion,
        &agents,
        first_round,
        last_round,
        &opened_at,
        &closed_at,
    ];
    cells.iter().map(|cell| cell.to_string()).collect()
}

pub fn header(names: &[&str]) -> Vec<String> {
    names.iter().map(ToString::to_string).collect()
}

pub fn rows(rows: impl IntoIterator<Item = Vec<String>>) -> String {
    let mut writer =
        ::csv::WriterBuilder::new().terminator(::csv::Terminator::CRLF).from_writer(Vec::new());
    for row in rows {
        writer
            .write_record(row.iter().map(|cell| inert(cell)))
            .expect("rows of one width, written to memory");
    }
    String::from_utf8(writer.into_inner().expect("memory takes every write")).expect("text went in")
}

/// A leading apostrophe makes a spreadsheet take a would-be formula as text.
fn inert(cell: &str) -> String {
    let is_formula = cell.starts_with(['\t', '\r'])
        || cell.trim_start().starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠']);
    format!("{}{}", if is_formula { "'" } else { "" }, printable(cell))
}

pub fn round(round: &RoundView) -> String {
    let with_change = |mut row: Vec<String>, change: String| {
        row.push(change);
        row
    };
    let findings = round
        .findings
        .iter()
        .map(|listed| with_change(finding(&listed.finding), listed.change.to_string()));
    rows([with_change(header(&FINDING_COLUMNS), "change".into())].into_iter().chain(findings))
}

pub fn trends(trends: &Trends) -> String {
    let points = trends.series.iter().flat_map(|series| {
        series.points.iter().map(|point| {
            let counts = [
                point.opened,
                point.reopened,
                point.fixed,
                point.absent,
                point.dismissed,
                point.open,
            ];
            [series.group.clone().unwrap_or_default(), point.start.to_string()]
                .into_iter()
                .chain(counts.map(|count| count.to_string()))
                .collect()
        })
    });
    rows(
        [header(&["group", "start", "opened", "reopened", "fixed", "absent", "dismissed", "open"])]
            .into_iter()
            .chain(points),
    )
}
