//! How a review stood when it was merged.

use maud::{Markup, html};

use super::{badge, format};
use crate::http::dashboard::visit::Visit;
use crate::view::MergeView;

const MAX_REASON_CHARS: usize = 300;

pub fn render(visit: &Visit, merge: &MergeView) -> Markup {
    let open = merge.open_findings.iter().rev().filter(|&(_, &count)| count > 0);
    let open: Vec<_> = open.map(|(severity, count)| format!("{count} {severity}")).collect();
    html! {
        div.facts {
            span { "merged " (visit.time(merge.at)) " while " (badge::verdict(merge.verdict)) }
            @if !merge.complete { strong { "incomplete" } }
            @if merge.commit_reviewed == Some(false) { strong { "its commit was not reviewed" } }
            @if open.is_empty() { span { "with nothing open" } } @else { span { "with " (open.join(", ")) " open" } }
        }
        @if let Some(decision) = &merge.overridden {
            p.small {
                strong { "Overridden" } " by " (decision.actor) ": "
                (format::excerpt(&decision.reason, MAX_REASON_CHARS))
            }
        }
    }
}
