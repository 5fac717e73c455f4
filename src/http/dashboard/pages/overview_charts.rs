//! The charts of a project's overview.

use chrono::{Days, NaiveDate};
use maud::{Markup, html};

use crate::analytics::calendar::Interval;
use crate::analytics::reviews::{ReviewStats, VerdictCounts};
use crate::analytics::trends::{Point, Trends};
use crate::http::dashboard::parts::chart::{self, Arrangement, Dates, Layer};
use crate::http::dashboard::parts::period::Period;

pub fn render(period: &Period, trends: &Trends, stats: &ReviewStats, interval: Interval) -> Markup {
    // The period may begin in the middle of its first week.
    let first_day = period.first_day().unwrap_or(NaiveDate::MIN);
    let starts = Dates {
        meaning: "From",
        days: stats.points.iter().map(|it| it.start.max(first_day)).collect(),
    };
    // A backlog is counted at a bucket's end, which is the day before the next begins.
    let days_before = starts.days.iter().map(|&start| start - Days::new(1));
    let ends =
        Dates { meaning: "At the end of", days: days_before.chain([period.today()]).collect() };
    let layers = Layers { trends, stats };
    let flow = [
        layers.of_findings("opened", "medium", |point| point.opened + point.reopened),
        layers.of_findings("closed", "good", |point| point.fixed + point.absent + point.dismissed),
    ];
    let verdicts = [
        layers.of_reviews("approved", "good", |verdicts| verdicts.approved),
        layers.of_reviews("changes needed", "medium", |verdicts| verdicts.changes_needed),
        layers.of_reviews("blocking", "critical", |verdicts| verdicts.blocking),
    ];
    let closings = [
        layers.of_findings("fixed", "good", |point| point.fixed),
        layers.of_findings("absent", "info", |point| point.absent),
        layers.of_findings("dismissed", "low", |point| point.dismissed),
    ];
    let flow_title = format!("Opened and closed, by {interval}");
    let verdicts_title = format!("Reviews started, by {interval}");
    html! {
        (chart::bars("Open findings", &ends, &layers.open_by_severity(), Arrangement::Stacked))
        (chart::bars(&flow_title, &starts, &flow, Arrangement::SideBySide))
        (chart::bars(&verdicts_title, &starts, &verdicts, Arrangement::Stacked))
        (chart::bars("How findings closed", &starts, &closings, Arrangement::Stacked))
    }
}

/// Makes the layers of charts, with a value for each bucket of `stats`.
struct Layers<'a> {
    trends: &'a Trends,
    stats: &'a ReviewStats,
}

impl Layers<'_> {
    fn zeroes(&self, name: &str, class: &str) -> Layer {
        let values = vec![0; self.stats.points.len()];
        Layer { name: name.to_owned(), class: class.to_owned(), values }
    }

    /// Each has one more value, at its start: the backlog before the first bucket.
    fn open_by_severity(&self) -> Vec<Layer> {
        let mut layers = Vec::new();
        for series in &self.trends.series {
            let severity = series.group.as_deref().unwrap_or_default();
            let mut layer = self.zeroes(severity, severity);
            for (value, point) in layer.values.iter_mut().zip(&series.points) {
                *value = point.open;
            }
            layer.values.insert(0, series.open_at_start());
            layers.push(layer);
        }
        layers
    }

    /// Sums a count over all severities.
    fn of_findings(&self, name: &str, class: &str, count_in: fn(&Point) -> i64) -> Layer {
        let mut layer = self.zeroes(name, class);
        for series in &self.trends.series {
            for (value, point) in layer.values.iter_mut().zip(&series.points) {
                *value += count_in(point);
            }
        }
        layer
    }

    fn of_reviews(&self, name: &str, class: &str, count_in: fn(&VerdictCounts) -> u64) -> Layer {
        let mut layer = self.zeroes(name, class);
        for (value, point) in layer.values.iter_mut().zip(&self.stats.points) {
            *value = count_in(&point.figures.verdicts) as i64;
        }
        layer
    }
}
