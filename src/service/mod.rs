//! Everything that reviewdb can be asked to do, with one function for each operation.
//!
//! The API, the dashboard, the demo and the command line all come through here. Each operation
//! checks its caller by the rules in `access`, validates its request, and answers with views. So no
//! way in can skip a check, and nothing here knows of HTTP.

pub mod access;
mod attestations;
mod briefs;
mod caller;
mod conditions;
mod deletions;
mod deliveries;
mod events;
mod exports;
mod finding_search;
mod findings;
mod input;
mod judged;
mod maintenance;
mod memory;
mod overrides;
mod paging;
mod precedents;
mod projects;
mod recollections;
mod redactions;
mod results;
mod review_search;
mod reviews;
mod round_declarations;
mod rounds;
mod statistics;
mod submit;
mod suppressions;
mod timeline;
mod tokens;
mod triage;
mod webhooks;
mod workload;

use std::sync::Arc;

use anyhow::Context as _;

pub use self::access::Operation;
pub use self::briefs::{BriefParameters, FileBriefParameters};
pub use self::caller::Caller;
pub use self::conditions::{Conditions, ExpectedVersion, FindingVersion, RoundVersion};
pub use self::deletions::{DeletionReason, Retention};
pub use self::events::{AuditPage, EventQuery};
pub use self::exports::ExportParameters;
pub use self::finding_search::{FindingPage, FindingQuery};
pub use self::findings::{CodeExcerpt, FindingInReview, VersionedFinding};
pub use self::input::{AsOf, ListFormat, from_json};
pub use self::overrides::NewOverride;
pub use self::paging::{Page, Paging};
pub use self::projects::SettingsPatch;
pub use self::redactions::{Redaction, RedactionReport};
pub use self::results::{Download, NewRetraction};
pub use self::review_search::ReviewSearchQuery;
pub use self::reviews::{ReviewPatch, ReviewQuery};
pub use self::round_declarations::{DiffParameters, RoundDeclaration};
pub use self::rounds::{RoundParameters, VersionedRound};
pub use self::statistics::{
    Buckets, ScorecardBuckets, SeverityFloor, StatisticsQuery, TopLimit, TrendQuery,
};
pub use self::submit::SubmitParameters;
pub use self::suppressions::NewSuppression;
pub use self::timeline::{ReviewTimeline, ShownRound, TimelineRound};
pub use self::triage::{FindingPatch, Merge, Split};
pub use self::webhooks::{NewWebhook, Retried, Retry, literal_address};
use self::workload::Workload;
use crate::commands::{Context, Draft};
use crate::error::Result;
use crate::model::address::AddressRule;
use crate::model::{Limits, ReviewKey, Time, names};
pub use crate::store::{
    FindingSort, NewToken, OpenMode, ProjectActivity, TurnOutcome, now, run_blocking,
};
use crate::store::{HEAVY_TEXT_BYTES, Store, Written};

/// A clone is cheap, and shares the database with the original.
#[derive(Clone)]
pub struct Service {
    store: Store,
    address_rule: Arc<AddressRule>,
    workload: Arc<Workload>,
}

impl Service {
    /// While an older database is upgraded, `progress` gets the reviews that are done, and all.
    pub async fn open(
        url: &str,
        mode: OpenMode,
        limits: Limits,
        progress: impl FnMut(usize, usize) + Send,
    ) -> anyhow::Result<Self> {
        let store = Store::open(url, mode, limits).await?;
        if mode != OpenMode::ReadOnly {
            store.finish_upgrade(progress).await.context("cannot finish the upgrade")?;
        }
        Ok(Self { store, address_rule: Arc::default(), workload: Arc::default() })
    }

    /// Says which addresses webhooks may have.
    pub fn with_address_rule(self, rule: AddressRule) -> Self {
        Self { address_rule: Arc::new(rule), ..self }
    }

    pub fn address_rule(&self) -> &Arc<AddressRule> {
        &self.address_rule
    }

    pub async fn close(&self) {
        self.store.close().await;
    }

    /// A copy of the service whose clock stands still, so that the demo can act in the past.
    pub fn at_time(&self, time: Time) -> Self {
        Self { store: self.store.at_time(time), ..self.clone() }
    }

    pub fn limits(&self) -> &Limits {
        &self.store.limits
    }

    /// Checks that the caller may do something in a project, and gives the project's one spelling.
    ///
    /// Operations call this themselves. A way in may also call it, to refuse a request early.
    pub fn authorise_in_project(
        &self,
        caller: &Caller,
        operation: Operation,
        project: &str,
    ) -> Result<String> {
        access::authorise(caller, operation)?;
        let project = caller.current_name(self.clean_name(project, names::project)?);
        access::check_project(caller, operation, &project)?;
        Ok(project)
    }

    /// Does for a review what [`Self::authorise_in_project`] does for a project.
    pub fn authorise_in_review(
        &self,
        caller: &Caller,
        operation: Operation,
        key: &ReviewKey,
    ) -> Result<ReviewKey> {
        let project = self.authorise_in_project(caller, operation, &key.project)?;
        let review = self.clean_name(&key.review, names::review)?;
        Ok(ReviewKey { project, review })
    }

    /// Runs a command, and commits its change unless this is a dry run.
    async fn write_unless<T: Send + 'static>(
        &self,
        is_dry_run: bool,
        key: &ReviewKey,
        caller: &Caller,
        command: impl Fn(&mut Draft, &Context) -> Result<T> + Send + Sync + 'static,
    ) -> Result<Written<T>> {
        if is_dry_run {
            self.store.dry_run(key, &caller.name, command).await
        } else {
            self.store.write(key, &caller.name, command).await
        }
    }
}
