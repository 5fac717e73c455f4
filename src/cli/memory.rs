//! `reviewdb memory`: lists the dismissals that a project remembers, and forgets one.

use std::io;
use std::process::ExitCode;

use anyhow::{Result, bail};
use clap::Args;
use reqwest::Method;
use uuid::Uuid;

use super::target::ProjectArgs;
use super::{CommandResult, JsonFlag, display, terminal};
use crate::client::{self, Client, short_id};
use crate::service::Page;
use crate::text::{count, cut, one_line, quote};
use crate::view::{MemoryView, place};

const PAGE_SIZE: &str = "500";

/// List the dismissals that hold in later reviews
#[derive(Args)]
#[command(after_help = "Example:
  reviewdb memory --project shop")]
pub struct Memory {
    /// Forget this one, and reopen what it has dismissed in open reviews
    #[arg(long, value_name = "ID", conflicts_with = "json")]
    forget: Option<String>,
    #[command(flatten)]
    project: ProjectArgs,
    #[command(flatten)]
    json: JsonFlag,
}

impl Memory {
    pub async fn run(self, client: &Client) -> CommandResult {
        let path = format!("{}/memory", client::project_path(&self.project.resolve()?));
        let memories = read_all(client, &path).await?;
        if let Some(name) = &self.forget {
            let id = find(&memories, name)?;
            client
                .call(Method::DELETE, &format!("{path}/{id}"), &[], &[])
                .await?
                .require_success()?;
            display::line("", &format!("Forgot {}.", short_id::of(id)))?;
        } else if self.json.json {
            let page = serde_json::to_value(Page { items: memories, next_cursor: None })?;
            terminal::print(&crate::render::json(&page))?;
        } else if memories.is_empty() {
            terminal::note("Nothing is remembered. See `reviewdb dismiss --remember`.");
        } else {
            memories.iter().try_for_each(show)?;
        }
        Ok(ExitCode::SUCCESS)
    }
}

async fn read_all(client: &Client, path: &str) -> Result<Vec<MemoryView>> {
    let mut memories = Vec::new();
    let mut cursor = None;
    loop {
        let parameters = [("limit", Some(PAGE_SIZE.to_owned())), ("cursor", cursor)];
        let page: Page<MemoryView> = client.read(path, &parameters).await?.json()?;
        memories.extend(page.items);
        cursor = page.next_cursor;
        if cursor.is_none() {
            return Ok(memories);
        }
    }
}

fn find(memories: &[MemoryView], name: &str) -> Result<Uuid> {
    let named: Vec<_> = memories.iter().filter(|it| short_id::names(name, it.id)).collect();
    match named.as_slice() {
        [only] => Ok(only.id),
        [] => bail!("no remembered dismissal has the id {}", quote(name)),
        _ => bail!("several end in {name}; give a whole id, which --json shows"),
    }
}

fn show(memory: &MemoryView) -> io::Result<()> {
    let title = cut(&memory.title, terminal::MAX_TITLE_CHARS, "…");
    let heading = one_line(&format!("{} {title}", place(&memory.file, memory.line)));
    display::line(&format!("{}  ", display::id(memory.id)), &heading)?;
    let MemoryView { reason, severity, actor, review, .. } = memory;
    let applied = count(memory.applied, "time");
    let facts =
        format!("{reason}, up to {severity}, by {actor} in review {review}; applied {applied}");
    display::line("  ", &display::dim(&facts))?;
    display::quotation(memory.comment.as_deref().unwrap_or_default())
}
