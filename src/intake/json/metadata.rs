//! Reads who wrote a review, when, and at what cost, from the fields of an object.

use serde_json::Value;

use super::fields::Fields;
use super::review_keys;
use super::value::{self, child_pointer};
use crate::intake::metadata::fill;
use crate::intake::reader::Reader;
use crate::intake::vocabulary::WordList;

/// The most that a cost in dollars or a duration in milliseconds can be.
const MAX_AMOUNT: f64 = 1e12;

impl Reader<'_> {
    /// Reads a review's or an envelope's fields, and the objects in it that describe the run.
    pub fn read_metadata(&mut self, fields: &Fields, pointer: &str) {
        self.read_run_fields(fields, pointer);
        let known = &mut self.reading.metadata;
        fill(&mut known.agent, || fields.find(review_keys::AGENT, agent_name));
        fill(&mut known.review, || fields.find(review_keys::REVIEW, review_name));
        fill(&mut known.title, || fields.find(&["prtitle", "title"], value::prose));
        fill(&mut known.summary, || fields.find(review_keys::SUMMARY, value::prose));
        // Claude Code and Gemini name the model only as a key of their usage figures.
        fill(&mut known.model, || fields.find(&["modelusage"], main_model));
        if let Some(models) = fields.find(&["stats"], |stats| value::get(stats, "models")) {
            fill(&mut known.model, || main_model(models));
            fill(&mut known.duration_ms, || total_latency_ms(models));
        }
        for field in fields.iter() {
            if let Value::Object(run) = field.value
                && (field.is_named(review_keys::RUN) || field.name == "stats")
            {
                let run = Fields::of(run);
                self.read_run_fields(&run, &child_pointer(pointer, field.key));
                let known = &mut self.reading.metadata;
                fill(&mut known.agent, || run.find(review_keys::REVIEWER, agent_name));
            }
        }
    }

    /// Reads the fields that mean the same in a review and in an object about its run.
    fn read_run_fields(&mut self, fields: &Fields, pointer: &str) {
        let max_bytes = self.options.limits.name_bytes;
        let known = &mut self.reading.metadata;
        fill(&mut known.commit, || find_name(fields, review_keys::COMMIT, max_bytes));
        fill(&mut known.model, || find_name(fields, &["model", "modelname"], max_bytes));
        fill(&mut known.root, || find_name(fields, review_keys::ROOT, max_bytes));
        fill(&mut known.cost_usd, || fields.find(&["totalcostusd", "costusd"], amount));
        fill(&mut known.duration_ms, || duration_ms(fields));
        for field in fields.iter() {
            if field.is_named(review_keys::ROUND)
                && let Some(text) = value::scalar(field.value)
            {
                self.read_round(&text, &child_pointer(pointer, field.key));
            } else if field.is_named(review_keys::DATE)
                && let Some(text) = value::scalar(field.value)
            {
                self.read_date(&text, &child_pointer(pointer, field.key));
            }
        }
    }
}

fn find_name(fields: &Fields, keys: WordList, max_bytes: usize) -> Option<String> {
    fields.find(keys, |name| value::scalar(name).filter(|name| name.len() <= max_bytes))
}

/// `"ada"` or `{"name": "ada"}`.
fn agent_name(agent: &Value) -> Option<String> {
    match agent {
        Value::String(_) => value::scalar(agent),
        _ => value::scalar(value::get(agent, "name")?),
    }
}

/// `38` or `{"number": 38}`.
fn review_name(review: &Value) -> Option<String> {
    value::scalar(value::get(review, "number").unwrap_or(review))
}

/// Helper models are listed too, so the one that did the most work is taken.
fn main_model(usage_by_model: &Value) -> Option<String> {
    let measures: [&[&str]; 4] =
        [&["costUSD"], &["outputTokens"], &["tokens", "total"], &["api", "totalLatencyMs"]];
    let mut main = None;
    for (model, usage) in usage_by_model.as_object()? {
        let work = measures.map(|path| amount(value::dig(usage, path)));
        if main.is_none_or(|(_, most_work)| work > most_work) {
            main = Some((model, work));
        }
    }
    Some(main?.0.clone())
}

fn duration_ms(fields: &Fields) -> Option<u64> {
    let milliseconds = fields.find(&["durationms", "latencyms", "elapsedms"], amount)?;
    Some(milliseconds as u64)
}

/// Gemini gives a latency for each model that it called.
fn total_latency_ms(models: &Value) -> Option<u64> {
    let mut total = None;
    for model in models.as_object()?.values() {
        if let Some(latency) = amount(value::dig(model, &["api", "totalLatencyMs"])) {
            total = Some(total.unwrap_or(0.0) + latency);
        }
    }
    Some(total? as u64)
}

fn amount(number: &Value) -> Option<f64> {
    value::number(number).filter(|amount| (0.0..=MAX_AMOUNT).contains(amount))
}
