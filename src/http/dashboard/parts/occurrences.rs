//! Every agent's own words about a finding.

use maud::{Markup, html};
use serde_json::{Map, Value};

use super::{badge, markdown};
use crate::text::{printable, repeats_title};
use crate::view::{OccurrenceView, place};

const MAX_OCCURRENCES_SHOWN: usize = 100;

/// Shows what each agent said last, and folds away what it said in earlier rounds.
pub fn render(
    occurrences: &[OccurrenceView],
    form_for: impl Fn(&OccurrenceView) -> Markup,
) -> Markup {
    let mut latest = Vec::new();
    let mut earlier = Vec::new();
    for occurrence in occurrences.iter().rev().take(MAX_OCCURRENCES_SHOWN) {
        let was_repeated = occurrences
            .iter()
            .any(|other| other.agent == occurrence.agent && other.round > occurrence.round);
        if was_repeated {
            earlier.push(occurrence);
        } else {
            latest.push(occurrence);
        }
    }
    html! {
        (occurrence_cards(&latest, &form_for))
        @if !earlier.is_empty() {
            details.earlier {
                summary { "What they said before (" (earlier.len()) ")" }
                (occurrence_cards(&earlier, &form_for))
            }
        }
    }
}

fn occurrence_cards(
    occurrences: &[&OccurrenceView],
    form_for: impl Fn(&OccurrenceView) -> Markup,
) -> Markup {
    html! {
        div.voices {
            @for occurrence in occurrences {
                article.card {
                    div.heading {
                        h2 { (occurrence.agent) }
                        (badge::severity(occurrence.severity))
                    }
                    (occurrence_facts(occurrence))
                    (occurrence_text(occurrence))
                    @if let Some(fields) = occurrence.extra.as_object() { (other_fields(fields)) }
                    (form_for(occurrence))
                }
            }
        }
    }
}

fn occurrence_facts(occurrence: &OccurrenceView) -> Markup {
    html! {
        p.facts {
            span { "round " (occurrence.round) }
            @if let Some(id) = &occurrence.local_id { span { (id) } }
            @if let Some(confidence) = occurrence.confidence { span { (confidence) " confidence" } }
            @if let (Some(method), Some(score)) = (occurrence.matched_by, occurrence.match_score) {
                span { (format!("matched by {method}, {score:.2}")) }
            }
            @if !occurrence.file.is_empty() { code { (place(&occurrence.file, occurrence.line)) } }
        }
    }
}

fn occurrence_text(occurrence: &OccurrenceView) -> Markup {
    // Where the agent gave no title, the start of its description serves as one.
    let has_own_title = !repeats_title(&occurrence.description, &occurrence.title);
    html! {
        @if has_own_title { h3 { (printable(&occurrence.title)) } }
        (markdown::render(&occurrence.description))
        (labelled_text("Suggestion", &occurrence.suggestion))
        @if let Some(verify) = &occurrence.verify { (labelled_text("To verify", verify)) }
        @if let Some(verbose) = &occurrence.verbose {
            details {
                summary { "Full reasoning" }
                (markdown::render(verbose))
            }
        }
    }
}

fn labelled_text(label: &str, text: &str) -> Markup {
    html! {
        @if !text.is_empty() {
            p.label { (label) }
            (markdown::render(text))
        }
    }
}

fn other_fields(fields: &Map<String, Value>) -> Markup {
    html! {
        @if !fields.is_empty() {
            details {
                summary { "Other fields" }
                @for (name, value) in fields {
                    p.label { (name) }
                    @match value {
                        Value::String(text) => p { (printable(text)) },
                        other => p { (printable(&other.to_string())) },
                    }
                }
            }
        }
    }
}
