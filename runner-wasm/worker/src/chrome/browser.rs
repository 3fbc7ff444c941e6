//! The core's [`Browser`], through `chrome.windows`, `chrome.webNavigation` and `chrome.debugger`.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use cuecast_core::MAX_REPLY_BYTES;
use cuecast_core::host::{
    Browser, BrowserError, BrowserResult, Clock, Document, FileChooser, FrameInfo, HeldRequest, Inbox, Input,
    Millis, OfferedFile, Process, Scripts, TabId,
};
use cuecast_protocol::{Rect, Settings, Text, text};
use futures::future::join_all;
use serde::Deserialize;
use serde_json::{Value, json};

use super::Chrome;
use crate::api::global_scope;
use crate::debugger::{debuggee, send, send_all};
use crate::{api, file_chooser, input, paint};

/// Roughly what the tab strip, the toolbar and the debugging bar add to a viewport's height.
const WINDOW_TRIM: u32 = 140;

/// The runner's own last incognito window may take a moment to go.
const INCOGNITO_PATIENCE: Millis = 2_000;

/// Chrome says that it is shutting down only once its last window has closed.
const QUITTING_PATIENCE: Millis = 500;

#[derive(Deserialize)]
struct Window {
    id: i32,
    incognito: bool,
    #[serde(default)]
    tabs: Vec<Tab>,
}

#[derive(Deserialize)]
struct Tab {
    id: i32,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Body {
    body: String,
    base64_encoded: bool,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Stream {
    buffered_data: String,
}

impl Chrome {
    /// All incognito windows share one session, so a clean one needs the others closed.
    async fn check_incognito(&self) -> BrowserResult<()> {
        if !api::call::<bool>("extension.isAllowedIncognitoAccess", &[]).await? {
            return Err(BrowserError::Failed(text!("browser-incognito-forbidden")));
        }
        let deadline = self.now() + INCOGNITO_PATIENCE;
        while api::call::<Vec<Window>>("windows.getAll", &[]).await?.iter().any(|window| window.incognito) {
            if self.now() >= deadline {
                return Err(BrowserError::Failed(text!("browser-incognito-open")));
            }
            self.sleep(50).await;
        }
        Ok(())
    }
}

impl Browser for Chrome {
    fn scripts(&self) -> &impl Scripts {
        &*self.tabs.scripts
    }

    fn inbox(&self) -> &Inbox {
        &self.inbox
    }

    async fn open_window(&self, incognito: bool, settings: &Settings) -> BrowserResult<TabId> {
        if incognito {
            self.check_incognito().await?;
        }
        // In someone's own browser, a job must not take the keyboard from them.
        let mut options =
            json!({ "url": "about:blank", "incognito": incognito, "focused": self.link.is_throwaway() });
        if settings.maximised {
            (options["state"], options["focused"]) = (json!("maximized"), json!(true));
        }
        let window: Window = api::call("windows.create", &[options]).await?;
        let tab = TabId(window.tabs.first().ok_or(BrowserError::Gone)?.id);
        self.tabs.set_window((!settings.maximised).then_some((window.id, settings.viewport)));
        self.tabs.downloads.listen(true);
        self.tabs.adopt(tab);
        if !settings.maximised {
            // Only for whoever watches: the page gets its viewport even where the screen is too small for this.
            let size =
                json!({ "width": settings.viewport.width, "height": settings.viewport.height + WINDOW_TRIM });
            api::perform("windows.update", &[json!(window.id), size]).await.ok();
        }
        self.tabs.attached(tab).await?;
        Ok(tab)
    }

    async fn show_tab(&self, tab: TabId) -> BrowserResult<()> {
        api::perform("tabs.update", &[json!(tab.0), json!({ "active": true })]).await
    }

    async fn close_tab(&self, tab: TabId) {
        self.tabs.close(tab).await;
    }

    async fn close_tabs(&self) {
        self.tabs.close_all().await;
    }

    async fn is_quitting(&self) -> bool {
        let deadline = self.now() + QUITTING_PATIENCE;
        loop {
            match api::perform("windows.getAll", &[]).await {
                Err(BrowserError::Failed(Text::Plain(message))) if message.contains("shutting down") => {
                    return true;
                }
                _ if self.now() >= deadline => return false,
                _ => self.sleep(50).await,
            }
        }
    }

    async fn clear_profile(&self) -> BrowserResult<()> {
        let kinds = [
            "cache",
            "cacheStorage",
            "cookies",
            "fileSystems",
            "indexedDB",
            "localStorage",
            "serviceWorkers",
        ];
        let kinds = kinds.into_iter().map(|kind| (kind.to_owned(), json!(true))).collect();
        api::perform("browsingData.remove", &[json!({}), Value::Object(kinds)]).await
    }

    async fn frames(&self, tab: TabId) -> BrowserResult<Vec<FrameInfo>> {
        self.tabs.frames.of(tab).await
    }

    async fn navigate(&self, tab: TabId, url: &str) -> BrowserResult<Result<(), Text>> {
        Ok(match self.tabs.command::<Value>(tab, "Page.navigate", json!({ "url": url })).await {
            Ok(reply) => reply["errorText"].as_str().map_or(Ok(()), |error| Err(error.into())),
            Err(BrowserError::Unresponsive) => {
                Err(text!("browser-no-reply", seconds = api::CALL_LIMIT / 1_000))
            }
            Err(error) => return Err(error),
        })
    }

    async fn flush_events(&self, tab: TabId) -> BrowserResult<()> {
        // Any command that the page's own process answers will do, since its reply queues behind the events.
        // Left out, the option would be turned off, and a manual recording would no longer hear of file choosers.
        let options = json!({ "enableFileChooserOpenedEvent": true });
        self.tabs.command::<Value>(tab, "Page.enable", options).await.map(drop)
    }

    async fn call_probe(&self, document: &Document, request: Value) -> BrowserResult<Value> {
        self.ports.call(document, request).await
    }

    async fn reply_text(&self, Process { tab, session }: &Process, request: &str) -> BrowserResult<String> {
        let (debuggee, asked) = (debuggee(*tab, session.as_deref()), json!({ "requestId": request }));
        // Where Chrome keeps no durable replies, it gives one that the page has not read only as a stream.
        let body: Body = match send(&debuggee, "Network.getResponseBody", asked.clone()).await {
            Err(BrowserError::Failed(_)) => {
                let Stream { buffered_data } =
                    send(&debuggee, "Network.streamResourceContent", asked).await?;
                Body { body: buffered_data, base64_encoded: true }
            }
            body => body?,
        };
        Ok(match body {
            Body { body, .. } if body.len() > MAX_REPLY_BYTES => "null".into(),
            Body { body, base64_encoded: false } => body,
            Body { body, .. } => {
                String::from_utf8_lossy(&BASE64_STANDARD.decode(body).unwrap_or_default()).into_owned()
            }
        })
    }

    async fn hold_requests(&self, is_on: bool) -> BrowserResult<()> {
        self.tabs.hold_requests(is_on).await
    }

    async fn answer_held(&self, HeldRequest { process, ticket, .. }: &HeldRequest, may_be_sent: bool) {
        // Any other reason would replace the page with an error page if the request is a form's.
        let (method, answer) = match may_be_sent {
            true => ("Fetch.continueRequest", json!({ "requestId": ticket })),
            false => ("Fetch.failRequest", json!({ "requestId": ticket, "errorReason": "Aborted" })),
        };
        send::<Value>(&debuggee(process.tab, process.session.as_deref()), method, answer).await.ok();
    }

    fn is_mac(&self) -> bool {
        global_scope().navigator().platform().is_ok_and(|platform| platform.starts_with("Mac"))
    }

    async fn send_input(&self, tab: TabId, inputs: &[Input]) -> BrowserResult<()> {
        self.tabs.attached(tab).await?;
        let is_mac = self.is_mac();
        send_all(&debuggee(tab, None), inputs.iter().map(|input| input::command_for(input, is_mac)).collect())
            .await
    }

    async fn answer_dialog(&self, tab: TabId, accept: bool, text: Option<&str>) -> BrowserResult<()> {
        let answer = json!({ "accept": accept, "promptText": text.unwrap_or_default() });
        // Do not wait for the debugger to finish attaching, since the dialog itself may be blocking that.
        send::<Value>(&debuggee(tab, None), "Page.handleJavaScriptDialog", answer).await.map(drop)
    }

    async fn expect_file_chooser(&self, tab: TabId, is_expected: bool) {
        let is_coverage_run = self.tabs.scripts.is_on();
        let change = async |debuggee| match is_expected {
            true => file_chooser::keep_inputs(debuggee, is_coverage_run).await,
            false if is_coverage_run => Ok(()),
            false => file_chooser::stop_keeping_inputs(debuggee).await,
        };
        // A frame may be gone by now. Where this fails, an upload still works unless its input is collected.
        join_all(self.tabs.debuggees(tab).into_iter().map(change)).await;
    }

    async fn answer_file_chooser(
        &self,
        chooser: &FileChooser,
        files: &[OfferedFile<'_>],
    ) -> BrowserResult<()> {
        file_chooser::answer(chooser, files).await
    }

    /// Not a screencast: that encodes every frame of an animation, and a frame's timestamp is too coarse to tell which
    /// masks it needs.
    async fn screenshot(&self, tab: TabId) -> BrowserResult<Vec<u8>> {
        let options = json!({ "format": "jpeg", "quality": paint::JPEG_QUALITY, "optimizeForSpeed": true });
        let reply: Value = self.tabs.command(tab, "Page.captureScreenshot", options).await?;
        BASE64_STANDARD
            .decode(reply["data"].as_str().unwrap_or_default())
            .map_err(|error| BrowserError::Failed(error.to_string().into()))
    }

    async fn paint_over(&self, jpeg: &[u8], viewport_width: f64, masks: &[Rect]) -> BrowserResult<Vec<u8>> {
        paint::paint_over(jpeg, viewport_width, masks).await.map_err(|error| api::classify(&error))
    }
}
