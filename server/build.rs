fn main() {
    // `sqlx::migrate!` embeds the folder, and cargo cannot see a file being added to it.
    println!("cargo::rerun-if-changed=migrations");
}
