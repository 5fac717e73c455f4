//! Totals by the day of one time zone, which make up any calendar in that zone.

use chrono::Datelike;
use chrono_tz::Tz;

use super::calendar::{Calendar, RangePosition};
use super::rollup::Summary;
use crate::model::Time;

/// How finely a summary keeps time.
#[derive(Clone, Copy)]
pub enum Grain {
    Day,
    /// For the reviews of a day that a range cuts in two.
    Instant,
}

/// A time, and the slot in which it is counted.
#[derive(Clone, Copy)]
pub struct Moment {
    slot: i64,
    micros: i64,
}

impl Grain {
    pub fn moment(self, micros: i64, zone: Tz) -> Moment {
        let slot = match (self, Time::from_timestamp_micros(micros)) {
            (Self::Day, Some(time)) => time.with_timezone(&zone).num_days_from_ce().into(),
            _ => micros,
        };
        Moment { slot, micros }
    }
}

/// In the order of their slots. One of these holds only moments of one grain and zone.
#[derive(Default)]
pub struct Days<T>(Vec<Day<T>>);

struct Day<T> {
    slot: i64,
    first_micros: i64,
    last_micros: i64,
    totals: T,
}

impl<T: Default> Days<T> {
    pub fn at(&mut self, moment: Moment) -> &mut T {
        self.spanning(moment.slot, moment.micros, moment.micros)
    }

    fn spanning(&mut self, slot: i64, first_micros: i64, last_micros: i64) -> &mut T {
        let index = self.0.partition_point(|day| day.slot < slot);
        if self.0.get(index).is_none_or(|day| day.slot != slot) {
            self.0.insert(index, Day { slot, first_micros, last_micros, totals: T::default() });
        }
        let day = &mut self.0[index];
        day.first_micros = day.first_micros.min(first_micros);
        day.last_micros = day.last_micros.max(last_micros);
        &mut day.totals
    }

    /// Each day's totals, with its place in a calendar that does not cut it.
    pub fn located(&self, calendar: &Calendar) -> impl Iterator<Item = (RangePosition, &T)> {
        self.0.iter().map(|day| (calendar.locate(day.first_micros), &day.totals))
    }
}

impl<T: Summary> Summary for Days<T> {
    fn absorb(&mut self, other: &Self) {
        for day in &other.0 {
            self.spanning(day.slot, day.first_micros, day.last_micros).absorb(&day.totals);
        }
    }

    fn compact(&mut self) {
        self.0.shrink_to_fit();
        for day in &mut self.0 {
            day.totals.compact();
        }
    }

    fn is_cut_by(&self, calendar: &Calendar) -> bool {
        let is_cut =
            |day: &Day<T>| calendar.locate(day.first_micros) != calendar.locate(day.last_micros);
        self.0.iter().any(is_cut)
    }

    fn bytes(&self) -> usize {
        self.0.iter().map(|day| size_of::<Day<T>>() + day.totals.bytes()).sum()
    }
}
