//! The body of GitHub's create-review call.

use serde_json::{Value, json};

use super::finding_text::{CUT_MARK, other_report_items, place_prefix};
use super::{GithubEvent, code_quality, markdown, summary};
use crate::intake::REVIEW_MARKER;
use crate::model::{Change, Diff, ReviewHeader, Status, Verdict, names};
use crate::text::{count, cut};
use crate::view::{FindingView, RoundFinding, RoundView};

/// More at once trips GitHub's abuse detection.
const MAX_INLINE_COMMENTS: usize = 30;
/// GitHub's limit is in characters. Counting bytes stays inside it however GitHub counts them.
const MAX_BODY_BYTES: usize = 65_536;
const MAX_LISTED_TITLE_CHARS: usize = 300;
const PARAGRAPH_BREAK: &str = "\n\n";

/// A finding that is new or reopened gets an inline comment where it can. Every other open finding
/// is listed in the body.
pub fn review(
    review: &ReviewHeader,
    round: &RoundView,
    diff: Option<&Diff>,
    event: Option<GithubEvent>,
) -> Value {
    let mut comments = Vec::new();
    let mut listed = Vec::new();
    for in_round in &round.findings {
        let RoundFinding { finding, change, .. } = in_round;
        if finding.status != Status::Open {
            continue;
        }
        if matches!(change, Change::New | Change::Reopened)
            && comments.len() < MAX_INLINE_COMMENTS
            && let Some(comment) = inline_comment(finding, diff)
        {
            comments.push(comment);
        } else {
            listed.push(in_round);
        }
    }
    // Anything but a whole hash would fail the call.
    let commit = round.summary.commit.as_deref().filter(|commit| names::is_whole_hash(commit));
    let mut event = event.unwrap_or(event_for(round.summary.outcome.verdict));
    // Without one, GitHub applies the review to its latest commit, which nobody may have reviewed.
    if commit.is_none() && event == GithubEvent::Approve {
        event = GithubEvent::Comment;
    }
    let mut call =
        json!({"event": event, "body": review_body(review, round, &listed), "comments": comments});
    if let Some(commit) = commit {
        call["commit_id"] = json!(commit);
    }
    call
}

fn event_for(verdict: Verdict) -> GithubEvent {
    match verdict {
        Verdict::Approved => GithubEvent::Approve,
        Verdict::ChangesNeeded | Verdict::Blocking => GithubEvent::RequestChanges,
    }
}

/// `None` where GitHub would refuse the comment, which would fail the whole review.
fn inline_comment(finding: &FindingView, diff: Option<&Diff>) -> Option<Value> {
    Some(CommentAnchor::of(finding, diff)?.comment(comment_body(finding)?))
}

/// The lines that an inline comment is attached to.
pub struct CommentAnchor<'a> {
    path: &'a str,
    first_line: u32,
    last_line: u32,
}

impl<'a> CommentAnchor<'a> {
    /// GitHub takes only lines within one hunk of the diff. Without a diff, the finding's own
    /// lines are trusted.
    pub fn of(finding: &'a FindingView, diff: Option<&'a Diff>) -> Option<Self> {
        if finding.file.is_empty() || finding.line == 0 {
            return None;
        }
        let Some(diff) = diff else {
            let path = &finding.file;
            return Some(Self { path, first_line: finding.line, last_line: finding.end_line });
        };
        let file = diff.file(&finding.file)?;
        let (first_line, last_line) = file.overlap(finding.line, finding.end_line)?;
        Some(Self { path: &file.path, first_line, last_line })
    }

    pub fn comment(&self, body: String) -> Value {
        let mut comment =
            json!({"path": self.path, "body": body, "line": self.last_line, "side": "RIGHT"});
        if self.first_line < self.last_line {
            comment["start_line"] = json!(self.first_line);
            comment["start_side"] = json!("RIGHT");
        }
        comment
    }
}

/// Escaping makes a text longer by an amount that cannot be told beforehand. So the text is cut to
/// half its length until the comment fits.
fn comment_body(finding: &FindingView) -> Option<String> {
    const MAX_ATTEMPTS: usize = 8;
    let mut max_chars = 60_000;
    for _ in 0..MAX_ATTEMPTS {
        let body = code_quality::comment(finding, max_chars);
        if body.len() <= MAX_BODY_BYTES {
            return Some(body);
        }
        max_chars /= 2;
    }
    None
}

fn review_body(review: &ReviewHeader, round: &RoundView, listed: &[&RoundFinding]) -> String {
    // This leaves room for the list's heading, and for the line on what was left out.
    const RESERVED_BYTES: usize = 200;

    let mut paragraphs = vec![
        format!("{REVIEW_MARKER} round={} -->", round.summary.number),
        summary::header(review, round),
        format!("**Verdict:** {}", round.summary.outcome.verdict),
    ];
    if let Some(remark) = summary::remark(round) {
        paragraphs.push(remark);
    }
    let footer = summary::footer(round);

    let mut used_bytes = RESERVED_BYTES;
    for paragraph in &paragraphs {
        used_bytes += paragraph.len() + PARAGRAPH_BREAK.len();
    }
    if let Some(footer) = &footer {
        used_bytes += footer.len() + PARAGRAPH_BREAK.len();
    }
    let mut items = Vec::new();
    for finding in listed {
        let item = list_item(finding);
        used_bytes += item.len();
        if used_bytes > MAX_BODY_BYTES {
            break;
        }
        items.push(item);
    }

    if !items.is_empty() {
        paragraphs.push(format!("### Open findings without an inline comment{}", items.concat()));
    }
    if items.len() < listed.len() {
        let left_out = count(listed.len() - items.len(), "more finding");
        paragraphs.push(format!("{left_out} left out to fit GitHub's limit."));
    }
    if let Some(footer) = footer {
        paragraphs.push(footer);
    }
    paragraphs.join(PARAGRAPH_BREAK) + "\n"
}

/// One item of the list, with the line break before it.
fn list_item(listed: &RoundFinding) -> String {
    let finding = &listed.finding;
    let label = code_quality::label(finding);
    let place = place_prefix(finding);
    let title = markdown::inline(&cut(&finding.title, MAX_LISTED_TITLE_CHARS, CUT_MARK));
    format!("\n- {label} {place}{title}{}", other_report_items(listed))
}
