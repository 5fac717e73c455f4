//! The JSON API. Every route is listed here, with the operation that it asks of `service`.
//!
//! One call gives a route to the router, to the gate and to `openapi.yaml`, so they cannot differ.

mod caller;
mod deletions;
mod events;
mod exports;
mod findings;
mod memory;
mod openapi;
mod projects;
mod redactions;
mod results;
mod reviews;
mod rounds;
mod statistics;
mod suppressions;
mod triage;
mod webhooks;

use utoipa_axum::router::{OpenApiRouter, UtoipaMethodRouter};
use utoipa_axum::routes;

pub use self::openapi::documentation_routes;
use super::gate::{Access, Policy, Rule};
use super::{App, probes};
use crate::service::Operation;

const PREFIX: &str = "/api/v1";

pub struct Api {
    pub router: OpenApiRouter<App>,
    pub policy: Policy,
}

impl Api {
    pub fn new() -> Self {
        Self { router: OpenApiRouter::with_openapi(openapi::base()), policy: Policy::default() }
            .route(Operation::ReadCaller, routes!(caller::get_caller))
            .route(Operation::ListProjects, routes!(projects::list_projects))
            .route(Operation::ReadProject, routes!(projects::get_project))
            .route(Operation::ChangeSettings, routes!(projects::update_project))
            .route(Operation::ListSuppressions, routes!(suppressions::list_suppressions))
            .route(Operation::AddSuppression, routes!(suppressions::create_suppression))
            .route(Operation::DeleteSuppression, routes!(suppressions::delete_suppression))
            .route(Operation::ManageWebhooks, routes!(webhooks::list_webhooks))
            .route(Operation::ManageWebhooks, routes!(webhooks::create_webhook))
            .route(Operation::ManageWebhooks, routes!(webhooks::delete_webhook))
            .route(Operation::ManageWebhooks, routes!(webhooks::list_webhook_failures))
            .route(Operation::ManageWebhooks, routes!(webhooks::retry_webhook))
            .route(Operation::ListMemories, routes!(memory::list_memories))
            .route(Operation::ForgetMemory, routes!(memory::forget_memory))
            .route(Operation::ListReviews, routes!(reviews::list_reviews))
            .route(Operation::ListReviews, routes!(reviews::search_reviews))
            .route(Operation::ReadReview, routes!(reviews::get_review))
            .route(Operation::DescribeReview, routes!(reviews::update_review))
            .route(Operation::SubmitResult, routes!(results::submit_result))
            .route(Operation::ReadResult, routes!(results::get_result))
            .route(Operation::ReadResult, routes!(results::get_raw))
            .route(Operation::ReadResult, routes!(results::get_verbose))
            .route(Operation::StoreVerbose, routes!(results::put_verbose))
            .route(Operation::RetractResult, routes!(results::retract_result))
            .route(Operation::DeclareRound, routes!(rounds::declare_head))
            .route(Operation::ReadRound, routes!(rounds::get_round))
            .route(Operation::DeclareRound, routes!(rounds::declare_round))
            .route(Operation::StoreDiff, routes!(rounds::put_diff))
            .route(Operation::ExportRound, routes!(exports::export_round))
            .route(Operation::ReadBrief, routes!(exports::get_brief))
            .route(Operation::ReadBrief, routes!(exports::get_brief_for_files))
            .route(Operation::ListFindings, routes!(findings::list_findings))
            .route(Operation::ReadFinding, routes!(findings::get_finding))
            .route(Operation::ReadFinding, routes!(findings::list_similar_findings))
            .route(Operation::CommentOnFinding, routes!(triage::update_finding))
            .route(Operation::MergeFinding, routes!(triage::merge_finding))
            .route(Operation::SplitFinding, routes!(triage::split_finding))
            .route(Operation::OverrideVerdict, routes!(triage::override_round))
            .route(Operation::OverrideVerdict, routes!(triage::lift_override))
            .route(Operation::ReadStatistics, routes!(statistics::get_trends))
            .route(Operation::ReadStatistics, routes!(statistics::get_review_stats))
            .route(Operation::ReadStatistics, routes!(statistics::get_agent_stats))
            .route(Operation::ReadStatistics, routes!(statistics::get_hotspots))
            .route(Operation::ReadStatistics, routes!(statistics::get_recurring))
            .route(Operation::ListEvents, routes!(events::list_events))
            .route(Operation::Redact, routes!(redactions::redact))
            .route(Operation::Delete, routes!(deletions::delete_review))
            .route(Operation::Delete, routes!(deletions::delete_project))
            .probe(Access::Public, routes!(probes::health))
            .probe(Access::Public, routes!(probes::readiness))
            .probe(Access::Operation(Operation::ReadMetrics), routes!(probes::metrics))
    }

    fn route(self, operation: Operation, handler: UtoipaMethodRouter<App>) -> Self {
        self.add(PREFIX, Access::Operation(operation), handler)
    }

    /// Probes have no prefix, as monitoring looks for them at the root.
    fn probe(self, access: Access, handler: UtoipaMethodRouter<App>) -> Self {
        self.add("", access, handler)
    }

    fn add(mut self, prefix: &str, access: Access, handler: UtoipaMethodRouter<App>) -> Self {
        let (schemas, mut paths, method_router) = handler;
        for (path, mut item) in std::mem::take(&mut paths.paths) {
            let route = format!("{prefix}{path}");
            for (method, entry) in openapi::entries_of(&mut item) {
                entry.security = Some(vec![openapi::security(access)]);
                let parameters = openapi::query_parameters(entry);
                self.policy.add(route.clone(), Rule { method, access, parameters });
            }
            paths.paths.insert(route, item);
        }
        self.router = self.router.routes((schemas, paths, method_router));
        self
    }
}
