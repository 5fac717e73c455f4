//! Days, weeks and months in the caller's time zone.

use chrono::{Datelike, Days, Months, NaiveDate, TimeDelta};
use chrono_tz::Tz;

use crate::error::{Error, Result};
use crate::model::Time;
use crate::model::words::words;
use crate::model::zone::start_of_day;

const MAX_BUCKETS: usize = 5_000;

/// The smallest step between two stored times.
const TICK: TimeDelta = TimeDelta::microseconds(1);

words! {
    /// Weeks begin on Monday.
    Interval { Day = "day", Week = "week", Month = "month" }
}

impl Interval {
    /// The first day of the bucket that holds a time.
    fn first_day(self, time: Time, zone: Tz) -> NaiveDate {
        let date = time.with_timezone(&zone).date_naive();
        match self {
            Self::Day => date,
            Self::Week => date - Days::new(date.weekday().num_days_from_monday().into()),
            Self::Month => date - Days::new(date.day0().into()),
        }
    }

    fn next_first_day(self, first_day: NaiveDate) -> NaiveDate {
        match self {
            Self::Day => first_day + Days::new(1),
            Self::Week => first_day + Days::new(7),
            Self::Month => first_day + Months::new(1),
        }
    }
}

/// A range of time, divided into buckets of one interval each.
#[derive(Clone)]
pub struct Calendar {
    /// The first day of each bucket.
    pub starts: Vec<NaiveDate>,
    /// When each bucket ends, in microseconds.
    end_micros: Vec<i64>,
    pub since: Time,
    /// The first instant that is outside the range.
    pub until: Time,
}

/// Where a time lies in relation to a calendar's range.
#[derive(PartialEq)]
pub enum RangePosition {
    Before,
    InBucket(usize),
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
        let until = match (until, since) {
            (Some(until), _) => until,
            (None, Some(since)) => since.max(now) + TICK,
            (None, None) => now + TICK,
        };
        let since = match since {
            Some(since) => since,
            None => default_since(interval, zone, earliest.unwrap_or(now), until),
        };
        if since >= until {
            return Err(Error::BadRequest("since must be before until".into()));
        }

        let mut calendar = Self { starts: Vec::new(), end_micros: Vec::new(), since, until };
        let mut first_day = interval.first_day(since, zone);
        while calendar.starts.len() < MAX_BUCKETS {
            let next_first_day = interval.next_first_day(first_day);
            let end = start_of_day(next_first_day, zone).min(until);
            calendar.starts.push(first_day);
            calendar.end_micros.push(end.timestamp_micros());
            if end.timestamp_micros() >= until.timestamp_micros() {
                return Ok(calendar);
            }
            first_day = next_first_day;
        }
        let message = format!(
            "the range is over the limit of {MAX_BUCKETS} points; \
             shorten it or use a longer interval"
        );
        Err(Error::invalid("", message))
    }

    pub fn locate(&self, micros: i64) -> RangePosition {
        if micros < self.since.timestamp_micros() {
            return RangePosition::Before;
        }
        let bucket = self.end_micros.partition_point(|&end| end <= micros);
        if bucket < self.end_micros.len() {
            RangePosition::InBucket(bucket)
        } else {
            RangePosition::After
        }
    }
}

/// The start of the bucket that holds the earliest data, or of the earliest within the limit.
fn default_since(interval: Interval, zone: Tz, earliest: Time, until: Time) -> Time {
    // Two buckets are kept spare, as the range can begin and end with a part of a day.
    let earliest_allowed = until - TimeDelta::days(MAX_BUCKETS as i64 - 2);
    let first_time = earliest.clamp(earliest_allowed, until - TICK);
    start_of_day(interval.first_day(first_time, zone), zone)
}
