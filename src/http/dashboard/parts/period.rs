//! How far back a page of statistics looks, and the form that chooses it.

use chrono::Days;
use chrono_tz::Tz;
use maud::{Markup, html};
use serde::Deserialize;

use super::menu::{self, Choice};
use crate::analytics::calendar::{self, Interval};
use crate::error::Result;
use crate::service::{StatisticsQuery, now};

/// A longer period is charted by week.
const MAX_DAYS_CHARTED_BY_DAY: u16 = 45;

#[derive(Deserialize)]
pub struct Period {
    /// Counts today. `None` means all time.
    days: Option<u16>,
    tz: Option<String>,
}

impl Period {
    pub fn query(&self, project: &str) -> Result<StatisticsQuery> {
        let zone = calendar::zone(self.tz.as_deref())?;
        let since = self.days.map(|days| first_day(days, zone));
        // The service checks this too, but would blame `since`, which the visitor did not give.
        calendar::instant("days", since.as_deref(), zone)?;
        Ok(StatisticsQuery {
            project: Some(project.to_owned()),
            since,
            tz: self.tz.clone(),
            ..StatisticsQuery::default()
        })
    }

    pub fn interval(&self) -> Interval {
        match self.days {
            Some(days) if days <= MAX_DAYS_CHARTED_BY_DAY => Interval::Day,
            _ => Interval::Week,
        }
    }

    /// A page's heading, with the form beside it.
    pub fn heading(&self, title: &str) -> Markup {
        let days = self.days.map(|days| days.to_string());
        let choices = [
            Choice::new("", "all time"),
            Choice::new("30", "30 days"),
            Choice::new("90", "90 days"),
            Choice::new("365", "a year"),
        ];
        html! {
            div.heading {
                h1 { (title) }
                form.filters {
                    (menu::select("Period", "days", days.as_deref(), &choices))
                    label {
                        "Time zone"
                        input name="tz" value=[&self.tz] placeholder="UTC" size="12";
                    }
                    button { "Apply" }
                }
            }
        }
    }
}

fn first_day(days: u16, zone: Tz) -> String {
    let today = now().with_timezone(&zone).date_naive();
    let days_before_today = Days::new(days.saturating_sub(1).into());
    (today - days_before_today).to_string()
}
