// Follows the user during a manual recording. What it reports is kept until the worker has stored it, so that a worker
// which Chrome stops loses none of it.
/* global tellWorker, workerPort, listenForInput, watchInput, reportInput, reportValue, focusedElement, watchHovers, setPicking,
   noteWheel, noteScroll, reportScroll, endTyping, lastPress */
/* exported followUser, isFollowing, reportFollowed, resumeFollowing, noteFiles, followFileInput */

/** A worker that has not come back by then has no recording any more. */
const ORPHAN_MS = 30_000;
const WAKE_EVERY_MS = 500;
const REST_MS = 120;

/**
 * @typedef {object} Following
 * @property {string} recording
 * @property {'record' | 'pick' | 'pause'} mode
 * @property {number} maxFileBytes
 * @property {{number: number}[]} unstored
 * @property {chrome.runtime.Port | undefined} port the one that has been sent all of `unstored`
 */

/** @type {Following | undefined} */
let following;
let lastNumber = 0;
/** The number of the last report that was sent as a message, since a worker last connected. */
let lastPosted = 0;
let restTimer = 0;
let hasScrolled = false;
let hasReportedMotion = false;

function isFollowing() {
  return following !== undefined;
}

/** @param {{recording: string | null, mode: Following['mode'], stored: number, max_file_bytes: number}} request */
function followUser({ recording, mode, stored, max_file_bytes }) {
  const before = following?.recording === recording ? following : undefined;
  const unstored = before?.unstored.filter(({ number }) => number > stored) ?? [];
  if (before?.port !== workerPort) unstored.forEach(tellWorker);
  following = recording ? { recording, mode, maxFileBytes: max_file_bytes, unstored, port: workerPort } : undefined;
  lastPosted = 0;
  reportValue();
  if (!before || before.mode !== mode) {
    if (before && following) reportScroll();
    watchInput({ on: Boolean(recording) && mode === 'record' });
    watchHovers(Boolean(recording) && mode !== 'pause');
    setPicking(Boolean(recording) && mode === 'pick');
  }
  if (recording) listenToUser();
  return document.title.toWellFormed();
}

/** @param {object} event */
function reportFollowed(event) {
  const numbered = { ...event, number: ++lastNumber };
  following?.unstored.push(numbered);
  if (following?.port === workerPort) tellWorker(numbered);
  else if (window === top) postUnstored();
}

/** The input may end this document before the next worker has connected, and a message waits for that worker. */
function postUnstored() {
  const reports = following?.unstored.filter(({ number }) => number > lastPosted);
  lastPosted = lastNumber;
  if (chrome.runtime.id) chrome.runtime.sendMessage({ reports }).catch(() => {});
}

/** The worker has gone. A message starts it again, and it connects if it still has the recording. */
async function resumeFollowing() {
  for (let waited = 0; following && following.port !== workerPort && waited < ORPHAN_MS; waited += WAKE_EVERY_MS) {
    // The id is gone once the extension has been removed or updated.
    if (chrome.runtime.id) chrome.runtime.sendMessage('wake').catch(() => {});
    await new Promise((resume) => setTimeout(resume, WAKE_EVERY_MS));
  }
  if (following && following.port !== workerPort) followUser({ recording: null, mode: 'pause', stored: 0, max_file_bytes: 0 });
}

/** Adding a listener twice does nothing, and `document.open()` removes them all. */
function listenToUser() {
  listenForInput();
  const options = { capture: true, passive: true };
  for (const type of ['pointerover', 'scroll']) addEventListener(type, noteActivity, options);
  for (const type of ['pointerdown', 'keydown', 'transitionrun', 'animationstart']) addEventListener(type, noteMotion, options);
  addEventListener('wheel', noteWheel, options);
  addEventListener('blur', endTyping);
  addEventListener('blur', noteBlur);
  addEventListener('pagehide', noteHiding);
  /** @type {{navigation?: EventTarget}} */ (/** @type {unknown} */ (window)).navigation?.addEventListener('navigate', noteTraversal);
}

/** @param {object} input */
function reportOfPage(input) {
  if (following?.mode === 'record') reportInput(input, document.documentElement);
}

/**
 * The page may look different now, so the screenshot for the next step is taken again.
 * @param {Event} event
 */
function noteActivity(event) {
  if (event.type === 'scroll' && following?.mode === 'record') {
    hasScrolled = true;
    noteScroll(event, Boolean(lastPress?.isHeld));
  }
  clearTimeout(restTimer);
  restTimer = setTimeout(() => {
    reportOfPage({ type: 'rest', scrolled: hasScrolled });
    hasScrolled = false;
  }, REST_MS);
}

/** @param {Event} event */
function noteMotion(event) {
  const isMotion = !(event instanceof UIEvent);
  if (isMotion && !hasReportedMotion) reportOfPage({ type: 'motion' });
  hasReportedMotion = isMotion;
}

/**
 * A window that its own script closes says so, and one that the person closes does not.
 * @param {Event} event
 */
function noteHiding({ isTrusted }) {
  if (isTrusted && window === top && !closed) reportOfPage({ type: 'left' });
}

/** Input in a frame that is not followed shows only as that frame taking the focus. */
function noteBlur() {
  setTimeout(() => {
    const focused = focusedElement();
    if (focused instanceof HTMLIFrameElement) reportOfPage({ type: 'enter_frame', src: focused.src });
  });
}

/**
 * The debugger does not say whether it was the page or the person who went back.
 * @param {Event & {navigationType?: string, userInitiated?: boolean}} event
 */
function noteTraversal({ isTrusted, navigationType, userInitiated }) {
  if (isTrusted && navigationType === 'traverse' && !userInitiated) reportOfPage({ type: 'page_traverses' });
}

/**
 * The worker calls this through the debugger for each chooser's input, since one that is not in the document has no
 * events that reach the window.
 * @param {HTMLInputElement} input
 */
function followFileInput(input) {
  input.addEventListener('input', noteUnheardFiles, { capture: true });
}

/** @param {Event} event */
function noteUnheardFiles(event) {
  const { isTrusted, target } = event;
  const wasHeard = event.composedPath().includes(window);
  if (isTrusted && !wasHeard && target instanceof HTMLInputElement && target.files) noteFiles(target, target.files, false);
}

/**
 * @param {Element} element
 * @param {FileList} list
 * @param {boolean} dropped
 */
async function noteFiles(element, list, dropped) {
  const files = [...list];
  if (following?.mode !== 'record' || !files.length) return;
  reportInput({ type: 'files', dropped }, element, dropped);
  if (files.reduce((bytes, file) => bytes + file.size, 0) > following.maxFileBytes) return;
  const contents = await Promise.all(files.map(async (file) => ({ name: file.name.toWellFormed(), base64: await base64Of(file) })));
  reportInput({ type: 'file_contents', files: contents }, element);
}

/**
 * @param {File} file
 * @returns {Promise<string>}
 */
function base64Of(file) {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(String(reader.result).split(';base64,')[1] ?? '');
    reader.onerror = reject;
    reader.readAsDataURL(file);
  });
}
