//! Assembles the extension that the binary embeds: the manifest, `extension/`, and `runner-wasm/` as wasm.

use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};
use std::{env, fs, io};

use anyhow::{Context, Result, ensure};
use wasm_bindgen_cli_support::Bindgen;

const WASM_TARGET: &str = "wasm32-unknown-unknown";

/// Each is the package `cuecast-NAME`, and becomes `wasm/NAME.js` and `wasm/NAME_bg.wasm`.
const MODULES: [&str; 2] = ["worker", "page"];

/// The side panel wears the console's colours and type.
const CONSOLE_STYLES: &str = "server/assets/css/base.css";

const INPUTS: [&str; 8] = [
    "manifest.json",
    "extension",
    CONSOLE_STYLES,
    "runner-wasm",
    "protocol",
    "locales/runner",
    "Cargo.toml",
    "Cargo.lock",
];

/// A file's path inside the extension, and where its contents are.
type Entry = (String, PathBuf);

fn main() -> ExitCode {
    for input in INPUTS {
        println!("cargo::rerun-if-changed={input}");
    }
    match assemble() {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::FAILURE
        }
    }
}

fn assemble() -> Result<()> {
    let out_dir = PathBuf::from(env::var("OUT_DIR")?);
    let release = env::var("PROFILE")? == "release";

    let mut entries = vec![versioned_manifest(&out_dir)?];
    entries.extend(sources(&env::current_dir()?.join("extension"))?);
    entries.push(("panel/base.css".into(), env::current_dir()?.join(CONSOLE_STYLES)));

    require_wasm_target()?;
    let compiled = compile(&shared_dir(&out_dir), release)?;
    for module in MODULES {
        entries.extend(bind(&compiled, module, release)?);
    }

    let rows: String =
        entries.iter().map(|(name, path)| format!("({name:?}, include_bytes!({path:?})),\n")).collect();
    Ok(fs::write(out_dir.join("extension_files.rs"), format!("&[\n{rows}]\n"))?)
}

fn versioned_manifest(out_dir: &Path) -> Result<Entry> {
    let source = fs::read("manifest.json").context("cannot read manifest.json")?;
    let mut manifest: serde_json::Value =
        serde_json::from_slice(&source).context("manifest.json is not JSON")?;
    // Chrome takes only numbers, so a pre-release suffix is left out.
    let numbers = ["MAJOR", "MINOR", "PATCH"].map(|part| env::var(format!("CARGO_PKG_VERSION_{part}")));
    manifest["version"] = numbers.into_iter().collect::<Result<Vec<_>, _>>()?.join(".").into();
    let path = out_dir.join("manifest.json");
    fs::write(&path, format!("{manifest:#}\n"))?;
    Ok(("manifest.json".into(), path))
}

fn sources(root: &Path) -> Result<Vec<Entry>> {
    let mut entries = vec![];
    for file in walkdir::WalkDir::new(root).sort_by_file_name() {
        let path = file?.into_path();
        let name = path.strip_prefix(root)?.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/");
        if path.is_file() && !name.ends_with(".d.ts") {
            entries.push((name, path));
        }
    }
    Ok(entries)
}

fn require_wasm_target() -> Result<()> {
    let mut rustc = Command::new(env::var("RUSTC")?);
    let printed = rustc.args(["--print", "target-libdir", "--target", WASM_TARGET]).output()?;
    ensure!(
        Path::new(String::from_utf8(printed.stdout)?.trim()).is_dir(),
        "the extension needs Rust's {WASM_TARGET} target. Install it with: rustup target add {WASM_TARGET}"
    );
    Ok(())
}

/// Builds, checks and clippy each have an `OUT_DIR` of their own, but share the profile's folder above `build/`.
fn shared_dir(out_dir: &Path) -> PathBuf {
    let profile_dir = out_dir.ancestors().find(|dir| dir.ends_with("build")).and_then(Path::parent);
    profile_dir.unwrap_or(out_dir).join("extension-wasm")
}

/// Returns the folder that holds the `.wasm` files.
fn compile(target_dir: &Path, release: bool) -> Result<PathBuf> {
    let profile = if release { "wasm-release" } else { "wasm-dev" };
    let mut cargo = Command::new(env::var("CARGO")?);
    cargo.args(["build", "--target", WASM_TARGET, "--profile", profile, "--target-dir"]).arg(target_dir);
    cargo.args(MODULES.map(|module| format!("--package=cuecast-{module}")));
    // The outer cargo holds the lock on its own build folder, and reads this script's output as instructions.
    cargo.env("CARGO_BUILD_BUILD_DIR", target_dir).stdout(io::stderr());
    for (name, _) in env::vars_os().filter(|(name, _)| name.to_str().is_some_and(describes_native_build)) {
        cargo.env_remove(name);
    }
    ensure!(
        cargo.status().context("cannot start cargo")?.success(),
        "runner-wasm did not compile: see above"
    );
    Ok(target_dir.join(WASM_TARGET).join(profile))
}

fn describes_native_build(variable: &str) -> bool {
    matches!(variable, "CARGO_ENCODED_RUSTFLAGS" | "RUSTFLAGS" | "RUSTC_WORKSPACE_WRAPPER")
        || variable.starts_with("CARGO_CFG_")
        || variable.starts_with("CARGO_FEATURE_")
}

/// Generates a module's JavaScript glue, unless the wasm is the one that it was last generated from.
fn bind(compiled: &Path, module: &str, release: bool) -> Result<[Entry; 2]> {
    let wasm = compiled.join(format!("cuecast_{module}.wasm"));
    let bound = compiled.join("bound");
    let stamp_path = bound.join(format!("{module}.stamp"));
    let stamp = format!("{:?}", [fs::metadata(&wasm)?.modified()?, fs::metadata("build.rs")?.modified()?]);
    if !fs::read_to_string(&stamp_path).is_ok_and(|last| last == stamp) {
        Bindgen::new()
            .input_path(&wasm)
            .out_name(module)
            .no_modules(true)?
            .typescript(false)
            .remove_name_section(release)
            .remove_producers_section(release)
            .generate(&bound)
            .with_context(|| format!("wasm-bindgen failed on cuecast-{module}"))?;
        fs::write(stamp_path, stamp)?;
    }
    let files = [format!("{module}.js"), format!("{module}_bg.wasm")];
    Ok(files.map(|file| (format!("wasm/{file}"), bound.join(file))))
}
