//! Time zones, and the dates and times that callers give in them.

use chrono::{Datelike, NaiveDate, NaiveTime, TimeDelta, TimeZone};
use chrono_tz::{TZ_VARIANTS, Tz};

use super::time::{Time, parse_rfc3339};
use crate::error::{Error, Result};
use crate::text::quote;

/// Reads the parameter `tz`, which is UTC by default.
pub fn parse_zone(name: Option<&str>) -> Result<Tz> {
    let Some(name) = name else { return Ok(Tz::UTC) };
    // The `+` of `Etc/GMT+5` reaches us as a space where the client did not escape it.
    let spelt = name.trim().replace(' ', "+");
    // People write `america/new york` for `America/New_York`.
    let is_meant = |zone: &&Tz| {
        let own = zone.name();
        own.eq_ignore_ascii_case(&spelt) || own.eq_ignore_ascii_case(&spelt.replace('+', "_"))
    };
    TZ_VARIANTS.iter().find(is_meant).copied().ok_or_else(|| {
        let name = quote(name);
        Error::BadRequest(format!("tz: {name} is not an IANA time zone, such as Europe/Paris"))
    })
}

/// Reads a timestamp, or a date as the instant at which it begins in the zone.
pub fn parse_instant(parameter: &str, text: Option<&str>, zone: Tz) -> Result<Option<Time>> {
    let Some(text) = text else { return Ok(None) };
    if let Some(time) = parse_rfc3339(text) {
        return Ok(Some(time));
    }
    if let Ok(date) = text.trim().parse::<NaiveDate>()
        && (0..=9999).contains(&date.year())
    {
        return Ok(Some(start_of_day(date, zone)));
    }
    Err(Error::BadRequest(format!(
        "{parameter}: {} is neither a date (2026-03-01) nor an RFC 3339 timestamp",
        quote(text)
    )))
}

/// Where daylight saving skips midnight, the day begins with the first time that exists.
pub fn start_of_day(date: NaiveDate, zone: Tz) -> Time {
    // A zone that moves across the date line skips a whole day, so the search covers 25 hours.
    const MAX_QUARTER_HOURS: i64 = 100;
    let midnight = date.and_time(NaiveTime::MIN);
    for quarter_hours in 0..=MAX_QUARTER_HOURS {
        let local = midnight + TimeDelta::minutes(15 * quarter_hours);
        if let Some(time) = zone.from_local_datetime(&local).earliest() {
            return time.to_utc();
        }
    }
    midnight.and_utc()
}
