//! Counts of what happened in the stories, so that none of the checks passes for want of a case.

use std::collections::BTreeMap;

/// Declares the enum and the list of its variants together, so that the list cannot miss one.
macro_rules! events {
    ($($name:ident),+ $(,)?) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
        pub enum Event {
            $($name),+
        }

        const ALL_EVENTS: &[Event] = &[$(Event::$name),+];
    };
}

events!(
    // What authors and their pipelines do.
    Edit,
    Fix,
    Rebase,
    ForcePush,
    PushOfLookalike,
    Restart,
    Rerun,
    Crash,
    LateResult,
    Shard,
    SarifFile,
    // What agents say.
    Miss,
    Rewording,
    MovedLine,
    Lowering,
    AnswerOpen,
    AnswerFixed,
    AnswerInvalid,
    AnswerCannotVerify,
    BystanderFixed,
    BystanderInvalid,
    LookalikeReported,
    // What people do.
    Dismissal,
    Retraction,
    // What reviewdb answers.
    Approval,
    Block,
    BlockOnlyForBlocker,
    BlockOnlyForMissingAgent,
    BlockOnlyForFailedPart,
    GatePassed,
    GateRefused,
    ExportApproved,
    ExportRefused,
);

#[derive(Default)]
pub struct Tally {
    counts: BTreeMap<Event, usize>,
}

impl Tally {
    pub fn count(&mut self, event: Event) {
        *self.counts.entry(event).or_default() += 1;
    }

    pub fn assert_everything_happened(&self) {
        println!("{:#?}", self.counts);
        for event in ALL_EVENTS {
            assert!(self.counts.contains_key(event), "{event:?} never happened");
        }
    }
}
