//! Drop-down menus.

use maud::{Markup, html};

use super::format;
use crate::model::Word;

pub struct Choice {
    /// What the form sends. An empty value leaves the parameter out.
    value: &'static str,
    label: String,
}

impl Choice {
    pub fn new(value: &'static str, label: &str) -> Self {
        Self { value, label: label.to_owned() }
    }
}

/// A choice for each word of a vocabulary.
pub fn words<W: Word>() -> Vec<Choice> {
    let mut choices = Vec::new();
    for word in W::ALL {
        let value = word.as_str();
        choices.push(Choice { value, label: format::spaced(&value.to_lowercase()) });
    }
    choices
}

/// The choices of a filter, of which the first is to leave the filter out.
pub fn any_or_words<W: Word>() -> Vec<Choice> {
    let mut choices = vec![Choice::new("", "any")];
    choices.extend(words::<W>());
    choices
}

pub fn select(label: &str, name: &str, chosen: Option<&str>, choices: &[Choice]) -> Markup {
    let chosen = chosen.unwrap_or_default();
    html! {
        label {
            (label)
            select name=(name) {
                @for choice in choices {
                    option value=(choice.value) selected[choice.value == chosen] { (choice.label) }
                }
            }
        }
    }
}

/// A menu that filters by one word of a vocabulary.
pub fn word_filter<W: Word>(label: &str, name: &str, chosen: Option<W>) -> Markup {
    select(label, name, chosen.map(Word::as_str), &any_or_words::<W>())
}
