//! The ways that agents write a date.

use chrono::{DateTime, Datelike, NaiveDate, NaiveDateTime, NaiveTime};

use crate::model::Time;
use crate::model::time::{parse_rfc3339, storable};

const DAYS: &[&str] = &[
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
const CLOCKS: &[&str] = &["%H:%M:%S%.f", "%H:%M", "%H%M%S", "%I:%M:%S %p", "%I:%M %p"];

/// A date with no zone is in UTC. The error says why the text was not read.
pub fn parse(text: &str) -> Result<Time, &'static str> {
    const UNKNOWN: &str = "is not a date that can be read; write it as 2026-03-01T09:30:00Z";
    let text = text.trim();
    if text.len() > 64 {
        return Err(UNKNOWN);
    }
    let standard = parse_rfc3339(text)
        .or_else(|| DateTime::parse_from_rfc2822(text).ok().map(|time| time.to_utc()));
    if let Some(time) =
        standard.or_else(|| epoch(text)).or_else(|| DAYS.iter().find_map(|day| spelled(text, day)))
    {
        return if time.year() >= 1970 { Ok(storable(time)) } else { Err("is before 1970") };
    }
    let either = |days: [&str; 2]| days.iter().find_map(|day| spelled(text, day));
    match (either(["%m/%d/%Y", "%m-%d-%Y"]), either(["%d/%m/%Y", "%d-%m-%Y"])) {
        (Some(month_first), Some(day_first)) if month_first != day_first => {
            Err("could have the day or the month first; write it as 2026-03-01")
        }
        (month_first, day_first) => month_first.or(day_first).map(storable).ok_or(UNKNOWN),
    }
}

fn epoch(text: &str) -> Option<Time> {
    let number: f64 = text.parse().ok()?;
    match number {
        1e9..1e10 => DateTime::from_timestamp_millis((number * 1e3) as i64),
        1e12..1e13 => DateTime::from_timestamp_millis(number as i64),
        _ => None,
    }
}

fn spelled(text: &str, day_format: &str) -> Option<Time> {
    let (day, rest) = NaiveDate::parse_and_remainder(text, day_format)
        .ok()
        .filter(|(day, _)| day.year() > 999)?;
    let rest = rest.trim_start_matches(['T', 't', ' ', ',']);
    if rest.is_empty() {
        return Some(day.and_time(NaiveTime::MIN).and_utc());
    }
    CLOCKS.iter().find_map(|format| {
        let (clock, zone) = NaiveTime::parse_and_remainder(rest, format).ok()?;
        let local: NaiveDateTime = day.and_time(clock);
        match zone.trim() {
            "" | "Z" | "z" | "UTC" | "GMT" => Some(local.and_utc()),
            offset => DateTime::parse_from_str(&format!("{local} {offset}"), "%F %T%.f %#z")
                .ok()
                .map(|time| time.to_utc()),
        }
    })
}
