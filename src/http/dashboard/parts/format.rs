//! Names, times and numbers, as people read them.

use maud::{Markup, html};

use crate::analytics::Rate;
use crate::model::names::is_number;
use crate::model::{Time, time};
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

pub fn timestamp(at: Time) -> Markup {
    html! { time datetime=(time::rfc3339(at)) { (at.format("%Y-%m-%d %H:%M UTC")) } }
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

pub fn dollars(amount: f64) -> String {
    format!("${amount:.2}")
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
