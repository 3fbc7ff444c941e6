fn main() {
    // These folders are embedded whole, and cargo cannot see a file being added to one.
    for folder in ["assets", "locales", "migrations"] {
        println!("cargo::rerun-if-changed={folder}");
    }
}
