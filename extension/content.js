// Relays the worker's requests to the probe. Until the worker connects, which it does only in a job's own tabs
// and in a tab that its user records, this does nothing and loads nothing.
/* global wasm_bindgen, describePage, frameState, visualState, textOfFrame, listFrames, measure, hitTest, awaitIdle, awaitChange, scrollElement,
   armGuard, disarmGuard, focusField, valueOfField, setPickerValue, pasteText, chooseOption, attachFiles, watchInput,
   listenForInput, followUser, isFollowing, resumeFollowing, runSelector, lookForNotices, csrfHeaders */
/* exported tellWorker, workerPort */

/** @type {chrome.runtime.Port | undefined} */
let workerPort;
/** @type {'absent' | 'loading' | 'ready'} */
let wasmState = 'absent';

/** @param {object} event */
function tellWorker(event) {
  workerPort?.postMessage({ event });
}

function loadWasm() {
  // The worker knows of a policy in a header. One in the page might forbid wasm too, and report the attempt.
  if (wasmState !== 'absent' || document.querySelector('meta[http-equiv="content-security-policy" i]')) return;
  wasmState = 'loading';
  // If this fails, the worker goes on answering.
  fetch(chrome.runtime.getURL('wasm/page_bg.wasm'))
    .then((reply) => reply.arrayBuffer())
    .then((bytes) => wasm_bindgen({ module_or_path: bytes }))
    .then(() => (wasmState = 'ready'), () => {});
}

/**
 * Describes the frame, and answers here if it can. Otherwise the worker gets the description.
 * @param {{ask: string | null, css: string | null, filter: ListFilter | null}} request
 */
function describeOrAnswer({ ask, css, filter }) {
  if (css && !CSS.supports(`selector(:is(*):not(${css}))`)) return 'bad_selector';
  const description = describePage({ css, filter });
  if (ask && wasmState === 'ready') return { answer: wasm_bindgen.answer(description, ask) };
  if (ask) loadWasm();
  return { description };
}

/**
 * By the names of the request types in the core's `page/probe/requests.rs`.
 * @type {Record<string, (request: any) => unknown>}
 */
const OPERATIONS = {
  Describe: describeOrAnswer,
  RunSelector: runSelector,
  GetFrameState: frameState,
  GetVisualState: visualState,
  GetText: textOfFrame,
  GetCsrfHeaders: csrfHeaders,
  ListFrames: listFrames,
  Measure: measure,
  HitTest: hitTest,
  AwaitIdle: awaitIdle,
  GetNotices: lookForNotices,
  AwaitChange: awaitChange,
  Scroll: scrollElement,
  ArmGuard: armGuard,
  DisarmGuard: disarmGuard,
  FocusField: focusField,
  GetValue: valueOfField,
  SetValue: setPickerValue,
  ChooseOption: chooseOption,
  Paste: pasteText,
  AttachFiles: attachFiles,
  Watch: watchInput,
  Follow: followUser,
};

/**
 * @param {{id: number, request: {operation: string, arguments: unknown}}} message
 * @param {chrome.runtime.Port} port
 */
async function serve({ id, request }, port) {
  // A page has no element at all between `document.open()` and its first write.
  if (!document.documentElement) return port.postMessage({ id, unready: true });
  let reply;
  try {
    reply = { id, value: (await OPERATIONS[request.operation](request.arguments)) ?? null };
  } catch (error) {
    reply = { id, error: String(error) };
  }
  if (port === workerPort) port.postMessage(reply);
}

/** @param {chrome.runtime.Port | undefined} port */
function switchTo(port) {
  workerPort = port;
  disarmGuard();
  if (!isFollowing()) watchInput({ on: false });
  else if (!port) resumeFollowing();
}

/** @param {Event & {downloadRequest?: string | null}} event */
function noteDownloadRequest({ isTrusted, downloadRequest }) {
  if (isTrusted && downloadRequest != null) tellWorker({ kind: 'download_requested' });
}

chrome.runtime.onConnect.addListener((port) => {
  switchTo(port);
  /** @type {{navigation?: EventTarget}} */ (/** @type {unknown} */ (window)).navigation?.addEventListener('navigate', noteDownloadRequest);
  port.onMessage.addListener(serve);
  port.onDisconnect.addListener(() => port === workerPort && switchTo(undefined));
});

// Added before any of the page's scripts run, so that the guard is the first to see each event.
listenForInput();
