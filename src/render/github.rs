//! The body of GitHub's create-review call.

use serde_json::{Value, json};

use super::markdown::inline;
use super::{GithubEvent, code_quality};
use crate::intake::REVIEW_MARKER;
use crate::model::{Change, Diff, Review, Status, Verdict};
use crate::text::{count, cut};
use crate::view::{FindingView, RoundFinding, RoundView};

/// More at once trips GitHub's abuse detection.
const MOST_INLINE: usize = 30;
/// The limit is in characters. Counting bytes stays inside it however GitHub counts them.
const BODY_BYTES: usize = 65_536;
const LISTED_TITLE_CHARS: usize = 300;

pub fn review(
    review: &Review,
    round: &RoundView,
    diff: Option<&Diff>,
    event: Option<GithubEvent>,
) -> Value {
    let (mut comments, mut listed) = (Vec::new(), Vec::new());
    for RoundFinding { finding, change } in
        round.findings.iter().filter(|listed| listed.finding.status == Status::Open)
    {
        let is_news =
            matches!(change, Change::New | Change::Reopened) && comments.len() < MOST_INLINE;
        match is_news.then(|| inline_comment(finding, diff)).flatten() {
            Some(comment) => comments.push(comment),
            None => listed.push(finding),
        }
    }
    let approves = round.summary.outcome.verdict == Verdict::Approved;
    let event =
        event.unwrap_or(if approves { GithubEvent::Approve } else { GithubEvent::RequestChanges });
    let mut call =
        json!({"event": event, "body": body(review, round, &listed), "comments": comments});
    // A label that is no hash would fail the call; without one GitHub reviews the latest commit.
    if let Some(commit) =
        round.summary.commit.as_ref().filter(|commit| {
            commit.len() >= 7 && commit.bytes().all(|byte| byte.is_ascii_hexdigit())
        })
    {
        call["commit_id"] = commit.as_str().into();
    }
    call
}

/// `None` where GitHub would refuse the place, which would fail the whole review.
fn inline_comment(finding: &FindingView, diff: Option<&Diff>) -> Option<Value> {
    if finding.file.is_empty() || finding.line == 0 {
        return None;
    }
    let (path, (first, last)) = match diff {
        Some(diff) => diff
            .file(&finding.file)
            .and_then(|file| Some((&file.path, file.overlap(finding.line, finding.end_line)?)))?,
        None => (&finding.file, (finding.line, finding.end_line)),
    };
    let mut bodies = (0..8).map(|halvings| code_quality::comment(finding, 60_000 >> halvings));
    let mut comment = json!({"path": path, "body": bodies.find(|body| body.len() <= BODY_BYTES)?, "line": last, "side": "RIGHT"});
    if first < last {
        (comment["start_line"], comment["start_side"]) = (first.into(), "RIGHT".into());
    }
    Some(comment)
}

fn body(review: &Review, round: &RoundView, listed: &[&FindingView]) -> String {
    const LAST_LINE_BYTES: usize = 200;
    let marker = format!("{REVIEW_MARKER} round={} -->", round.summary.number);
    let mut parts = vec![
        marker,
        code_quality::header(review, round),
        format!("**Verdict:** {}", round.summary.outcome.verdict),
    ];
    parts.extend(code_quality::remark(round));
    let footer = code_quality::footer(round);
    let mut room = BODY_BYTES.saturating_sub(
        parts.iter().chain(&footer).map(|part| part.len() + 2).sum::<usize>() + LAST_LINE_BYTES,
    );
    let items = listed.iter().map(|finding| {
        let label = code_quality::label(code_quality::level(finding.severity), &finding.category);
        format!(
            "\n- {label} {}{}",
            code_quality::place(finding),
            inline(&cut(&finding.title, LISTED_TITLE_CHARS, "… (cut to fit)"))
        )
    });
    let items: Vec<_> = items
        .take_while(|item| room.checked_sub(item.len()).map(|left| room = left).is_some())
        .collect();
    parts.extend(
        (!items.is_empty())
            .then(|| format!("### Open findings without an inline comment{}", items.concat())),
    );
    let left_out = listed.len() - items.len();
    parts.extend(
        (left_out > 0).then(|| {
            format!("{} left out to fit GitHub's limit.", count(left_out, "more finding"))
        }),
    );
    parts.extend(footer);
    parts.join("\n\n") + "\n"
}
