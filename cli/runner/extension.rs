//! The extension that `build.rs` assembled, and `cuecast extension`, which writes it to a folder.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use cuecast_protocol::runner::Pairing;
use cuecast_server::{ExtensionFiles, zip_extension};
use serde_json::Value;

use super::pairing;
use crate::client::connection;

pub const FILES: ExtensionFiles = include!(concat!(env!("OUT_DIR"), "/extension_files.rs"));

const MANIFEST: &str = "manifest.json";
const PAIRING: &str = "config.json";

/// Tells a folder that may be overwritten from one that holds someone's files.
const MARKER: &str = ".cuecast-extension";

#[derive(clap::Args)]
pub struct Args {
    /// A new or empty folder, or an earlier copy of the extension
    #[arg(required_unless_present = "zip")]
    dir: Option<PathBuf>,
    /// Write a zip file to hand out instead. It names no server and holds no token
    #[arg(long, value_name = "FILE", conflicts_with_all = ["dir", "name"])]
    zip: Option<PathBuf>,
    #[command(flatten)]
    name: pairing::NameArg,
}

pub fn run(args: Args) -> Result<()> {
    match args.zip {
        Some(file) => write_zip(&file),
        None => unpack(&args.dir.context("name a folder")?, args.name),
    }
}

fn write_zip(file: &Path) -> Result<()> {
    fs::write(file, zip_extension(FILES, None)?)
        .with_context(|| format!("cannot write {}", file.display()))?;
    println!("Wrote the extension to {}", file.display());
    Ok(())
}

fn unpack(dir: &Path, name: pairing::NameArg) -> Result<()> {
    let pairing = pairing::is_in_env().then(|| pairing::from_env(name)).transpose()?;
    write(dir, pairing.as_ref())?;

    let dir = std::path::absolute(dir)?;
    println!("Wrote the extension to {}", dir.display());
    match pairing {
        Some(pairing) => println!("It is paired with {}. Its {PAIRING} holds the token.", pairing.server_url),
        None if dir.join(PAIRING).exists() => println!("It keeps its earlier pairing."),
        None => println!(
            "To pair it, type the server's URL in its side panel and sign in, or run this again with {} and {} set.",
            connection::URL,
            connection::RUNNER_TOKEN
        ),
    }
    println!(
        "Open chrome://extensions, turn on Developer mode, choose \"Load unpacked\" and pick that folder."
    );
    Ok(())
}

/// Without a pairing, the one that the folder already has is kept.
pub fn write(dir: &Path, pairing: Option<&Pairing>) -> Result<()> {
    let is_empty = fs::read_dir(dir).map_or(true, |mut entries| entries.next().is_none());
    ensure!(
        is_empty || dir.join(MARKER).exists(),
        "{} holds files that are not the CueCast extension. Name a new or empty folder",
        dir.display()
    );
    write_files(dir, pairing).with_context(|| format!("cannot write the extension to {}", dir.display()))
}

pub fn pairing_in(dir: &Path) -> Option<Pairing> {
    // Opening a named pipe would wait for ever.
    let path = Some(dir.join(PAIRING)).filter(|path| path.is_file())?;
    serde_json::from_slice(&fs::read(path).ok()?).ok()
}

/// Gives the service worker's script a new name. Under its old one, a profile that has run the extension before
/// keeps running the script that it cached then, even when the extension's version has changed.
pub fn rename_worker(dir: &Path) -> Result<()> {
    edit_manifest(dir, |manifest| {
        let script = &mut manifest["background"]["service_worker"];
        let old = script.as_str().context("the manifest names no service worker")?;
        let new = format!("{:08x}-{old}", rand::random::<u32>());
        fs::rename(dir.join(old), dir.join(&new))?;
        *script = new.into();
        Ok(())
    })
}

fn write_files(dir: &Path, pairing: Option<&Pairing>) -> Result<()> {
    fs::create_dir_all(dir)?;
    fs::write(dir.join(MARKER), "")?;
    for (name, contents) in FILES {
        let path = dir.join(name);
        fs::create_dir_all(path.parent().unwrap_or(dir))?;
        fs::write(path, contents)?;
    }
    if let Some(pairing) = pairing {
        // A temporary file is its owner's alone from the start, and stays so under its new name.
        let file = tempfile::NamedTempFile::new_in(dir)?;
        serde_json::to_writer_pretty(&file, pairing)?;
        file.persist(dir.join(PAIRING))?;
        if pairing.throwaway_profile {
            edit_manifest(dir, allow_clearing_data)?;
        }
    }
    Ok(())
}

/// Only a throwaway profile's copy gets this permission, so no fault can clear a personal profile's data.
fn allow_clearing_data(manifest: &mut Value) -> Result<()> {
    let permissions = manifest["permissions"].as_array_mut().context("the manifest lists no permissions")?;
    permissions.push("browsingData".into());
    Ok(())
}

fn edit_manifest(dir: &Path, edit: impl FnOnce(&mut Value) -> Result<()>) -> Result<()> {
    let path = dir.join(MANIFEST);
    let mut manifest = serde_json::from_slice(&fs::read(&path)?)?;
    edit(&mut manifest)?;
    Ok(fs::write(path, format!("{manifest:#}\n"))?)
}

#[cfg(test)]
mod tests {
    use cuecast_protocol::PlainSecret;

    use super::*;

    fn may_clear_data(throwaway_profile: bool) -> bool {
        let dir = tempfile::tempdir().unwrap();
        let pairing = Pairing {
            server_url: "http://127.0.0.1:1".into(),
            runner_token: PlainSecret::new("token"),
            name: "desk".into(),
            throwaway_profile,
            device_id: None,
            reserved: false,
            by_sign_in: false,
        };
        write(dir.path(), Some(&pairing)).unwrap();
        fs::read_to_string(dir.path().join(MANIFEST)).unwrap().contains("browsingData")
    }

    #[test]
    fn only_a_throwaway_profile_may_have_its_data_cleared() {
        assert!(may_clear_data(true));
        assert!(!may_clear_data(false));
    }
}
