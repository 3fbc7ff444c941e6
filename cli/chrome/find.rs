//! Finding Chrome on this computer.

use std::env;
use std::path::PathBuf;

use anyhow::{Context, Result};

const OVERRIDE: &str = "CUECAST_CHROME";

const NAMES: [&str; 5] = ["google-chrome", "google-chrome-stable", "chromium", "chromium-browser", "chrome"];

/// Where installers put it without adding it to `PATH`.
const USUAL_PLACES: [&str; 3] = [
    "/opt/google/chrome/chrome",
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
    "/Applications/Chromium.app/Contents/MacOS/Chromium",
];

pub fn find() -> Result<PathBuf> {
    if let Some(chosen) = env::var_os(OVERRIDE).filter(|chosen| !chosen.is_empty()) {
        return which::which(&chosen).ok().with_context(|| {
            format!("{OVERRIDE} is {}, which is not a program. Set it to Chrome's path", chosen.display())
        });
    }
    NAMES
        .iter()
        .chain(&USUAL_PLACES)
        .find_map(|candidate| which::which(candidate).ok())
        .with_context(|| format!("found no Chrome or Chromium. Install one, or set {OVERRIDE} to its path"))
}

pub fn has_display() -> bool {
    let is_set = |name: &&str| env::var_os(name).is_some_and(|value| !value.is_empty());
    cfg!(any(target_os = "macos", windows)) || ["DISPLAY", "WAYLAND_DISPLAY"].iter().any(is_set)
}
