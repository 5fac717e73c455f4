//! Verdicts, severities and statuses. Every colour comes with a word and a shape.

use maud::{Markup, html};

use super::format;
use crate::model::{Severity, Status, Verdict};

pub fn verdict(verdict: Verdict) -> Markup {
    match verdict {
        Verdict::Approved => verdict_badge(verdict, "good", "✓", "Approved"),
        Verdict::ChangesNeeded => verdict_badge(verdict, "warn", "!", "Changes needed"),
        Verdict::Blocking => verdict_badge(verdict, "bad", "✕", "Blocking"),
    }
}

fn verdict_badge(verdict: Verdict, class: &str, symbol: &str, label: &str) -> Markup {
    html! {
        span.badge.(class) data-verdict=(verdict) {
            span aria-hidden="true" { (symbol) " " }
            (label)
        }
    }
}

pub fn severity(severity: Severity) -> Markup {
    html! { span.severity.(severity) { (severity) } }
}

/// `label` is the status, or the change that led to it.
pub fn status(status: Status, label: &str) -> Markup {
    html! { span.status.(status) { (format::spaced(label)) } }
}
