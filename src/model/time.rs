//! Instants, at the microsecond precision that the databases keep.

use chrono::{DateTime, SecondsFormat, Utc};

pub type Time = DateTime<Utc>;

pub fn from_micros(micros: i64) -> Time {
    DateTime::from_timestamp_micros(micros).unwrap_or_default()
}

/// Drops what the databases would drop, so that a value reads back as it was written.
pub fn storable(time: Time) -> Time {
    from_micros(time.timestamp_micros())
}

pub fn rfc3339(time: Time) -> String {
    time.to_rfc3339_opts(SecondsFormat::AutoSi, true)
}

/// Reads RFC 3339, also where an unescaped `+` reached us as a space.
pub fn parse_rfc3339(text: &str) -> Option<Time> {
    let text = text.trim();
    let time = match DateTime::parse_from_rfc3339(text) {
        Ok(time) => time,
        Err(_) => {
            let (clock, offset) = text.rsplit_once(' ')?;
            DateTime::parse_from_rfc3339(&format!("{clock}+{offset}")).ok()?
        }
    };
    Some(storable(time.to_utc()))
}
