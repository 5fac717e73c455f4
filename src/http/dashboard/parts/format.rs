//! Names, times and numbers, as people read them.

use maud::{Markup, html};

use crate::analytics::Rate;
use crate::model::names::is_number;
use crate::text::{cut, printable};

/// Stands where there is no number to show.
pub const NO_VALUE: &str = "–";

/// `false_positive` reads as `false positive`.
pub fn spaced(word: &str) -> String {
    word.replace(['_', '.'], " ")
}

/// The start of a text that somebody else wrote, without characters that could disguise it.
pub fn excerpt(text: &str, max_chars: usize) -> String {
    printable(&cut(text, max_chars, "…")).into_owned()
}

pub fn review_name(name: &str) -> String {
    if is_number(name) { format!("#{name}") } else { name.to_owned() }
}

/// Uses the largest unit of which there are at least two.
pub fn duration(seconds: u64) -> String {
    match seconds {
        0..120 => format!("{seconds} s"),
        120..7_200 => format!("{} min", seconds / 60),
        7_200..172_800 => format!("{} h", seconds / 3_600),
        _ => format!("{:.1} days", seconds as f64 / 86_400.0),
    }
}

/// An amount under a cent keeps its first two digits.
pub fn dollars(amount: f64) -> String {
    const MAX_DECIMALS: f64 = 8.0;
    if amount <= 0.0 || amount >= 0.01 {
        return format!("${amount:.2}");
    }
    let decimals = (1.0 - amount.log10().floor()).min(MAX_DECIMALS) as usize;
    format!("${amount:.decimals$}").trim_end_matches('0').trim_end_matches('.').to_owned()
}

/// A number that leads to exactly so many rows. `words` follow it.
pub fn linked_count(number: impl std::fmt::Display, words: &str, link: &str) -> Markup {
    html! { a.count href=(link) { (number) @if !words.is_empty() { " " (words) } } }
}

pub fn percent(rate: Rate) -> String {
    match rate.rate {
        Some(share) => format!("{:.0}%", share * 100.0),
        None => NO_VALUE.to_owned(),
    }
}

/// A percentage, with the sample that it rests on.
pub fn rate(rate: Rate) -> Markup {
    html! { (percent(rate)) " " span.muted.small { (rate.count) "/" (rate.of) } }
}
