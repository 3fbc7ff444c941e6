// Measures a person's scrolling. Replay scrolls to each element by itself, so a scroll is reported only once it has
// changed the page: its list has grown, or something is no longer disabled.
/* global reportInput */
/* exported noteWheel, noteScroll, reportScroll */

/** A wheel's scrolling is smooth, and goes on for a while. */
const WHEEL_MS = 1000;

let wheelTurnedAt = -Infinity;

/** @type {{scroller: Element, top: number, height: number, disabled: number} | undefined} */
let scrolling;

const countDisabled = () => document.querySelectorAll(':disabled').length;

/** @param {Event} event */
function noteWheel({ isTrusted, timeStamp }) {
  if (isTrusted) wheelTurnedAt = timeStamp;
}

/**
 * @param {Event} event
 * @param {boolean} isHeld whether a button is down, as on a scrollbar
 */
function noteScroll({ target, timeStamp }, isHeld) {
  const scroller = target instanceof Element ? target : document.scrollingElement;
  if (!scroller || (!isHeld && timeStamp - wheelTurnedAt > WHEEL_MS)) return;
  if (scrolling?.scroller !== scroller || scroller.scrollHeight > scrolling.height) reportScroll();
  scrolling ??= { scroller, top: 0, height: scroller.scrollHeight, disabled: countDisabled() };
  scrolling.top = scroller.scrollTop;
}

function reportScroll() {
  if (!scrolling) return;
  const { scroller, top, height, disabled } = scrolling;
  scrolling = undefined;
  const hasChangedPage = scroller.scrollHeight > height || countDisabled() < disabled;
  if (scroller.isConnected && hasChangedPage) reportInput({ type: 'scroll', top: Math.max(0, Math.ceil(top)) }, scroller, true);
}
