// Keeps the pointer's trail since the last press, and when each element came into view. From the two, the core tells
// which hover revealed what was pressed.
/* global handleOf, flatLineage */
/* exported watchHovers, takeTrail */

/** A page is looked at for this long after the pointer or its DOM has changed, to catch delays and fades. */
const LOOKING_MS = 700;
const LOOK_EVERY_MS = 40;
/** On a large page, the pause between looks is this many times as long as a look. */
const LOOK_PAUSE_RATIO = 6;
const MAX_STOPS = 200;

/**
 * When each element in view came into view, or 0 if it was there at the last press.
 * @type {Map<Element, number> | undefined}
 */
let shownSince;
/** @type {{element: Element, entered: Element, at: number, moved: boolean}[]} */
let stops = [];
/** @type {Element[]} */
let hovered = [];
/** @type {Element | undefined} */
let pressedBefore;
let pressedAt = [NaN, NaN];
let lookUntil = 0;
let lookTimer = 0;
const domChanges = new MutationObserver(keepLooking);

/** @param {boolean} on */
function watchHovers(on) {
  if (on && shownSince) return;
  shownSince = pressedBefore = undefined;
  stops = [];
  hovered = [];
  domChanges.disconnect();
  removeEventListener('pointerover', noteStop, true);
  if (!on) return;
  look();
  domChanges.observe(document, { subtree: true, childList: true, attributes: true });
  addEventListener('pointerover', noteStop, true);
}

/** @param {MouseEvent} event */
function noteStop(event) {
  const element = event.composedPath().find((each) => each instanceof Element);
  if (!event.isTrusted || !element) return;
  // On a busy page the pointer can reach a menu before a look has seen it, and must not seem to have revealed it.
  if (!shownSince?.has(element)) look();
  const lineage = flatLineage(element);
  const entered = lineage.findLast((each) => !hovered.includes(each)) ?? element;
  const moved = event.screenX !== pressedAt[0] || event.screenY !== pressedAt[1];
  hovered = lineage;
  stops = [...stops.slice(1 - MAX_STOPS), { element, entered, at: performance.now(), moved }];
  keepLooking();
}

function keepLooking() {
  lookUntil = performance.now() + LOOKING_MS;
  lookTimer ||= setTimeout(lookAgain);
}

function lookAgain() {
  const began = performance.now();
  if (shownSince) look();
  const pause = Math.max(LOOK_EVERY_MS, (performance.now() - began) * LOOK_PAUSE_RATIO);
  lookTimer = shownSince && began < lookUntil ? setTimeout(lookAgain, pause) : 0;
}

function look() {
  const [before, now] = [shownSince, performance.now()];
  const shown = new Map();
  /** @type {(Document | ShadowRoot)[]} */
  const roots = [document];
  for (const root of roots) {
    for (const element of root.querySelectorAll('*')) {
      if (element.shadowRoot) roots.push(element.shadowRoot);
      const isInView = element.checkVisibility({ visibilityProperty: true, opacityProperty: true });
      if (isInView && /** @type {HTMLElement} */ (element).offsetHeight !== 0) shown.set(element, before ? (before.get(element) ?? now) : 0);
    }
  }
  shownSince = shown;
}

/**
 * @param {Element} pressed
 * @param {MouseEvent} press
 */
function takeTrail(pressed, press) {
  if (!shownSince) return null;
  look();
  const since = shownSince;
  const involved = new Set([pressed, ...stops.map((stop) => stop.element)].flatMap(flatLineage));
  const trail = {
    stops: stops.map(({ element, entered, at, moved }) => ({ handle: handleOf(element), entered: handleOf(entered), at, moved })),
    shown: [...involved].filter((element) => since.get(element)).map((element) => [handleOf(element), since.get(element)]),
    pressed_before: pressedBefore ? handleOf(pressedBefore) : null,
  };
  for (const element of since.keys()) since.set(element, 0);
  stops = [];
  pressedBefore = pressed;
  pressedAt = [press.screenX, press.screenY];
  return trail;
}
