//! What the headings above a block say of it.

use super::rating;
use super::topics::{self, Topic};
use crate::model::Severity;

#[derive(Clone, Copy)]
pub struct Section<'a> {
    pub topic: Topic,
    /// The heading of a section that is about one file.
    pub file: Option<&'a str>,
    pub is_said_to_be_empty: bool,
    /// It holds what the reviewer has ruled out, however grave that sounds.
    pub is_set_aside: bool,
    /// The level of a grave subsection of advice or of earlier findings, which keeps that topic.
    grave_level: Option<Severity>,
}

impl Section<'_> {
    pub const WHOLE_TEXT: Self = Self {
        topic: Topic::Unknown,
        file: None,
        is_said_to_be_empty: false,
        is_set_aside: false,
        grave_level: None,
    };

    pub fn severity(self) -> Option<Severity> {
        match self.topic {
            Topic::Findings(severity) => severity,
            Topic::Advice | Topic::Earlier => self.grave_level,
            _ => None,
        }
    }

    pub fn lists_findings(self) -> bool {
        matches!(self.topic, Topic::Findings(_) | Topic::Advice | Topic::Settled | Topic::Earlier)
    }

    /// What a subsection with this topic holds.
    pub fn narrowed_to(mut self, topic: Topic) -> Self {
        match (self.topic, topic) {
            (Topic::NoFindings, _) | (_, Topic::Unknown) | (Topic::Settled, Topic::Findings(_)) => {
            }
            (Topic::Advice | Topic::Earlier, Topic::Findings(own)) => {
                self.grave_level = own.filter(|&level| level >= Severity::High);
            }
            (_, Topic::Findings(own)) => self.topic = Topic::Findings(own.or(self.severity())),
            _ => self.topic = topic,
        }
        self
    }

    /// Takes in what a title says beside its topic, as "Previous critical issues" does.
    pub fn with_title(mut self, title: &str) -> Self {
        self.is_set_aside |= self.topic == Topic::NoFindings && topics::sets_aside(title);
        if self.topic == Topic::Earlier {
            let level = rating::of_section(title).filter(|&level| level >= Severity::High);
            self.grave_level = level.or(self.grave_level);
        }
        self
    }

    pub fn with_topic(self, topic: Topic) -> Self {
        Self { topic, ..self }
    }
}
