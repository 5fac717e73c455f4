fn main() {
    // `sqlx::migrate!` embeds the files, but cannot tell Cargo about a new one.
    println!("cargo:rerun-if-changed=migrations");
}
