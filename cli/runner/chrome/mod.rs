//! A Chrome of the runner's own. It is only started, given the extension and a folder for downloads, and closed: the
//! extension does the work.

mod devtools;
mod downloads;
mod find;
mod profile;

use std::ffi::OsString;
use std::fs::{self, File};
use std::path::Path;
use std::process::{ExitStatus, Stdio};
use std::time::Duration;

use anyhow::{Context, Result, anyhow, bail};
use serde_json::json;
use tokio::process::{Child, Command};
use tokio::time::timeout;

use self::devtools::DevTools;
use self::downloads::DownloadFolder;
pub use self::find::{find, has_display};
pub use self::profile::Profile;
use crate::client::connection::{API_TOKEN, RUNNER_TOKEN};
use crate::os;

const START_TIMEOUT: Duration = Duration::from_secs(60);
const CERTIFICATE_TIMEOUT: Duration = Duration::from_secs(20);
const CLOSE_TIMEOUT: Duration = Duration::from_secs(4);

const FLAGS: &[&str] = &[
    // Branded Chrome ignores --load-extension, so the extension goes in through the pipe.
    "--remote-debugging-pipe",
    "--enable-unsafe-extension-debugging",
    "--silent-debugger-extension-api",
    // The pipe alone would make navigator.webdriver true, and some pages act on that.
    "--disable-blink-features=AutomationControlled",
    // No prompt may come between a step and its page.
    "--no-first-run",
    "--no-default-browser-check",
    "--disable-search-engine-choice-screen",
    "--hide-crash-restore-bubble",
    "--password-store=basic",
    "--use-mock-keychain",
    // The only traffic should be that of the pages under test.
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-default-apps",
    "--disable-sync",
    // A screenshot then takes one frame, not three.
    "--enable-features=CDPScreenshotNewSurface",
    // The last three would load the address bar's suggestions, as two web pages, for each job's window.
    "--disable-features=Translate,AutofillServerCommunication,OptimizationHints,MediaRouter,\
     WebUIOmniboxPopup,WebUIOmniboxAimPopup,WebUIOmniboxFullPopup",
    // A job's window must keep running behind other windows.
    "--disable-backgrounding-occluded-windows",
    "--disable-renderer-backgrounding",
];

/// Left alone, headless Chrome tells pages that it has an 800 by 600 screen and no mouse.
const HEADLESS_FLAGS: &[&str] = &[
    "--headless",
    "--screen-info={1920x1080}",
    "--blink-settings=primaryHoverType=2,availableHoverTypes=2,primaryPointerType=4,availablePointerTypes=4",
];

/// Chrome ends with its last window, and jobs close theirs, so this one stays open.
const IDLE_PAGE: &str = "data:text/html,<title>CueCast runner</title>\
    <body style='font:16px system-ui;display:grid;place-content:center;height:90vh'>\
    CueCast runs each job in a window of its own. Closing this one stops the runner.";

pub struct Chrome {
    process: Child,
    family: os::Family,
    devtools: DevTools,
    downloads: DownloadFolder,
    profile: Profile,
}

impl Chrome {
    pub fn spawn(program: &Path, profile: Profile, headless: bool) -> Result<Self> {
        let mut data_dir = OsString::from("--user-data-dir=");
        data_dir.push(profile.dir());
        let mut command = Command::new(program);
        command.args(FLAGS).arg(data_dir);
        if headless {
            command.args(HEADLESS_FLAGS);
        }
        if os::is_root() {
            // Chrome refuses to start its sandbox as root.
            command.arg("--no-sandbox");
        }
        command.arg(IDLE_PAGE).env_remove(RUNNER_TOKEN).env_remove(API_TOKEN).kill_on_drop(true);
        command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(File::create(profile.log_path())?);
        let (process, family, pipe) =
            os::spawn_chrome(command).with_context(|| format!("cannot start {}", program.display()))?;
        let downloads = DownloadFolder::new(profile.downloads_dir());
        Ok(Self { process, family, devtools: DevTools::new(pipe), downloads, profile })
    }

    /// Chrome may trust other authorities than this program does, and tells an extension only that a request failed.
    pub async fn check_certificate(&mut self, server_url: &str) -> Result<()> {
        if !server_url.starts_with("https:") {
            return Ok(());
        }
        let url = format!("{server_url}/healthz");
        if let Ok(Some(error)) = timeout(CERTIFICATE_TIMEOUT, self.devtools.load_error(&url)).await
            && let Some(advice) = certificate_advice(&error)
        {
            bail!("Chrome refuses the certificate of {server_url}: {error}. {advice}");
        }
        Ok(())
    }

    pub async fn load_extension(&mut self) -> Result<()> {
        let path = self.profile.extension_dir();
        let params = json!({ "path": path.to_string_lossy(), "enableInIncognito": true });
        match timeout(START_TIMEOUT, self.devtools.call("Extensions.loadUnpacked", params)).await {
            Ok(Ok(Ok(_))) => Ok(()),
            Ok(Ok(Err(refusal))) => bail!(
                "Chrome refused the extension: {}. Use a current Chrome whose policy allows unpacked extensions",
                refusal.message
            ),
            Ok(Err(_)) => bail!("Chrome ended as it started: {}", self.last_words()),
            Err(_) => bail!("Chrome did not start in {} s: {}", START_TIMEOUT.as_secs(), self.last_words()),
        }
    }

    /// Waits for Chrome to end by itself, which it never should. Meanwhile its downloads go to the profile's folder.
    pub async fn ended(&mut self) -> anyhow::Error {
        let ending = tokio::select! {
            ending = self.process.wait() => ending,
            _ = self.downloads.keep_applying(&mut self.devtools) => self.process.wait().await,
        };
        match ending {
            Ok(status) if status.success() => {
                anyhow!("Chrome was closed. Start the runner again to take jobs")
            }
            Ok(status) => anyhow!("Chrome died ({status}). Start the runner again to take jobs"),
            Err(error) => anyhow!("lost track of Chrome: {error}"),
        }
    }

    /// How it ended, if it has, and nobody asked it to.
    pub fn death(&mut self) -> Option<ExitStatus> {
        self.process.try_wait().ok()?.filter(|status| !status.success())
    }

    /// Lets Chrome save its profile, and then ends whatever is left of it.
    pub async fn close(mut self) -> Profile {
        let politely = async {
            self.devtools.call("Browser.close", json!({})).await.ok();
            self.process.wait().await
        };
        timeout(CLOSE_TIMEOUT, politely).await.ok();
        self.family.kill();
        self.process.kill().await.ok();
        self.profile
    }

    fn last_words(&self) -> String {
        let log = fs::read(self.profile.log_path()).unwrap_or_default();
        let log = String::from_utf8_lossy(&log);
        log.lines().rfind(|line| !line.trim().is_empty()).unwrap_or("it gave no reason").to_owned()
    }
}

/// What to do about one of Chrome's network errors, if it is a refusal of the certificate.
fn certificate_advice(error: &str) -> Option<&'static str> {
    match error.strip_prefix("net::ERR_CERT")? {
        "_AUTHORITY_INVALID" => Some("If your own authority issued it, add that to those that Chrome trusts"),
        // Chrome drops requests when it reloads its authorities, as it may soon after it starts.
        "_VERIFIER_CHANGED" | "_DATABASE_CHANGED" => None,
        _ => Some("Check the server's URL, and its certificate's names and dates"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_refused_certificate_is_blamed() {
        for passing in ["CERT_VERIFIER_CHANGED", "CERT_DATABASE_CHANGED", "CONNECTION_REFUSED"] {
            assert_eq!(certificate_advice(&format!("net::ERR_{passing}")), None);
        }
        assert!(certificate_advice("net::ERR_CERT_AUTHORITY_INVALID").unwrap().contains("authority"));
        assert!(certificate_advice("net::ERR_CERT_DATE_INVALID").unwrap().contains("dates"));
    }
}
