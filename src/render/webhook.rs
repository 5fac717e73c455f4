//! The body of a webhook's message: JSON for a program, or a line for a chat.

use serde_json::{Value, json};

use crate::model::{MergeRecord, Notice, Review, Status, WebhookFormat, WebhookType};
use crate::text::{count, cut, one_line};
use crate::view::{FindingView, MergeView};

/// Receivers expect a body under 20 kB.
const MAX_TEXT_CHARS: usize = 300;

/// The notice says what happened, and the review gives the words as they are now.
pub fn body(format: WebhookFormat, notice: &Notice, review: &Review) -> String {
    let id = notice.finding.as_ref().map(|finding| finding.id);
    let found = review.findings.ids().find(|&it| Some(review.findings[it].uuid) == id);
    let finding = found.map(|id| FindingView::of(review, id));
    let message = match format {
        WebhookFormat::Json => json!({
            "type": notice.kind,
            "timestamp": notice.at,
            "data": data(notice, review, finding),
        }),
        WebhookFormat::Slack => json!({"text": chat_line(notice, review, finding)}),
    };
    message.to_string()
}

fn data(notice: &Notice, review: &Review, finding: Option<FindingView>) -> Value {
    let mut data = json!({
        "event": notice.event,
        "project": review.project,
        "review": notice.review,
        "title": review.header.title.as_deref().map(shorten),
        "url": review.header.url,
        "actor": notice.actor,
        "round": notice.round,
    });
    if let (Some(noticed), Some(finding)) = (&notice.finding, finding) {
        data["finding"] = json!({
            "id": noticed.id,
            "status": noticed.status,
            "previous_status": noticed.previous_status,
            "reason": noticed.reason,
            "severity": noticed.severity,
            "category": shorten(&finding.category),
            "file": finding.file,
            "line": finding.line,
            "title": shorten(&finding.title),
            "agents": finding.agents,
        });
    }
    match notice.kind {
        WebhookType::FindingOpened | WebhookType::FindingClosed => {}
        WebhookType::VerdictChanged => {
            data["verdict"] = json!(notice.verdict);
            data["previous_verdict"] = json!(notice.previous_verdict);
            data["complete"] = json!(notice.complete);
        }
        WebhookType::RoundOverridden => {
            data["verdict"] = json!(notice.verdict);
            data["reason"] = json!(override_reason(notice, review));
        }
        WebhookType::ReviewMerged => {
            let merge = review.header.merge.as_ref();
            data["verdict"] = json!(merge.map(|merge| merge.verdict));
            data["open_findings"] = json!(merge.map(|merge| merge.open.len()));
            data["merge"] = json!(merge.cloned().map(MergeView::from));
        }
    }
    data
}

fn chat_line(notice: &Notice, review: &Review, finding: Option<FindingView>) -> String {
    let verdict = notice.verdict.unwrap_or(review.header.verdict);
    let news = match notice.kind {
        WebhookType::FindingOpened | WebhookType::FindingClosed => {
            finding_news(notice, finding).unwrap_or_default()
        }
        WebhookType::VerdictChanged if notice.complete == Some(false) => {
            format!("the verdict is now {verdict}, and the round is incomplete")
        }
        WebhookType::VerdictChanged => format!("the verdict is now {verdict}"),
        WebhookType::RoundOverridden => {
            let reason = override_reason(notice, review).map(|reason| format!(": {reason}"));
            format!(
                "{} overrode the verdict to {verdict}{}",
                notice.actor,
                reason.unwrap_or_default()
            )
        }
        WebhookType::ReviewMerged => {
            review.header.merge.as_ref().map(merge_news).unwrap_or_default()
        }
    };
    let mut subject = format!("{} {}", review.project, notice.review);
    if let Some(title) = &review.header.title {
        subject += &format!(" ({})", shorten(title));
    }
    let address = review.header.url.as_deref().map(|url| format!(" {url}")).unwrap_or_default();
    escape_for_chat(&format!("{subject}: {news}{address}"))
}

fn merge_news(merge: &MergeRecord) -> String {
    let mut news = format!("merged while {}", merge.verdict);
    if merge.overridden.is_some() {
        news += " by override";
    }
    if merge.commit_reviewed == Some(false) {
        news += ", at a commit that was not reviewed";
    }
    format!("{news}, with {}", count(merge.open.len(), "open finding"))
}

fn finding_news(notice: &Notice, finding: Option<FindingView>) -> Option<String> {
    let (noticed, finding) = notice.finding.as_ref().zip(finding)?;
    let change = match (noticed.status, noticed.previous_status) {
        (Status::Open, None) => "new".to_owned(),
        (Status::Open, Some(Status::Open)) => "now a".to_owned(),
        (Status::Open, Some(_)) => "reopened".to_owned(),
        (Status::Absent, _) => "no longer reported:".to_owned(),
        (closed, _) => closed.to_string(),
    };
    let place =
        if finding.file.is_empty() { String::new() } else { format!(" in {}", finding.place()) };
    Some(format!("{change} {} finding{place}: {}", noticed.severity, shorten(&finding.title)))
}

/// `None` where the override has been replaced since.
fn override_reason(notice: &Notice, review: &Review) -> Option<String> {
    let decision = review.round(notice.round).ok()?.overridden.as_ref()?;
    (decision.at <= notice.at).then(|| shorten(&decision.reason))
}

fn shorten(text: &str) -> String {
    cut(text, MAX_TEXT_CHARS, "…").into_owned()
}

/// Slack makes links and mentions of `<…>`. Other chats that take its format also do of `@name`
/// and `[…](…)`, which a space of no width breaks up.
fn escape_for_chat(text: &str) -> String {
    one_line(text)
        .replace('&', "&amp;")
        .replace('<', "&lt;")
        .replace('>', "&gt;")
        .replace('@', "@\u{200b}")
        .replace("](", "]\u{200b}(")
}
