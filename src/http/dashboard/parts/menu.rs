//! Drop-down menus, and the other fields of forms.

use maud::{Markup, html};

use super::format;
use crate::model::Word;

pub struct Choice {
    /// What the form sends. An empty value leaves the parameter out.
    value: String,
    label: String,
}

impl Choice {
    pub fn new(value: &str, label: &str) -> Self {
        Self { value: value.to_owned(), label: label.to_owned() }
    }
}

/// A choice for each word of a vocabulary.
pub fn words<W: Word>() -> Vec<Choice> {
    let mut choices = Vec::new();
    for word in W::ALL {
        let value = word.as_str();
        choices.push(Choice::new(value, &format::spaced(&value.to_lowercase())));
    }
    choices
}

/// The choices of a filter, of which the first is to leave the filter out.
pub fn any_or_words<W: Word>() -> Vec<Choice> {
    words_after::<W>("any")
}

/// `blank` labels the first choice, which sends nothing.
pub fn words_after<W: Word>(blank: &str) -> Vec<Choice> {
    let mut choices = vec![Choice::new("", blank)];
    choices.extend(words::<W>());
    choices
}

/// A value from the address that is none of the choices is added to them, so that it is kept.
pub fn select(label: &str, name: &str, chosen: Option<&str>, choices: &[Choice]) -> Markup {
    let chosen = chosen.unwrap_or_default();
    html! {
        label {
            (label)
            select name=(name) {
                @for choice in choices {
                    option value=(choice.value) selected[choice.value == chosen] { (choice.label) }
                }
                @if !chosen.is_empty() && choices.iter().all(|choice| choice.value != chosen) {
                    option value=(chosen) selected { (chosen.replace(',', " or ")) }
                }
            }
        }
    }
}

/// A menu that filters by one word of a vocabulary.
pub fn word_filter<W: Word>(label: &str, name: &str, chosen: Option<W>) -> Markup {
    select(label, name, chosen.map(Word::as_str), &any_or_words::<W>())
}

pub fn text_input(label: &str, name: &str, value: Option<&str>) -> Markup {
    html! { label.grow { (label) input name=(name) value=[value] size="10"; } }
}

/// A browser would blank a timestamp in a field for dates.
pub fn date_input(label: &str, name: &str, value: Option<&str>) -> Markup {
    let is_date = value.is_none_or(|text| text.parse::<chrono::NaiveDate>().is_ok());
    html! { label { (label) input type=(if is_date { "date" } else { "text" }) name=(name) value=[value]; } }
}

pub fn checkbox(label: &str, name: &str, is_checked: bool) -> Markup {
    html! { label.check { input type="checkbox" name=(name) value="true" checked[is_checked]; (label) } }
}
