//! The ways that agents write a date.

use chrono::{DateTime, Datelike, NaiveDate, NaiveDateTime, NaiveTime};

use crate::model::Time;
use crate::model::time::{parse_rfc3339, storable};

const MAX_DATE_BYTES: usize = 64;

const UNAMBIGUOUS_DAY_FORMATS: &[&str] = &[
    "%Y-%m-%d",
    "%Y/%m/%d",
    "%Y.%m.%d",
    "%Y%m%d",
    "%B %d, %Y",
    "%B %d %Y",
    "%d %B %Y",
    "%d-%B-%Y",
    "%d-%b-%y",
    "%d.%m.%Y",
];
const MONTH_FIRST_FORMATS: &[&str] = &["%m/%d/%Y", "%m-%d-%Y"];
const DAY_FIRST_FORMATS: &[&str] = &["%d/%m/%Y", "%d-%m-%Y"];
const CLOCK_FORMATS: &[&str] = &["%H:%M:%S%.f", "%H:%M", "%H%M%S", "%I:%M:%S %p", "%I:%M %p"];

const UNKNOWN: &str = "is not a date that can be read; write it as 2026-03-01T09:30:00Z";
const AMBIGUOUS: &str = "could have the day or the month first; write it as 2026-03-01";

/// A date with no zone is in UTC. The error says why the text was not read.
pub fn parse(text: &str) -> Result<Time, &'static str> {
    let text = text.trim();
    if text.len() > MAX_DATE_BYTES {
        return Err(UNKNOWN);
    }
    if let Some(time) = parse_unambiguous(text) {
        if time.year() < 1970 {
            return Err("is before 1970");
        }
        return Ok(storable(time));
    }
    let month_first = parse_in_formats(text, MONTH_FIRST_FORMATS);
    let day_first = parse_in_formats(text, DAY_FIRST_FORMATS);
    match (month_first, day_first) {
        (Some(one), Some(other)) if one != other => Err(AMBIGUOUS),
        (Some(time), _) | (None, Some(time)) => Ok(storable(time)),
        (None, None) => Err(UNKNOWN),
    }
}

fn parse_unambiguous(text: &str) -> Option<Time> {
    if let Some(time) = parse_rfc3339(text) {
        return Some(time);
    }
    if let Ok(time) = DateTime::parse_from_rfc2822(text) {
        return Some(time.to_utc());
    }
    parse_unix_time(text).or_else(|| parse_in_formats(text, UNAMBIGUOUS_DAY_FORMATS))
}

/// The number's size tells seconds from milliseconds.
fn parse_unix_time(text: &str) -> Option<Time> {
    let number: f64 = text.parse().ok()?;
    let milliseconds = match number {
        1e9..1e10 => number * 1e3,
        1e12..1e13 => number,
        _ => return None,
    };
    DateTime::from_timestamp_millis(milliseconds as i64)
}

fn parse_in_formats(text: &str, day_formats: &[&str]) -> Option<Time> {
    day_formats.iter().find_map(|day_format| parse_in_format(text, day_format))
}

fn parse_in_format(text: &str, day_format: &str) -> Option<Time> {
    let (day, rest) = NaiveDate::parse_and_remainder(text, day_format).ok()?;
    // `%Y` also takes a short number, which is more likely a day or a month.
    if day.year() < 1000 {
        return None;
    }
    let rest = rest.trim_start_matches(['T', 't', ' ', ',']);
    if rest.is_empty() {
        return Some(day.and_time(NaiveTime::MIN).and_utc());
    }
    for clock_format in CLOCK_FORMATS {
        if let Ok((clock, zone)) = NaiveTime::parse_and_remainder(rest, clock_format)
            && let Some(time) = in_zone(day.and_time(clock), zone.trim())
        {
            return Some(time);
        }
    }
    None
}

fn in_zone(local: NaiveDateTime, zone: &str) -> Option<Time> {
    if matches!(zone, "" | "Z" | "z" | "UTC" | "GMT") {
        return Some(local.and_utc());
    }
    let time = DateTime::parse_from_str(&format!("{local} {zone}"), "%F %T%.f %#z").ok()?;
    Some(time.to_utc())
}
