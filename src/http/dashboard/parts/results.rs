//! What the agents made of a round.

use maud::{Markup, html};

use super::{badge, format};
use crate::http::dashboard::visit::Visit;
use crate::text::count;
use crate::view::ResultSummary;

const MAX_SUMMARY_CHARS: usize = 240;

/// `form` is shown below the result.
pub fn card(visit: &Visit, result: &ResultSummary, form: Markup) -> Markup {
    html! {
        li {
            strong { (result.agent) } " "
            @if let Some(part) = &result.part { code { (part) } " " }
            @if result.failed {
                span.badge.bad { "Failed" }
            } @else if let Some(verdict) = result.stated_verdict {
                (badge::verdict(verdict))
            } @else {
                span.badge { "No stance" }
            }
            @if let Some(retraction) = &result.retraction {
                p.small {
                    strong { "Retracted" } " by " (retraction.actor) ": "
                    (format::excerpt(&retraction.reason, MAX_SUMMARY_CHARS))
                }
            } @else if result.superseded_by.is_some() {
                p.small { strong { "Replaced" } " by a later run" }
            }
            @if let Some(text) = result.error.as_ref().or(result.summary.as_ref()) {
                p.small { (format::excerpt(text, MAX_SUMMARY_CHARS)) }
            }
            div.facts {
                span { (count(result.occurrence_count, "report")) }
                @if let Some(ms) = result.duration_ms { span { (format::duration(ms / 1_000)) } }
                @if let Some(cost) = result.cost_usd { span { (format::dollars(cost)) } }
                (visit.time(result.at))
                a href={ "/api/v1/results/" (result.id) "/raw" } { (result.agent) "'s raw output" }
            }
            (form)
        }
    }
}
