//! How far back a page looks, the zone in which it tells the time, and the fields that choose them.

use chrono::{Days, NaiveDate};
use chrono_tz::Tz;
use maud::{Markup, html};

use super::menu::{self, Choice};
use crate::error::Error;
use crate::http::dashboard::links;
use crate::model::zone::parse_zone;
use crate::service::{StatisticsQuery, now};

/// Statistics take no more buckets than there are days in about thirteen years.
const MAX_DAYS: u16 = 4_900;

pub struct Period {
    /// Counts today. `None` means all time.
    pub days: Option<u16>,
    pub zone: Tz,
    /// What the visitor typed, where that is no zone.
    mistyped_zone: Option<String>,
}

impl Period {
    /// What cannot be read is left out, and the error names it.
    pub fn of(query: &str) -> (Self, Option<Error>) {
        let mut period = Self { days: None, zone: Tz::UTC, mistyped_zone: None };
        let mut refusal = None;
        for (name, value) in form_urlencoded::parse(query.as_bytes()) {
            match (name.as_ref(), value.trim()) {
                (_, "") => {}
                ("days", days) => {
                    period.days = days.parse().ok().filter(|days| (1..=MAX_DAYS).contains(days));
                    if period.days.is_none() {
                        let message = format!("days: give a number from 1 to {MAX_DAYS}");
                        refusal = Some(Error::BadRequest(message));
                    }
                }
                ("tz", name) => match parse_zone(Some(name)) {
                    Ok(zone) => period.zone = zone,
                    Err(error) => {
                        period.mistyped_zone = Some(name.to_owned());
                        refusal = Some(error);
                    }
                },
                _ => {}
            }
        }
        (period, refusal)
    }

    pub fn as_query(&self) -> String {
        let parameters = [("days", &*self.days_text()), ("tz", self.zone_text())];
        links::with_parameters("", None, &parameters).trim_start_matches('?').to_owned()
    }

    fn days_text(&self) -> String {
        self.days.map(|days| days.to_string()).unwrap_or_default()
    }

    /// Empty for UTC.
    pub fn zone_text(&self) -> &'static str {
        if self.zone == Tz::UTC { "" } else { self.zone.name() }
    }

    pub fn today(&self) -> NaiveDate {
        now().with_timezone(&self.zone).date_naive()
    }

    pub fn first_day(&self) -> Option<NaiveDate> {
        Some(self.today() - Days::new((self.days? - 1).into()))
    }

    /// The first day, as a query's parameter takes it.
    pub fn since(&self) -> Option<String> {
        self.first_day().map(|day| day.to_string())
    }

    pub fn statistics(&self, project: Option<&str>) -> StatisticsQuery {
        StatisticsQuery {
            project: project.map(str::to_owned),
            since: self.since(),
            tz: Some(self.zone.name().to_owned()),
            ..StatisticsQuery::default()
        }
    }

    /// `label` says what falls into the period.
    pub fn fields(&self, label: &str) -> Markup {
        let mut choices = vec![Choice::new("", "all time")];
        let mut offered = vec![7, 30, 90, 365];
        offered.extend(self.days.filter(|days| !offered.contains(days)));
        for days in offered {
            choices.push(Choice::new(&days.to_string(), &format!("the last {days} days")));
        }
        html! { (menu::select(label, "days", Some(&self.days_text()), &choices)) (self.zone_field()) }
    }

    /// For a page on which the period means nothing, and which must still pass it on.
    pub fn fields_without_days(&self) -> Markup {
        html! {
            @if let Some(days) = self.days { input type="hidden" name="days" value=(days); }
            (self.zone_field())
        }
    }

    fn zone_field(&self) -> Markup {
        let zone = self.mistyped_zone.as_deref().unwrap_or(self.zone_text());
        html! { label { "Time zone" input name="tz" value=(zone) placeholder="UTC" size="13"; } }
    }

    /// A page's heading, with the form beside it.
    pub fn heading(&self, title: &str) -> Markup {
        html! {
            div.heading {
                h1 { (title) }
                form.filters { (self.fields("Period")) button { "Apply" } }
            }
        }
    }
}
