// Lets a person point at an element without the page hearing of the press.
/* global reportInput, takeTrail */
/* exported setPicking, isKeptFromPage */

const HIGHLIGHT = { outline: '2px solid #4f46e5', outlineOffset: '-2px', boxShadow: 'inset 0 0 0 100vmax #4f46e526', cursor: 'crosshair' };

let isPicking = false;

/** The press or key that ended the picking is not over yet. */
let isEnding = false;

/**
 * An animation marks the element and adds nothing to the page, so it shows in any dialog and under any policy.
 * @type {{element: Element, animation: Animation} | undefined}
 */
let highlight;

/** @param {boolean} on */
function setPicking(on) {
  isPicking = on;
  highlightElement(undefined);
}

/** @param {Element | undefined} element */
function highlightElement(element) {
  if (element === highlight?.element) return;
  highlight?.animation.cancel();
  highlight = element && { element, animation: element.animate([HIGHLIGHT, HIGHLIGHT], { duration: Infinity }) };
  if (element) document.addEventListener('pointerleave', () => highlightElement(undefined), { once: true });
}

/** @param {Event} event */
function isKeptFromPage(event) {
  const begins = event.type === 'pointerdown' || (event instanceof KeyboardEvent && event.type === 'keydown' && !event.repeat);
  if (begins) isEnding = false;
  const isMove = event.type.endsWith('move');
  const element = event.composedPath().find((each) => each instanceof Element);
  if (!isPicking || !element) return isEnding && (event instanceof MouseEvent ? !isMove : event instanceof KeyboardEvent);
  if (isMove) highlightElement(element);
  const isEscape = begins && event instanceof KeyboardEvent && event.key === 'Escape';
  if (event.type === 'pointerdown' || isEscape) {
    setPicking(false);
    isEnding = true;
    if (event instanceof MouseEvent) reportInput({ type: 'pick', trail: takeTrail(element, event) }, element, true);
    else reportInput({ type: 'pick_cancelled' }, element);
  }
  return !isMove;
}
