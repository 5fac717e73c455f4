//! Who may do what. Every such rule is in this file.
//!
//! A caller is limited in three ways, and the file takes them in turn: by its role, by the project
//! that its token is bound to, and by the agent that it speaks for.

use super::Caller;
use crate::error::{Error, Result};
use crate::lifecycle::coverage_of_findings;
use crate::model::{Diff, Finding, Project, ReasonCode, Review, Role, Status, Verdict};
use crate::store::{ProjectScope, no_project};

/// Something that a caller can ask for.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Operation {
    ReadCaller,
    ListProjects,
    ReadProject,
    ListSuppressions,
    ListMemories,
    ListReviews,
    ReadReview,
    ReadBrief,
    ReadRound,
    ExportRound,
    ReadResult,
    ListFindings,
    ReadFinding,
    ReadStatistics,
    ListEvents,
    ReadMetrics,
    SubmitResult,
    StoreVerbose,
    DeclareRound,
    StoreDiff,
    DescribeReview,
    CommentOnFinding,
    TriageFinding,
    ChangeSeverity,
    MergeFinding,
    SplitFinding,
    OverrideVerdict,
    RetractResult,
    AddSuppression,
    DeleteSuppression,
    ForgetMemory,
    ChangeSettings,
    RenameProject,
    ManageWebhooks,
    /// Deletes a review or a project.
    Delete,
    Redact,
    ManageTokens,
    /// Verifies, checkpoints, backs up, copies or rebuilds the database.
    MaintainDatabase,
}

impl Operation {
    /// The roles that may ask for this. An admin has every role, and every role may read.
    pub fn roles(self) -> &'static [Role] {
        match self {
            Self::ReadCaller
            | Self::ListProjects
            | Self::ReadProject
            | Self::ListSuppressions
            | Self::ListMemories
            | Self::ListReviews
            | Self::ReadReview
            | Self::ReadBrief
            | Self::ReadRound
            | Self::ExportRound
            | Self::ReadResult
            | Self::ListFindings
            | Self::ReadFinding
            | Self::ReadStatistics
            | Self::ListEvents
            | Self::ReadMetrics => &[Role::Read],

            Self::SubmitResult | Self::StoreVerbose | Self::DeclareRound | Self::StoreDiff => {
                &[Role::Submit]
            }

            Self::DescribeReview | Self::CommentOnFinding => &[Role::Submit, Role::Triage],

            Self::TriageFinding
            | Self::ChangeSeverity
            | Self::MergeFinding
            | Self::SplitFinding
            | Self::OverrideVerdict
            | Self::RetractResult
            | Self::AddSuppression
            | Self::DeleteSuppression
            | Self::ForgetMemory => &[Role::Triage],

            Self::ChangeSettings
            | Self::RenameProject
            | Self::Delete
            | Self::ManageWebhooks
            | Self::Redact
            | Self::ManageTokens
            | Self::MaintainDatabase => &[Role::Admin],
        }
    }

    /// What would let an agent wave its own findings through is for people only. For such an
    /// operation, this gives the words that end the refusal.
    fn for_people_only(self) -> Option<&'static str> {
        match self {
            Self::OverrideVerdict => Some("override a verdict"),
            Self::RetractResult => Some("retract a result"),
            Self::ChangeSeverity => Some("change a finding's severity"),
            Self::AddSuppression => Some("add suppression rules"),
            Self::ChangeSettings => Some("change settings"),
            Self::RenameProject => Some("rename a project"),
            Self::Delete => Some("delete a review or a project"),
            Self::ManageWebhooks => Some("manage webhooks"),
            Self::Redact => Some("redact"),
            Self::ManageTokens => Some("manage tokens"),
            _ => None,
        }
    }

    /// Whether it reaches into every project, so that a token bound to one may not ask for it.
    fn spans_all_projects(self) -> bool {
        // A new name may be one that other tokens are bound to.
        matches!(self, Self::ManageTokens | Self::MaintainDatabase | Self::RenameProject)
    }

    fn only_reads(self) -> bool {
        self.roles() == [Role::Read]
    }
}

/// Makes every check that needs to know nothing but the caller and the operation.
pub fn authorise(caller: &Caller, operation: Operation) -> Result<()> {
    check_role(caller, operation.roles())?;
    if let Some(action) = operation.for_people_only() {
        check_person(caller, action)?;
    }
    if operation.spans_all_projects()
        && let Some(project) = &caller.project
    {
        let message = format!("the token is bound to the project {project}, and this concerns all");
        return Err(Error::Forbidden(message));
    }
    Ok(())
}

fn check_role(caller: &Caller, any_of: &[Role]) -> Result<()> {
    for &role in any_of {
        if caller.role == role || caller.role == Role::Admin || role == Role::Read {
            return Ok(());
        }
    }
    let needed = any_of.iter().map(Role::to_string).collect::<Vec<_>>().join(" or ");
    let held = caller.role;
    Err(Error::Forbidden(format!("this needs the role {needed}, and the token's is {held}")))
}

/// The events of tokens say who holds which token, and that is for admins.
pub(super) fn sees_token_events(caller: &Caller) -> bool {
    caller.role == Role::Admin
}

pub(super) fn sees_project(caller: &Caller, project: &str) -> bool {
    caller.project.as_deref().is_none_or(|own| own == project)
}

/// To a reader, another project looks like one that does not exist. A write would create a missing
/// project, so it is refused outright.
pub(super) fn check_project(caller: &Caller, operation: Operation, project: &str) -> Result<()> {
    if sees_project(caller, project) {
        Ok(())
    } else if operation.only_reads() {
        Err(no_project(project))
    } else {
        Err(Error::Forbidden(format!("the token is bound to another project than {project}")))
    }
}

/// The projects that a list may draw on, given the project that its filter names.
pub(super) fn project_scope(caller: &Caller, filter: Option<String>) -> ProjectScope {
    match filter.map(|name| caller.current_name(name)).or_else(|| caller.project.clone()) {
        None => ProjectScope::All,
        Some(project) if sees_project(caller, &project) => ProjectScope::One(project),
        Some(_) => ProjectScope::Nothing,
    }
}

fn check_person(caller: &Caller, action: &str) -> Result<()> {
    let Some(agent) = &caller.agent else { return Ok(()) };
    Err(Error::Forbidden(format!("the token belongs to the agent {agent}, which cannot {action}")))
}

/// An agent may post and explain only its own results.
pub(super) fn check_speaks_for(caller: &Caller, agent: &str) -> Result<()> {
    if let Some(own) = &caller.agent
        && own != agent
    {
        let message = format!("the token belongs to the agent {own}, and cannot speak for {agent}");
        return Err(Error::Forbidden(message));
    }
    Ok(())
}

/// An agent may not dismiss, fix or merge a finding that it reported.
pub(super) fn check_not_reporter(caller: &Caller, finding: &Finding) -> Result<()> {
    // Nobody can close or merge a finding that is not listed, and the command says why.
    if let Some(agent) = &caller.agent
        && finding.listed
        && finding.agents.contains(agent)
    {
        let message = format!("{agent} reported this finding, and cannot close or merge it");
        return Err(Error::Forbidden(message));
    }
    Ok(())
}

/// What an agent dismisses is never remembered, as it would hide that agent's own findings later.
pub(super) fn limit_remembering(caller: &Caller, remember: Option<bool>) -> Result<Option<bool>> {
    if remember == Some(true) {
        check_person(caller, "have a dismissal remembered")?;
    }
    Ok(if may_remember(caller) { remember } else { Some(false) })
}

pub(super) fn may_remember(caller: &Caller) -> bool {
    caller.agent.is_none()
}

/// An agent may add to the agents that a round waits for, and may take none away.
///
/// `declared` is the round's new list, where `None` falls back on that of its settings.
pub(super) fn check_excuses_no_agent(
    caller: &Caller,
    project: &Project,
    review: &Review,
    round_number: u32,
    declared: Option<&[String]>,
) -> Result<()> {
    let round = review.find_round(round_number).map(|id| &review.rounds[id]);
    // A round that is not open yet will take the project's present settings.
    let settings = round.map_or(&project.settings, |round| &round.settings);
    let before = round.map_or(settings.agents.as_slice(), |round| round.expected_agents());
    let after = declared.unwrap_or(&settings.agents);
    if before.iter().any(|agent| !after.contains(agent)) {
        check_person(caller, "excuse an expected agent")?;
    }
    Ok(())
}

/// Once a round expects some agents, the verdicts of all others lapse. So an agent may not be the
/// first to name them and leave out one that objects.
pub(super) fn check_retires_no_agent(
    caller: &Caller,
    review: &Review,
    round_number: u32,
    declared: &[String],
) -> Result<()> {
    if caller.agent.is_none() {
        return Ok(());
    }
    let round = review.round(Some(round_number))?;
    if declared.is_empty() || !round.expected_agents().is_empty() {
        return Ok(());
    }
    for reason in &round.outcome.reasons {
        if reason.code == ReasonCode::AgentVerdict
            && reason.verdict != Verdict::Approved
            && let Some(agent) = &reason.agent
            && !declared.contains(agent)
        {
            check_person(caller, &format!("leave out {agent} while that objects"))?;
        }
    }
    Ok(())
}

/// An agent's word on what was reviewed may not close another's finding, nor make the other's
/// silence about it count. `before` and `after` are the review on either side of that word.
pub(super) fn check_closes_no_finding_of_others(
    caller: &Caller,
    before: &Review,
    after: &Review,
    round_number: u32,
) -> Result<()> {
    let Some(own) = &caller.agent else { return Ok(()) };
    let refuse = |finding: &Finding| {
        check_person(
            caller,
            &format!("close another agent's finding, as this could {}", finding.uuid),
        )
    };
    for (id, finding) in before.findings.iter_enumerated() {
        if is_open_for_another(finding, own) && after.findings[id].status != Status::Open {
            return refuse(finding);
        }
    }
    let covered_before = coverage_of_findings(before, round_number);
    for (id, agent) in coverage_of_findings(after, round_number) {
        let was_open = before.findings[id].status == Status::Open;
        if agent != own && was_open && covered_before.binary_search(&(id, agent)).is_err() {
            return refuse(&before.findings[id]);
        }
    }
    Ok(())
}

/// A diff of other content says that the code has changed, after which silence closes findings.
pub(super) fn check_may_replace_diff(
    caller: &Caller,
    review: &Review,
    round_number: u32,
    diff: &Diff,
) -> Result<()> {
    let Some(own) = &caller.agent else { return Ok(()) };
    let Some(stored) = &review.round(Some(round_number))?.diff else { return Ok(()) };
    let is_other_code = stored.content_hash.is_some() && stored.content_hash != diff.content_hash;
    if is_other_code && review.findings.iter().any(|finding| is_open_for_another(finding, own)) {
        check_person(caller, "replace a round's diff while other agents' findings are open")?;
    }
    Ok(())
}

fn is_open_for_another(finding: &Finding, own_agent: &str) -> bool {
    finding.status == Status::Open && finding.agents.iter().any(|agent| agent != own_agent)
}
