//! Erases a text, such as a leaked secret, from everything that people and agents wrote.

use serde_json::Value;

use super::{Context, Ledger, Tracked};
use crate::audit::{EventType, Note};
use crate::error::{Error, Result};
use crate::model::*;

const MARK: &str = "[REDACTED]";

pub struct Secret {
    /// The text, and how JSON spells it once and twice encoded. Longest first.
    spellings: Vec<String>,
}

impl Secret {
    const SHORTEST: usize = 6;
    const LONGEST: usize = 16_384;

    pub fn new(text: &str) -> Result<Self> {
        if text.trim().len() < Self::SHORTEST || text.len() > Self::LONGEST || MARK.contains(text) {
            return Err(Error::invalid(
                "/text",
                format!("give the secret itself, of {} to {} bytes", Self::SHORTEST, Self::LONGEST),
            ));
        }
        let in_json = |text: &str| {
            let quoted = Value::from(text).to_string();
            quoted[1..quoted.len() - 1].to_owned()
        };
        let escaping = |text: &str, needs: fn(char) -> bool| -> String {
            let units = |c: char| {
                c.encode_utf16(&mut [0; 2]).iter().map(|unit| format!("\\u{unit:04x}")).collect()
            };
            text.chars().map(|c| if needs(c) { units(c) } else { c.to_string() }).collect()
        };
        let once = in_json(text);
        // As Python, Go and PHP write JSON.
        let mut spellings = vec![
            escaping(&once, |c| !c.is_ascii()),
            escaping(&once, |c| "<>&".contains(c)),
            once.replace('/', "\\/"),
            once,
        ];
        spellings.extend(spellings.clone().iter().map(|spelling| in_json(spelling)));
        spellings.push(text.to_owned());
        spellings.sort_by(|a, b| b.len().cmp(&a.len()).then(a.cmp(b)));
        spellings.dedup();
        Ok(Self { spellings })
    }

    pub fn spellings(&self) -> &[String] {
        &self.spellings
    }

    /// Each spelling in each encoding that intake reads, with the mark in the same one.
    pub fn encodings(&self) -> Vec<(Vec<u8>, Vec<u8>)> {
        let encoders: [fn(&str) -> Vec<u8>; 3] = [
            |text| text.as_bytes().to_vec(),
            |text| text.encode_utf16().flat_map(u16::to_le_bytes).collect(),
            |text| text.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        ];
        self.spellings
            .iter()
            .flat_map(|text| encoders.map(|encode| (encode(text), encode(MARK))))
            .collect()
    }

    pub fn erase_bytes(&self, bytes: &[u8]) -> Vec<u8> {
        self.encodings().iter().fold(bytes.to_vec(), |bytes, (secret, mark)| {
            let (mut erased, mut from) = (Vec::with_capacity(bytes.len()), 0);
            for at in memchr::memmem::find_iter(&bytes, secret) {
                erased.extend_from_slice(&bytes[from..at]);
                erased.extend_from_slice(mark);
                from = at + secret.len();
            }
            erased.extend_from_slice(&bytes[from..]);
            erased
        })
    }

    pub fn erase(&self, text: &mut String) {
        for spelling in &self.spellings {
            if text.contains(spelling) {
                *text = text.replace(spelling, MARK);
            }
        }
        // A quotation that was cut short may end in the start of the secret.
        let secret = self.spellings.last().map_or("", String::as_str);
        let starts = secret
            .char_indices()
            .map(|(end, _)| end)
            .rev()
            .filter(|&end| (Self::SHORTEST..256).contains(&end));
        for end in starts.filter(|_| text.contains('…')).collect::<Vec<_>>() {
            *text = text.replace(&format!("{}…", &secret[..end]), &format!("{MARK}…"));
        }
    }

    fn erase_all<'t>(&self, texts: impl IntoIterator<Item = &'t mut String>) {
        texts.into_iter().for_each(|text| self.erase(text));
    }

    fn erase_json(&self, value: &mut Value) {
        match value {
            Value::String(text) => self.erase(text),
            Value::Number(number)
                if self.spellings.iter().any(|secret| number.to_string().contains(secret)) =>
            {
                *value = MARK.into()
            }
            Value::Array(items) => items.iter_mut().for_each(|item| self.erase_json(item)),
            Value::Object(object) => self.erase_object(object),
            _ => {}
        }
    }

    fn erase_object(&self, object: &mut serde_json::Map<String, Value>) {
        for (mut key, mut value) in std::mem::take(object) {
            self.erase(&mut key);
            self.erase_json(&mut value);
            object.insert(key, value);
        }
    }

    pub fn erase_note(&self, note: &mut Note) {
        self.erase_all(note.reason.iter_mut().chain(&mut note.comment));
        self.erase_all(note.reasons.values_mut().flatten().map(|reason| &mut reason.message));
        note.details.values_mut().for_each(|value| self.erase_json(value));
    }

    pub fn erase_settings(&self, settings: &mut Settings, rules: &mut [Suppression]) {
        let Settings {
            footer,
            extensions,
            risk_patterns,
            prompts_dir,
            rules_dir,
            project_brief_file,
            ..
        } = settings;
        self.erase_all([
            footer,
            extensions,
            risk_patterns,
            prompts_dir,
            rules_dir,
            project_brief_file,
        ]);
        self.erase_all(
            rules
                .iter_mut()
                .flat_map(|rule| [&mut rule.comment, &mut rule.path, &mut rule.category])
                .flatten(),
        );
    }
}

fn rewrite<T: Clone + PartialEq>(list: &mut Tracked<T>, change: impl Fn(&mut T)) {
    for at in 0..list.len() {
        let mut item = list[at].clone();
        change(&mut item);
        list.put(at, item);
    }
}

impl Ledger {
    /// `new_hashes` are those of the documents that the store has rewritten.
    pub fn redact(
        &mut self,
        secret: &Secret,
        new_hashes: &[(Seq, String)],
        reason: Option<String>,
        context: &Context,
    ) {
        rewrite(&mut self.header, |review| {
            secret.erase_all(
                [&mut review.title, &mut review.url, &mut review.author].into_iter().flatten(),
            )
        });
        rewrite(&mut self.rounds, |round| {
            secret.erase_settings(&mut round.settings, &mut round.suppressions);
            secret.erase_all(round.commit.iter_mut().chain(&mut round.plan.base_branch));
            secret.erase_all(
                round.plan.files.iter_mut().chain(round.plan.assignments.values_mut()).flatten(),
            );
            secret.erase_all(round.overridden.iter_mut().map(|decision| &mut decision.reason));
            for diff in &mut round.diff.iter_mut() {
                secret.erase_all(
                    diff.files
                        .iter_mut()
                        .flat_map(|file| file.renamed_from.iter_mut().chain([&mut file.path])),
                );
            }
        });
        rewrite(&mut self.results, |result| {
            secret.erase_all(
                [&mut result.summary, &mut result.error, &mut result.commit, &mut result.model]
                    .into_iter()
                    .flatten(),
            );
            secret.erase_all(
                result
                    .warnings
                    .iter_mut()
                    .flat_map(|warning| [&mut warning.pointer, &mut warning.message]),
            );
            if let Some((_, hash)) = new_hashes.iter().find(|(document, _)| *document == result.raw)
            {
                result.sha256.clone_from(hash);
            }
        });
        rewrite(&mut self.occurrences, |Occurrence { entry, .. }| {
            let Entry {
                pointer,
                local_id,
                category,
                file,
                title,
                description,
                suggestion,
                scope,
                verify,
                extra,
                ..
            } = entry;
            secret.erase_all([pointer, category, file, title, description, suggestion]);
            secret.erase_all([local_id, scope, verify].into_iter().flatten());
            secret.erase_object(extra);
        });
        rewrite(&mut self.declarations, |Declaration { statement: said, .. }| {
            secret.erase_all([&mut said.pointer, &mut said.reference, &mut said.note]);
        });
        rewrite(&mut self.findings, |finding| {
            secret.erase_all([&mut finding.file, &mut finding.category])
        });
        rewrite(&mut self.actions, |action| secret.erase_all(&mut action.comment));
        self.lexicon = Default::default();
        self.record(EventType::TextRedacted, Note { reason, ..Note::default() }, context);
    }
}
