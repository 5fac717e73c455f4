//! The one summary comment, which is edited in place.

use std::collections::BTreeMap;

use anyhow::Result;

use super::markers::Marker;
use super::thread_updates::Subject;
use super::{DELETE, POST, Run, Verb};
use crate::render;
use crate::view::{ReviewView, RoundView};

const EDIT: Verb = Verb("edit", "Edited");

impl Run<'_> {
    pub(super) async fn keep_summary(&self, review: &ReviewView, head: &str) -> Result<()> {
        // The threads may have taken long, if GitHub's limits were reached.
        if self.pull_request.overview().await?.head.sha != head {
            return Ok(());
        }
        let Some(round) = self.record.round_of(head).await? else { return Ok(()) };
        let body = self.markers.mark(Marker::Summary, &self.summary(review, &round).await?);

        let mut summaries = self.pull_request.conversation().await?;
        summaries.retain(|comment| self.markers.read(comment) == Some(Marker::Summary));
        let Some((first, doubles)) = summaries.split_first() else {
            let call = self.pull_request.add_to_conversation(&body);
            return Ok(self.act(POST, "the summary", call).await?);
        };
        if first.body.trim_end() != body.trim_end() {
            let call = self.pull_request.edit_in_conversation(first.id, &body);
            self.act(EDIT, "the summary", call).await?;
        }
        // Two runs at once can each post one.
        for double in doubles {
            let call = self.pull_request.delete_from_conversation(double.id);
            self.act(DELETE, "a second summary", call).await?;
        }
        Ok(())
    }

    async fn summary(&self, review: &ReviewView, round: &RoundView) -> Result<String> {
        let before = review.rounds.iter().rfind(|it| it.number < round.summary.number);
        let before = match before {
            Some(before) => self.record.round(Some(before.number)).await?,
            None => None,
        };
        let threads = self.threads().await?;
        let mut addresses = BTreeMap::new();
        for (thread, subject) in self.subjects(&threads, round).await? {
            if let Subject::Finding(listed) = subject {
                addresses.insert(listed.finding.id, thread.first_comment().html_url.as_deref());
            }
        }
        Ok(render::progress::summary(round, before.as_ref(), &addresses))
    }
}
