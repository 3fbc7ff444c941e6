// Cancels trusted input that lands anywhere but where the core aimed it, and reports what did land.
/* global handleOf, elementOf, allElements, focusedElement, ownTextHash, lastHandle, tellWorker, noteInput, isKeptFromPage */
/* exported listenForInput, armGuard, disarmGuard, textsHold */

/**
 * @typedef {{handle: number, text_hash: number}} GuardedText
 * @typedef {'click' | 'drag' | 'hover' | 'drop' | 'keys'} Gesture
 * @typedef {object} Guard
 * @property {Gesture} gesture
 * @property {Element[]} accept where input may land
 * @property {Element[]} avoid
 * @property {GuardedText[]} guarded_texts
 * @property {'waiting' | 'pressed' | 'done' | 'cancelled'} phase where the current press or key stands
 */

/** The events that begin each gesture. Each is judged afresh, and what follows shares its fate. */
const OPENING_EVENTS = {
  click: ['pointerdown'],
  drag: ['pointerdown'],
  hover: ['pointermove'],
  drop: ['drop'],
  keys: ['keydown', 'textInput', 'beforeinput'],
};
const POINTER_EVENTS = ['mousedown', 'pointerup', 'mouseup', 'click', 'auxclick', 'dblclick', 'contextmenu', 'dragstart'];
const FOLLOWING_EVENTS = {
  click: POINTER_EVENTS,
  drag: POINTER_EVENTS,
  hover: ['mousemove'],
  drop: /** @type {string[]} */ ([]),
  keys: ['keypress', 'keyup'],
};

/** @type {Guard | undefined} */
let guard;

/** Adding a listener twice does nothing, and `document.open()` removes them all, so this is called again and again. */
function listenForInput() {
  const types = new Set([...Object.values(OPENING_EVENTS), ...Object.values(FOLLOWING_EVENTS), 'input', 'paste', 'dragend'].flat());
  for (const type of types) addEventListener(type, onInput, { capture: true, passive: false });
}

/** @param {Event} event */
function onInput(event) {
  if (!event.isTrusted) return;
  if (guard ? !admits(guard, event) : isKeptFromPage(event)) {
    event.preventDefault();
    event.stopImmediatePropagation();
    return;
  }
  // Chrome's own menu would open outside the page and swallow what comes next. This runs after the page's handlers.
  if (guard && event.type === 'contextmenu') addEventListener('contextmenu', (same) => same === event && same.preventDefault(), { once: true });
  noteInput(event);
}

/**
 * @param {Guard} armed
 * @param {Event} event
 */
function admits(armed, event) {
  const opens = OPENING_EVENTS[armed.gesture].includes(event.type);
  if (!opens && !FOLLOWING_EVENTS[armed.gesture].includes(event.type)) return true;
  if (armed.phase === 'cancelled') return false;
  const path = event.composedPath().filter((each) => each instanceof Element);
  const isPartOfKey = armed.gesture === 'keys' && event.type !== 'keydown' && armed.phase === 'pressed';
  if (opens && !isPartOfKey) return admitsOpening(armed, path);
  if (armed.gesture !== 'click' || armed.phase !== 'pressed') return true;
  if (landsOnTarget(armed, path)) {
    if (event.type === 'click' || event.type === 'contextmenu') report(armed, 'done', 'clicked', path);
    return true;
  }
  // Once the page has changed under the pointer, the browser sends the click to an ancestor, as it would a person's.
  return armed.accept.some((element) => path[0]?.contains(element));
}

/**
 * @param {Guard} armed
 * @param {Element[]} path
 */
function admitsOpening(armed, path) {
  // The first press or key may itself change the text, as a double click on a counter does.
  const isRight = landsOnTarget(armed, path) && (armed.phase !== 'waiting' || textsHold(armed.guarded_texts));
  report(armed, isRight ? 'pressed' : 'cancelled', isRight ? 'arrived' : 'cancelled', path);
  return isRight;
}

/**
 * @param {Guard} armed
 * @param {Element[]} path
 */
function landsOnTarget({ accept, avoid }, path) {
  const nearest = path.find((element) => accept.includes(element) || avoid.includes(element));
  return nearest !== undefined && accept.includes(nearest);
}

/**
 * Reports at once, since the event may end this document.
 * @param {Guard} armed
 * @param {Guard['phase']} phase
 * @param {string} landing
 * @param {Element[]} path
 */
function report(armed, phase, landing, [element]) {
  armed.phase = phase;
  tellWorker({ kind: 'guard', landing, handle: element ? handleOf(element) : null });
}

/** @param {GuardedText[]} guarded_texts */
function textsHold(guarded_texts) {
  return guarded_texts.every(({ handle, text_hash }) => {
    const element = elementOf(handle);
    return element !== undefined && ownTextHash(element) === text_hash;
  });
}

/**
 * @param {{gesture: Gesture, accept: number[] | null, avoid: number[], guarded_texts: GuardedText[], number_all: boolean}} request
 *   with no `accept`, input may land anywhere in this frame
 */
function armGuard({ gesture, accept, avoid, guarded_texts, number_all }) {
  listenForInput();
  if (number_all) allElements().forEach(handleOf);
  const elements = (/** @type {number[]} */ handles) => handles.flatMap((handle) => elementOf(handle) ?? []);
  guard = { gesture, accept: accept ? elements(accept) : [document.documentElement], avoid: elements(avoid), guarded_texts, phase: 'waiting' };
  const focused = focusedElement();
  const editing = focused?.matches('input, select, textarea, :read-write') ? handleOf(focused) : null;
  return { newest: lastHandle, editing };
}

function disarmGuard() {
  guard = undefined;
}
