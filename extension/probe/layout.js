// Measures, scrolls and hit-tests, and reports what is loading or moving.
/* global handleOf, elementOf, allElements, openRoots, flatLineage, focusedElement, secretFields */
/* exported frameState, visualState, textOfFrame, listFrames, measure, hitTest, awaitIdle, awaitChange, scrollElement */

/** @typedef {{x: number, y: number}} Point */

/** A minimised window draws no frames, and a step must still go on. */
const FRAME_LIMIT_MS = 100;

/** @param {number} count */
async function nextFrames(count) {
  for (let left = count; left > 0; left--) {
    await new Promise((resume) => {
      requestAnimationFrame(resume);
      setTimeout(resume, FRAME_LIMIT_MS);
    });
  }
}

/** Lets the tasks that the page has already queued run first. */
function nextTask() {
  const { port1, port2 } = new MessageChannel();
  port2.postMessage(null);
  return new Promise((resume) => (port1.onmessage = resume)).finally(() => port1.close());
}

/**
 * Both sides of a frame boundary can work this out, whatever their origins. Frames in shadow trees get -1.
 * @param {Window} parentWindow
 * @param {Window | null} child
 */
function indexAmongFrames(parentWindow, child) {
  for (let index = 0; index < parentWindow.length; index++) if (parentWindow[index] === child) return index;
  return -1;
}

function frameState() {
  const focused = focusedElement();
  return {
    title: document.title.toWellFormed(),
    name: window.name.toWellFormed(),
    index: indexAmongFrames(parent, window),
    origin,
    focused: focused && handleOf(focused),
    has_focus: document.hasFocus(),
    // Chrome reports a text field's selection too, and refuses to copy a password's.
    has_selection: Boolean(getSelection()?.toString()) && !(focused instanceof HTMLInputElement && focused.type === 'password'),
  };
}

function visualState() {
  const fields = textFields();
  const { offsetLeft: left = 0, offsetTop: top = 0, scale = 1 } = visualViewport ?? {};
  return {
    viewport: [innerWidth, innerHeight],
    zoom: { left, top, scale },
    has_secret_fields: secretFields.size > 0 || fields.some((field) => field.type === 'password'),
    filled_fields: [...new Set(fields.filter((field) => field.value && field.type !== 'hidden').flatMap(namesOfField))],
    has_long_word: openRoots().some(holdsLongWord),
  };
}

/**
 * Most pages have none, and so need not be read for tokens.
 * @param {Document | ShadowRoot} root
 */
function holdsLongWord(root) {
  const walker = document.createTreeWalker(root, NodeFilter.SHOW_TEXT);
  while (walker.nextNode()) {
    const { nodeValue, parentElement } = walker.currentNode;
    if (!parentElement?.matches('script, style') && /[\w+/=.-]{20}/.test(nodeValue ?? '')) return true;
  }
  return false;
}

/** @returns {(HTMLInputElement | HTMLTextAreaElement)[]} */
function textFields() {
  const selector = 'input:not([type=checkbox], [type=radio]), textarea';
  return openRoots().flatMap((root) => [.../** @type {NodeListOf<HTMLInputElement>} */ (root.querySelectorAll(selector))]);
}

/** @param {HTMLInputElement | HTMLTextAreaElement} field */
function namesOfField(field) {
  const labels = [...field.labels ?? [], ...field.ariaLabelledByElements ?? []].map((label) => label.textContent);
  const names = [field.name, field.id, field.ariaLabel, field.placeholder, field.getAttribute('autocomplete'), ...labels];
  return names.flatMap((name) => (name ? [name.slice(0, 200).toWellFormed()] : []));
}

/** All that a screenshot of the frame could show as text, apart from its secret fields. */
function textOfFrame() {
  const blocks = openRoots().flatMap((root) => [...root.children]).map((each) => (each instanceof HTMLElement ? each.innerText : each.textContent));
  const fields = textFields().filter((field) => !['password', 'hidden'].includes(field.type) && !secretFields.has(field));
  return [document.title, ...blocks, ...fields.flatMap((field) => [field.value, field.placeholder])].join('\n').toWellFormed();
}

function listFrames() {
  const frames = allElements().filter((element) => element instanceof HTMLIFrameElement || element instanceof HTMLFrameElement);
  return frames.map((element) => ({
    handle: handleOf(element),
    index: indexAmongFrames(window, element.contentWindow),
    src: element.src,
    name: element.name.toWellFormed(),
    visible: element.checkVisibility({ visibilityProperty: true }) && element.clientWidth > 0 && element.clientHeight > 0,
    inset: insetOf(element),
  }));
}

/**
 * Where a frame's own viewport lies in this one, and how much it is scaled.
 * @param {HTMLElement} element
 */
function insetOf(element) {
  const box = element.getBoundingClientRect();
  const style = getComputedStyle(element);
  const [left, right, top, bottom] = [style.paddingLeft, style.paddingRight, style.paddingTop, style.paddingBottom].map(
    (length) => parseFloat(length) || 0,
  );
  const scale = [box.width / element.offsetWidth || 1, box.height / element.offsetHeight || 1];
  const rect = {
    x: box.x + (element.clientLeft + left) * scale[0],
    y: box.y + (element.clientTop + top) * scale[1],
    width: (element.clientWidth - left - right) * scale[0],
    height: (element.clientHeight - top - bottom) * scale[1],
  };
  return { rect, scale };
}

/** @param {Element} element */
function rectsOf(element) {
  return [...element.getClientRects()].map(({ x, y, width, height }) => ({ x, y, width, height }));
}

/**
 * The boxes of some elements, before and after a frame is drawn. Null if the first has left the page.
 * @param {{handles: number[], align: ScrollLogicalPosition | null, frames: number, point: Point | null}} request
 */
async function measure({ handles, align, frames, point }) {
  const elements = handles.map(elementOf);
  const boxes = () => elements.map((element) => (element ? rectsOf(element) : []));
  const shown = elements.find((element) => element?.getClientRects().length);
  if (align) shown?.scrollIntoView({ block: align, inline: align, behavior: 'instant' });
  const before = boxes();
  await nextFrames(frames);
  const [first] = elements;
  if (!first?.isConnected) return null;
  return {
    before,
    after: boxes(),
    viewport: [innerWidth, innerHeight],
    parsed: document.readyState !== 'loading',
    animations: describeAnimations(flatLineage(shown ?? first).flatMap((element) => element.getAnimations())),
    inset: first instanceof HTMLElement && 'contentWindow' in first ? insetOf(first) : null,
    hit: point ? hitAt(point) : [],
  };
}

/** @param {{points: Point[]}} request */
function hitTest({ points }) {
  return points.map(hitAt);
}

/**
 * The topmost element at a point, and its ancestors.
 * @param {Point} point
 */
function hitAt({ x, y }) {
  let hit = document.elementFromPoint(x, y);
  while (hit?.shadowRoot) {
    const inner = hit.shadowRoot.elementFromPoint(x, y);
    if (!inner || inner === hit) break;
    hit = inner;
  }
  return flatLineage(hit && (slotAt(hit, x, y) ?? hit)).map(handleOf);
}

/**
 * Text that a host passes into a slot hit-tests as the host, though its events start at the slot.
 * @param {Element} host
 * @param {number} x
 * @param {number} y
 */
function slotAt(host, x, y) {
  if (!host.shadowRoot) return null;
  const range = new Range();
  for (const child of host.childNodes) {
    if (!(child instanceof Text)) continue;
    range.selectNode(child);
    const holdsPoint = [...range.getClientRects()].some((box) => x >= box.left && x <= box.right && y >= box.top && y <= box.bottom);
    if (holdsPoint) return child.assignedSlot;
  }
  return null;
}

/** @param {Animation[]} animations */
function describeAnimations(animations) {
  return animations.flatMap(({ effect, playState, playbackRate, timeline }) => {
    if (playState !== 'running' || !(effect instanceof KeyframeEffect) || !(timeline instanceof DocumentTimeline)) return [];
    const { endTime, localTime } = effect.getComputedTiming();
    const remaining = (Number(endTime) - Number(localTime)) / Math.abs(playbackRate);
    const subject = effect.pseudoElement ? null : effect.target;
    return {
      remaining_ms: Number.isFinite(remaining) ? Math.max(0, Math.ceil(remaining)) : null,
      properties: [...new Set(effect.getKeyframes().flatMap(Object.keys))],
      has_content: Boolean(subject?.textContent?.trim() || subject?.querySelector('a, button, iframe, input, select, slot, textarea')),
    };
  });
}

/**
 * Waits for the document to load, for some frames, and for queued tasks. Then says what is still moving.
 * @param {{load_ms: number, frames: number}} request
 */
async function awaitIdle({ load_ms, frames }) {
  if (load_ms && document.readyState !== 'complete') {
    await new Promise((resume) => {
      addEventListener('load', resume, { once: true });
      setTimeout(resume, load_ms);
    });
  }
  await nextFrames(frames);
  await nextTask();
  return { animations: describeAnimations(document.getAnimations()) };
}

/**
 * Returns when the document next changes, or after a time.
 * @param {{limit_ms: number}} request
 */
async function awaitChange({ limit_ms }) {
  const { promise, resolve } = Promise.withResolvers();
  const observer = new MutationObserver(resolve);
  observer.observe(document, { subtree: true, childList: true, attributes: true, characterData: true });
  setTimeout(resolve, limit_ms);
  await promise;
  observer.disconnect();
}

/**
 * Scrolls an element, or the page, and lets it draw. With no `top` it only reports. Null if it has left the page.
 * @param {{handle: number | null, top: number | null}} request
 */
async function scrollElement({ handle, top }) {
  const element = handle ? elementOf(handle) : document.documentElement;
  if (!element) return null;
  const isPage = element === document.documentElement || (element === document.body && element.scrollHeight <= element.clientHeight);
  const scroller = (isPage && document.scrollingElement) || element;
  if (top !== null) {
    scroller.scrollTo({ top, behavior: 'instant' });
    await nextFrames(2);
  }
  return { top: scroller.scrollTop, shown: scroller.clientHeight, height: scroller.scrollHeight };
}
