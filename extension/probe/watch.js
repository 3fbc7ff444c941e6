// Passes trusted input on to the recorder, with the page as it was before the page could react.
/* global handleOf, describePage, tellWorker, flatParent, isFollowing, reportFollowed, takeTrail, noteFiles, reportScroll */
/* exported watchInput, noteInput, reportInput, reportValue, endTyping, lastPress */

let watching = false;

/**
 * Typing goes on in one element, so the page is described only for the first key.
 * @type {Element | undefined}
 */
let typedInto;

/** What that element held when it was last reported. */
let reportedValue = '';

/** @type {{element: Element, isHeld: boolean} | undefined} */
let lastPress;

/** @param {{on: boolean}} request */
function watchInput({ on }) {
  watching = on;
  typedInto = lastPress = undefined;
}

/**
 * @param {object} input
 * @param {Element} element
 * @param {boolean} [withPage]
 */
function reportInput(input, element, withPage) {
  if (withPage && element !== typedInto) endTyping();
  const event = { kind: 'input', at: Date.now(), input, handle: handleOf(element), description: withPage ? describePage() : null };
  if (isFollowing()) reportFollowed(event);
  else tellWorker(event);
}

/** @param {Event} event */
function noteInput(event) {
  const element = watching && event.composedPath().find((each) => each instanceof Element);
  if (!element) return;
  if (event.type === 'input') noteChange(element);
  else if (event.type === 'beforeinput' || event.type === 'paste') noteTyping({ type: 'edit' }, element);
  else if (event instanceof KeyboardEvent && event.type === 'keydown') noteTyping(describeKey(event, element), element);
  else if (event instanceof MouseEvent) notePointer(event, element);
}

/**
 * @param {MouseEvent} event
 * @param {Element} element
 */
function notePointer(event, element) {
  if (event.type === 'pointerdown') {
    endTyping();
    reportScroll();
    lastPress = { element, isHeld: true };
    reportInput(describePress(event, element), element, true);
  } else if (event instanceof DragEvent && event.type === 'drop' && !lastPress?.isHeld && event.dataTransfer?.files.length) {
    noteFiles(element, event.dataTransfer.files, true);
  } else if (lastPress?.isHeld && ['pointerup', 'drop', 'dragend'].includes(event.type)) {
    lastPress.isHeld = false;
    reportInput(describeRelease(event, lastPress.element), lastPress.element);
  } else if (event.type === 'click' && lastPress && event.composedPath().includes(lastPress.element)) {
    reportInput({ type: 'click' }, lastPress.element);
  } else if (event.type === 'dblclick') {
    reportInput({ type: 'double_click' }, element);
  }
}

/**
 * @param {MouseEvent} event
 * @param {Element} element
 */
function describePress(event, element) {
  const { clientWidth, clientHeight } = element;
  const [x, y] = element === document.documentElement ? [event.clientX, event.clientY] : [event.offsetX, event.offsetY];
  const isPastContent = (element.scrollHeight > clientHeight && x >= clientWidth) || (element.scrollWidth > clientWidth && y >= clientHeight);
  return {
    type: 'press',
    button: event.button,
    point: [event.pageX, event.pageY],
    modified: event.ctrlKey || event.altKey || event.shiftKey || event.metaKey,
    on_scrollbar: clientWidth > 0 && isPastContent && /auto|scroll/.test(overflowOf(element)),
    closed_root: hasClosedRoot(element),
    trail: takeTrail(element, event),
  };
}

/** @param {Element} element */
function overflowOf(element) {
  return element === document.documentElement ? 'auto' : getComputedStyle(element).overflow;
}

/**
 * @param {MouseEvent} event
 * @param {Element} pressed
 */
function describeRelease({ type, clientX, clientY, pageX, pageY }, pressed) {
  const { x, y, width, height } = pressed.getBoundingClientRect();
  return {
    type: 'release',
    by: type,
    point: [pageX, pageY],
    under: document.elementsFromPoint(clientX, clientY).map(handleOf),
    pressed_box: { x: x + scrollX, y: y + scrollY, width, height },
    selects_text: getSelection()?.type === 'Range' && ['auto', 'text'].includes(getComputedStyle(pressed).cursor),
  };
}

/** @param {Element} element */
function hasClosedRoot(element) {
  return element instanceof HTMLElement && !element.shadowRoot && Boolean(chrome.dom?.openOrClosedShadowRoot(element));
}

/**
 * @param {KeyboardEvent} event
 * @param {Element} element
 */
function describeKey(event, element) {
  const IME_KEY_CODE = 229;
  return {
    type: 'key',
    key: event.key.toWellFormed(),
    modifiers: ['Control', 'Alt', 'Shift', 'Meta', 'AltGraph'].filter((name) => event.getModifierState(name)),
    composing: event.isComposing || event.keyCode === IME_KEY_CODE,
    in_empty: !event.repeat && !contentOf(element),
    closed_root: hasClosedRoot(element),
  };
}

/** @param {Element} element */
function contentOf(element) {
  if (element instanceof HTMLInputElement || element instanceof HTMLTextAreaElement) return element.value.toWellFormed();
  return element instanceof HTMLElement && element.isContentEditable ? element.innerText : '';
}

/**
 * @param {object} input
 * @param {Element} element
 */
function noteTyping(input, element) {
  reportValue();
  const isFirst = element !== typedInto;
  typedInto = element;
  reportedValue = contentOf(element);
  reportInput(input, element, isFirst);
  setTimeout(reportValue);
}

/** @param {Element} element */
function noteChange(element) {
  if (element instanceof HTMLSelectElement) {
    reportInput({ type: 'choose', options: [...element.selectedOptions].map(handleOf) }, element, true);
  } else if (element instanceof HTMLInputElement && element.files) {
    noteFiles(element, element.files, false);
  } else if (element instanceof HTMLInputElement && (element.type === 'checkbox' || element.type === 'radio')) {
    reportInput({ type: 'toggle', checked: element.checked }, element);
  } else {
    // The browser fills a field in by itself, and a picker changes its value, with no key or edit before.
    if (element !== typedInto) noteTyping({ type: 'edit' }, element);
    sendValue(element, true);
    setTimeout(reportValue);
  }
}

/** The recorder gives typing to the element that was described last, in any frame, so the next key is described afresh. */
function endTyping() {
  reportValue();
  typedInto = undefined;
}

/** Reports what the page has made of the typing so far, if that is news. */
function reportValue() {
  if (watching && typedInto?.isConnected && contentOf(typedInto) !== reportedValue) sendValue(typedInto, false);
}

/**
 * @param {Element} element
 * @param {boolean} typed whether the browser has just changed it, and the page has not had its say yet
 */
function sendValue(element, typed) {
  reportedValue = contentOf(element);
  const isRich = element instanceof HTMLElement && element.isContentEditable && !element.matches('input, textarea');
  const surroundings = isRich ? describePage({ root: flatParent(element) ?? element }) : null;
  reportInput({ type: 'value', text: isRich ? '' : reportedValue, surroundings, typed }, element);
}
