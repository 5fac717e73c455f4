//! Days, weeks and months in the caller's time zone.

use chrono::{Datelike, Days, Months, NaiveDate, NaiveTime, TimeDelta, TimeZone};
use chrono_tz::Tz;

use crate::error::{Error, Result};
use crate::model::Time;
use crate::model::time::parse_rfc3339;
use crate::model::words::words;
use crate::text::quote;

const MOST_BUCKETS: usize = 5_000;

words! {
    /// Weeks begin on Monday.
    Interval { Day = "day", Week = "week", Month = "month" }
}

pub fn zone(name: Option<&str>) -> Result<Tz> {
    let unknown = |name| {
        Error::BadRequest(format!(
            "tz: {} is not an IANA time zone, such as Europe/Paris",
            quote(name)
        ))
    };
    name.map_or(Ok(Tz::UTC), |name| {
        name.trim().replace(' ', "+").parse().map_err(|_| unknown(name))
    })
}

/// A timestamp, or a date as the instant at which it begins in the zone.
pub fn instant(parameter: &str, text: Option<&str>, zone: Tz) -> Result<Option<Time>> {
    let Some(text) = text else { return Ok(None) };
    let date =
        || text.trim().parse::<NaiveDate>().ok().filter(|date| (0..=9999).contains(&date.year()));
    let wrong = || {
        format!(
            "{parameter}: {} is neither a date (2026-03-01) nor an RFC 3339 timestamp",
            quote(text)
        )
    };
    parse_rfc3339(text)
        .or_else(|| date().map(|date| start_of(date, zone)))
        .map(Some)
        .ok_or_else(|| Error::BadRequest(wrong()))
}

/// Where daylight saving skips midnight, the day begins with the first time that exists.
fn start_of(date: NaiveDate, zone: Tz) -> Time {
    let midnight = date.and_time(NaiveTime::MIN);
    let mut times = (0..=100).map(|quarters| midnight + TimeDelta::minutes(15 * quarters));
    times
        .find_map(|local| zone.from_local_datetime(&local).earliest())
        .map_or(midnight.and_utc(), |time| time.to_utc())
}

impl Interval {
    fn floor(self, date: NaiveDate) -> NaiveDate {
        match self {
            Self::Day => date,
            Self::Week => date - Days::new(date.weekday().num_days_from_monday().into()),
            Self::Month => date - Days::new(date.day0().into()),
        }
    }

    fn next(self, date: NaiveDate) -> NaiveDate {
        match self {
            Self::Day => date + Days::new(1),
            Self::Week => date + Days::new(7),
            Self::Month => date + Months::new(1),
        }
    }
}

#[derive(Clone)]
pub struct Calendar {
    pub starts: Vec<NaiveDate>,
    /// When each bucket ends, in microseconds.
    ends: Vec<i64>,
    pub since: Time,
    pub until: Time,
}

pub enum Place {
    Before,
    In(usize),
    After,
}

impl Calendar {
    /// Without `since`, the range goes back to the `earliest` data, as far as the limit allows.
    pub fn new(
        interval: Interval,
        zone: Tz,
        since: Option<Time>,
        until: Option<Time>,
        earliest: Option<Time>,
        now: Time,
    ) -> Result<Self> {
        let tick = TimeDelta::microseconds(1);
        let until = until.unwrap_or(since.unwrap_or(now).max(now) + tick);
        let bucket_of = |time: Time| interval.floor(time.with_timezone(&zone).date_naive());
        let reach = until - TimeDelta::days(MOST_BUCKETS as i64 - 2);
        let since = since.unwrap_or_else(|| {
            start_of(bucket_of(earliest.unwrap_or(now).clamp(reach, until - tick)), zone)
        });
        if since >= until {
            return Err(Error::BadRequest("since must be before until".into()));
        }
        let (mut starts, mut ends, mut start) = (Vec::new(), Vec::new(), bucket_of(since));
        while ends.last().is_none_or(|&end| end < until.timestamp_micros()) {
            if starts.len() == MOST_BUCKETS {
                let message = format!(
                    "the range is over the limit of {MOST_BUCKETS} points; shorten it or use a longer interval"
                );
                return Err(Error::invalid("", message));
            }
            starts.push(start);
            start = interval.next(start);
            ends.push(start_of(start, zone).min(until).timestamp_micros());
        }
        Ok(Self { starts, ends, since, until })
    }

    pub fn place(&self, micros: i64) -> Place {
        match self.ends.partition_point(|&end| end <= micros) {
            _ if micros < self.since.timestamp_micros() => Place::Before,
            bucket if bucket < self.ends.len() => Place::In(bucket),
            _ => Place::After,
        }
    }
}
