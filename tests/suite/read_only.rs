//! Commands that only read change nothing, and no command adopts a database that is not ours.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use crate::support::*;

on_both!(a_database_that_is_not_ours_is_left_alone, reading_does_not_migrate);

/// The bytes of every file in a folder.
fn files_in(folder: &Path) -> BTreeMap<PathBuf, Vec<u8>> {
    let mut files = BTreeMap::new();
    for entry in std::fs::read_dir(folder).unwrap() {
        let path = entry.unwrap().path();
        let bytes = std::fs::read(&path).unwrap();
        files.insert(path, bytes);
    }
    files
}

/// Every command that only reads. The files that they write go to a folder of their own.
fn reading_commands(elsewhere: &Database) -> Vec<String> {
    let mut commands = ["verify", "checkpoint", "token list"].map(str::to_owned).to_vec();
    commands.push(format!("copy --to {}", elsewhere.url));
    if !elsewhere.is_postgres() {
        commands.push(format!("backup {}", elsewhere.file("backup.db").display()));
    }
    commands
}

fn a_database_that_is_not_ours_is_left_alone(database: Database) {
    let elsewhere = database.another();
    let mut commands = reading_commands(&elsewhere);
    commands.extend(["rebuild", "redact", "token revoke ci"].map(str::to_owned));
    let assert_all_refuse = || {
        let before = files_in(database.folder());
        for command in &commands {
            database.command_with(command, "a secret").expect(2, "holds no reviewdb data");
        }
        assert!(files_in(database.folder()) == before);
    };
    std::fs::write(database.file("reviewdb.db"), "").unwrap();
    assert_all_refuse();
    database.execute("CREATE TABLE events (name TEXT)");
    assert_all_refuse();
    if database.is_postgres() {
        let tables = "SELECT COUNT(*) FROM pg_tables WHERE schemaname = 'public'";
        assert_eq!(database.number(tables), 1);
    }
}

fn reading_does_not_migrate(database: Database) {
    database.load_release("0.1.0");
    let files = files_in(database.folder());
    let elsewhere = database.another();
    for command in reading_commands(&elsewhere) {
        database.command(&command).expect(0, "");
    }
    assert!(files_in(database.folder()) == files);
    assert_eq!(database.number("SELECT MAX(version) FROM _sqlx_migrations"), 1);

    let verify = format!("verify --checkpoint {}", fixture("0.1.0", "checkpoint.json"));
    elsewhere.command(&verify).expect(0, "Intact");
    if !database.is_postgres() {
        let backup = Database::at(&format!("sqlite://{}", elsewhere.file("backup.db").display()));
        backup.command(&verify).expect(0, "Intact");
        assert_eq!(backup.number("SELECT MAX(version) FROM _sqlx_migrations"), 1);
        assert_eq!(backup.record(), database.record());
    }

    // That release sealed its statistics too.
    database.execute("DELETE FROM digests WHERE review_id = 2");
    database.command("verify").expect(1, "of digests is missing");
}

#[test]
fn a_missing_file_or_one_that_is_no_database_is_an_error() {
    let database = Database::sqlite();
    database.command("verify").expect(2, "cannot open the database");
    assert!(files_in(database.folder()).is_empty());
    std::fs::write(database.file("reviewdb.db"), "These are somebody's notes.\n".repeat(99))
        .unwrap();
    database.command("verify").expect(2, "not a database");
}

/// A server leaves its file in WAL mode, in which SQLite usually writes beside it even to read.
#[cfg(unix)]
#[test]
fn a_copy_that_cannot_be_written_is_verified() {
    use std::fs::{Permissions, set_permissions};
    use std::os::unix::fs::{MetadataExt, PermissionsExt};
    use std::os::unix::process::CommandExt;

    const NOBODY: u32 = 65_534;
    for signal in ["TERM", "KILL"] {
        let database = Database::sqlite();
        let server = database.serve();
        server.submit("agent=a", review([injection()]));
        server.stop(signal);
        let files = files_in(database.folder());
        for file in files.keys() {
            set_permissions(file, Permissions::from_mode(0o444)).unwrap();
        }
        set_permissions(database.folder(), Permissions::from_mode(0o555)).unwrap();

        // Permissions do not bind root. Another user may not reach the binary where it was built.
        let programs = tempfile::tempdir().unwrap();
        set_permissions(programs.path(), Permissions::from_mode(0o755)).unwrap();
        let binary = programs.path().join("reviewdb");
        run(program("cp").arg(BINARY).arg(&binary), "").expect(0, "");
        let mut verify = program(binary.to_str().unwrap());
        if database.folder().metadata().unwrap().uid() == 0 {
            verify.uid(NOBODY).gid(NOBODY);
        }
        let verified = run(verify.args(["verify", "--database", &database.url]), "");

        set_permissions(database.folder(), Permissions::from_mode(0o700)).unwrap();
        verified.expect(0, "Intact: 2 chains, 2 events");
        assert!(files_in(database.folder()) == files);
    }
}

#[test]
fn verifying_a_stopped_database_leaves_no_file_behind() {
    let database = Database::sqlite();
    let server = database.serve();
    server.submit("agent=a", review([injection()]));
    server.stop("TERM");
    let files = files_in(database.folder());
    database.assert_intact();
    assert!(files_in(database.folder()) == files);
}
