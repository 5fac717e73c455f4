//! Projects, with their settings and suppression rules.

use std::collections::BTreeMap;

use super::tables::Record;
use super::transaction::Transaction;
use crate::audit::ChainId;
use crate::commands;
use crate::error::{Error, Result};
use crate::model::{EventType, NewEvent, Note, Project, ProjectId};
use crate::store::db::{Connection, RowReader, Sql, sql};
use crate::store::{Store, now};

/// The projects that a query may see.
#[derive(Debug, Clone, Default, PartialEq)]
pub enum ProjectScope {
    All,
    One(String),
    #[default]
    Nothing,
}

/// A [`ProjectScope`] whose name has been looked up.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum ResolvedScope {
    All,
    One(ProjectId),
    Nothing,
}

impl ProjectScope {
    pub(in crate::store) async fn resolve(
        &self,
        connection: &mut Connection,
    ) -> Result<ResolvedScope> {
        let name = match self {
            Self::All => return Ok(ResolvedScope::All),
            Self::Nothing => return Ok(ResolvedScope::Nothing),
            Self::One(name) => name,
        };
        let select = sql("SELECT id FROM projects WHERE name = ?").bind(name);
        let id = connection.optional(select, RowReader::take).await?;
        Ok(id.map_or(ResolvedScope::Nothing, ResolvedScope::One))
    }
}

impl ResolvedScope {
    /// The condition, beginning with ` AND`, that a column of project ids is within the scope.
    pub fn condition(self, column: &str) -> Sql {
        match self {
            Self::All => Sql::default(),
            Self::One(id) => sql(format!(" AND {column} = ?")).bind(&id),
            Self::Nothing => sql(" AND FALSE"),
        }
    }
}

pub fn no_project(name: &str) -> Error {
    Error::NotFound(format!("there is no project {name}"))
}

async fn find(connection: &mut Connection, name: &str) -> Result<Option<(ProjectId, Project)>> {
    let fields = Project::TABLE.select_list("p");
    let select = sql(format!("SELECT p.id, {fields} FROM projects p WHERE p.name = ?"));
    let read = |row: &mut RowReader| Ok((row.take()?, Project::read(row)?));
    connection.optional(select.bind(&name.to_owned()), read).await
}

pub(super) async fn get(connection: &mut Connection, name: &str) -> Result<(ProjectId, Project)> {
    find(connection, name).await?.ok_or_else(|| no_project(name))
}

pub(in crate::store) async fn id_of(connection: &mut Connection, name: &str) -> Result<ProjectId> {
    match ProjectScope::One(name.to_owned()).resolve(connection).await? {
        ResolvedScope::One(id) => Ok(id),
        _ => Err(no_project(name)),
    }
}

/// By each former name.
async fn current_names(connection: &mut Connection) -> Result<BTreeMap<String, String>> {
    let select = sql("SELECT name, former_names FROM projects WHERE former_names IS NOT NULL");
    let mut names = BTreeMap::new();
    let add = |row: &mut RowReader| {
        let name: String = row.take()?;
        names.extend(row.take::<Vec<String>>()?.into_iter().map(|former| (former, name.clone())));
        Ok(())
    };
    connection.each(select, add).await?;
    Ok(names)
}

/// Another writer may have created the project since the caller looked.
pub(in crate::store) async fn create_if_missing(
    transaction: &mut Transaction,
    project: &Project,
    actor: &str,
) -> Result<ProjectId> {
    transaction.lock_all().await?;
    if let Some((id, _)) = find(&mut transaction.connection, &project.name).await? {
        return Ok(id);
    }
    // The caller's name for it was current when its request began.
    if current_names(&mut transaction.connection).await?.contains_key(&project.name) {
        let message = format!("the project {} has just been renamed; try again", project.name);
        return Err(Error::Unavailable(message));
    }
    // The id of a deleted project is never given again.
    let next_id = sql("
        SELECT COALESCE(MAX(id), 0) + 1
        FROM (SELECT id FROM projects UNION ALL SELECT project_id FROM tombstones) AS ids");
    let id = transaction.connection.scalar(next_id).await?;
    let event = NewEvent::new(EventType::ProjectCreated, actor, Note::default());
    transaction.add_row(ChainId::of_project(id), 0, project, true, event).await?;
    // The rest of the transaction must be able to find the project.
    transaction.flush().await?;
    Ok(id)
}

impl Store {
    pub async fn project(&self, name: &str) -> Result<Project> {
        let (_, project) = get(&mut self.database.read().await?, name).await?;
        Ok(project)
    }

    /// The name of each project that has been renamed, by each name that it had.
    pub async fn current_project_names(&self) -> Result<BTreeMap<String, String>> {
        current_names(&mut self.database.read_promptly().await?).await
    }

    /// All projects' names, to warn of one that is like this one's. Empty once it has two reviews.
    pub async fn names_beside_new_project(&self, name: &str) -> Result<Vec<String>> {
        let select = sql("
            SELECT name FROM projects WHERE NOT EXISTS (
                SELECT 1 FROM reviews WHERE project_id = (SELECT id FROM projects WHERE name = ?)
                LIMIT 1 OFFSET 1)");
        self.database.read().await?.all(select.bind(&name.to_owned()), RowReader::take).await
    }

    pub async fn rename_project(&self, name: &str, new_name: &str, actor: &str) -> Result<()> {
        let mut transaction = Transaction::begin(&self.database).await?;
        transaction.lock_project(name).await?;
        transaction.lock_all().await?;
        let connection = &mut transaction.connection;
        let (id, mut project) = get(connection, name).await?;
        let owner = current_names(connection).await?.remove(new_name);
        let was_its_own = owner.as_deref() == Some(name);
        if (owner.is_some() && !was_its_own) || find(connection, new_name).await?.is_some() {
            return Err(Error::Conflict(format!("another project has or had the name {new_name}")));
        }
        // A token may be bound to a name that no project has yet.
        let bound = sql("SELECT name FROM tokens WHERE project = ? AND revoked_at IS NULL");
        let tokens: Vec<String> =
            connection.all(bound.bind(&new_name.to_owned()), RowReader::take).await?;
        if !was_its_own && let Some(token) = tokens.first() {
            return Err(Error::Conflict(format!(
                "the token {token} is bound to the name {new_name}, and would gain this project; revoke it first"
            )));
        }
        let event = commands::project::rename(&mut project, new_name, actor);
        transaction.add_row(ChainId::of_project(id), 0, &project, false, event).await?;
        transaction.commit().await?;
        Ok(())
    }

    /// A page of projects, by name.
    pub async fn projects(
        &self,
        scope: &ProjectScope,
        after: Option<String>,
        limit: usize,
    ) -> Result<Vec<Project>> {
        let mut connection = self.database.read().await?;
        let scope = scope.resolve(&mut connection).await?;
        let fields = Project::TABLE.select_list("p");
        let select = sql(format!("SELECT {fields} FROM projects p WHERE TRUE"))
            .append(scope.condition("p.id"))
            .and("p.name > ?", after.as_ref())
            .push(" ORDER BY p.name LIMIT ?")
            .bind(&limit);
        connection.all(select, Project::read).await
    }

    /// Runs a command on a project, which is created if need be. A command that changes nothing
    /// stores no event.
    pub async fn update_project(
        &self,
        name: &str,
        actor: &str,
        command: impl FnOnce(&mut Project) -> Result<NewEvent> + Send,
    ) -> Result<Project> {
        let mut transaction = Transaction::begin(&self.database).await?;
        create_if_missing(&mut transaction, &Project::new(name, now()), actor).await?;
        let (id, before) = get(&mut transaction.connection, name).await?;
        let mut after = before.clone();
        let event = command(&mut after)?;
        if after != before {
            transaction.add_row(ChainId::of_project(id), 0, &after, false, event).await?;
        }
        transaction.commit().await?;
        Ok(after)
    }
}
