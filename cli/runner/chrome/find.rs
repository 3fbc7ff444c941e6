//! Finding Chrome on this computer.

use std::env;
use std::path::PathBuf;

use anyhow::{Context, Result};

const OVERRIDE: &str = "CUECAST_CHROME";

const NAMES: [&str; 5] = ["google-chrome", "google-chrome-stable", "chromium", "chromium-browser", "chrome"];

/// Where installers put it without adding it to `PATH`: for all users, and then for one.
fn usual_places(system: &str, variable: impl Fn(&str) -> Option<PathBuf>) -> Vec<PathBuf> {
    let (folders, programs): (_, &[&str]) = match system {
        "windows" => (
            ["ProgramFiles", "ProgramFiles(x86)", "LOCALAPPDATA"].map(variable).to_vec(),
            &[r"Google\Chrome\Application\chrome.exe", r"Chromium\Application\chrome.exe"],
        ),
        "macos" => (
            vec![Some("/Applications".into()), variable("HOME").map(|home| home.join("Applications"))],
            &["Google Chrome.app/Contents/MacOS/Google Chrome", "Chromium.app/Contents/MacOS/Chromium"],
        ),
        _ => (vec![Some("/opt".into())], &["google/chrome/chrome"]),
    };
    programs
        .iter()
        .flat_map(|program| folders.iter().flatten().map(move |folder| folder.join(program)))
        .collect()
}

pub fn find() -> Result<PathBuf> {
    if let Some(chosen) = env::var_os(OVERRIDE).filter(|chosen| !chosen.is_empty()) {
        return which::which(&chosen).ok().with_context(|| {
            format!("{OVERRIDE} is {}, which is not a program. Set it to Chrome's path", chosen.display())
        });
    }
    NAMES
        .into_iter()
        .map(PathBuf::from)
        .chain(usual_places(env::consts::OS, |name| env::var_os(name).map(PathBuf::from)))
        .find_map(|candidate| which::which(candidate).ok())
        .with_context(|| format!("found no Chrome or Chromium. Install one, or set {OVERRIDE} to its path"))
}

pub fn has_display() -> bool {
    let is_set = |name: &&str| env::var_os(name).is_some_and(|value| !value.is_empty());
    cfg!(any(target_os = "macos", windows)) || ["DISPLAY", "WAYLAND_DISPLAY"].iter().any(is_set)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn chrome_for_one_user_is_looked_for_before_any_chromium() {
        let own = |name: &str| matches!(name, "HOME" | "LOCALAPPDATA").then(|| PathBuf::from("own"));
        assert_eq!(
            usual_places("windows", own)[0],
            PathBuf::from("own").join(r"Google\Chrome\Application\chrome.exe")
        );
        assert!(usual_places("macos", own)[1].starts_with("own/Applications/Google Chrome.app"));
    }
}
