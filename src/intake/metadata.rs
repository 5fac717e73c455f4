//! Who wrote a review, when, and at what cost.

use serde_json::Value;

use super::fields::{self, Fields, child};
use super::{Reader, dates, names};
use crate::model::Time;
use crate::text::quote;

/// Each field holds the first value that the body gave for it.
#[derive(Debug, Clone, Default)]
pub struct Metadata {
    pub agent: Option<String>,
    pub review: Option<String>,
    pub round: Option<u32>,
    pub at: Option<Time>,
    pub commit: Option<String>,
    pub title: Option<String>,
    pub summary: Option<String>,
    pub model: Option<String>,
    pub duration_ms: Option<u64>,
    pub cost_usd: Option<f64>,
    /// The checkout directory.
    pub root: Option<String>,
}

impl Reader<'_> {
    pub(super) fn read_metadata(&mut self, fields: &Fields, pointer: &str) {
        self.read_own_metadata(fields, pointer);
        let known = &mut self.reading.metadata;
        let name = |value: &Value| {
            value
                .as_str()
                .and(fields::scalar(value))
                .or_else(|| fields::scalar(fields::get(value, "name")?))
        };
        let number = |value: &Value| {
            fields::scalar(value).or_else(|| fields::scalar(fields::get(value, "number")?))
        };
        // Gemini and Claude Code name the model only as a key of their usage figures.
        let first_key = |models: &Value| models.as_object()?.keys().next().cloned();
        fill(&mut known.agent, || fields.find(names::AGENT, name));
        fill(&mut known.review, || fields.find(names::REVIEW, number));
        fill(&mut known.title, || fields.find(&["prtitle", "title"], fields::prose));
        fill(&mut known.summary, || fields.find(names::SUMMARY, fields::prose));
        fill(&mut known.model, || fields.find(&["modelusage"], first_key));
        if let Some(models) = fields.find(&["stats"], |stats| fields::get(stats, "models")) {
            fill(&mut known.model, || first_key(models));
            let each = models.as_object().into_iter().flat_map(|models| models.values());
            let latencies =
                each.filter_map(|model| amount(fields::dig(model, &["api", "totalLatencyMs"])));
            fill(&mut known.duration_ms, || {
                latencies.reduce(|sum, more| sum + more).map(|ms| ms as u64)
            });
        }
        for field in fields
            .iter()
            .filter(|field| names::RUN.contains(&field.name.as_str()) || field.name == "stats")
        {
            if let Value::Object(run) = field.value {
                let run = Fields::of(run);
                self.read_own_metadata(&run, &child(pointer, field.key));
                fill(&mut self.reading.metadata.agent, || run.find(&names::AGENT[..4], name));
            }
        }
    }

    fn read_own_metadata(&mut self, fields: &Fields, pointer: &str) {
        let limit = self.options.limits.name_bytes;
        let name = |value: &Value| fields::scalar(value).filter(|text| text.len() <= limit);
        let known = &mut self.reading.metadata;
        fill(&mut known.commit, || fields.find(names::COMMIT, name));
        fill(&mut known.model, || fields.find(&["model", "modelname"], name));
        fill(&mut known.root, || fields.find(names::ROOT, name));
        fill(&mut known.cost_usd, || fields.find(&["totalcostusd", "costusd"], amount));
        fill(&mut known.duration_ms, || {
            fields.find(&["durationms", "latencyms", "elapsedms"], amount).map(|ms| ms as u64)
        });
        for field in fields.iter() {
            let is_round = names::ROUND.contains(&field.name.as_str())
                && self.reading.metadata.round.is_none();
            let is_date = names::DATE.contains(&field.name.as_str());
            let Some(text) = (is_round || is_date).then(|| fields::scalar(field.value)).flatten()
            else {
                continue;
            };
            if is_round {
                self.read_round(&text, &child(pointer, field.key));
            } else {
                self.read_date(&text, &child(pointer, field.key));
            }
        }
    }

    fn read_round(&mut self, text: &str, pointer: &str) {
        let digits = text.trim_start_matches(|c: char| c.is_ascii_alphabetic() || c == ' ');
        self.reading.metadata.round =
            digits.trim_end_matches(".0").parse().ok().filter(|&round| round > 0);
        if self.reading.metadata.round.is_none() {
            self.notes.warn(
                "unreadable_round",
                pointer,
                format!("{} is no round number, and is ignored", quote(text)),
            );
        }
    }

    pub(super) fn read_date(&mut self, text: &str, pointer: &str) {
        if self.reading.metadata.at.is_some() {
            return;
        }
        match dates::parse(text) {
            Ok(at) => self.reading.metadata.at = Some(at),
            Err(why) => {
                self.notes.warn("unreadable_date", pointer, format!("{} {why}", quote(text)))
            }
        }
    }
}

pub fn fill<T>(slot: &mut Option<T>, find: impl FnOnce() -> Option<T>) {
    if slot.is_none() {
        *slot = find();
    }
}

fn amount(value: &Value) -> Option<f64> {
    fields::number(value).filter(|amount| (0.0..=1e12).contains(amount))
}
