// Passes trusted input on to the recorder, with the page as it was before the page could react.
/* global handleOf, describePage, tellWorker */
/* exported watchInput, noteInput */

let watching = false;

/**
 * Typing goes on in one element, so the page is described only for the first key.
 * @type {Element | undefined}
 */
let typedInto;

/** @param {{on: boolean}} request */
function watchInput({ on }) {
  watching = on;
  typedInto = undefined;
}

/** @param {Event} event */
function noteInput(event) {
  if (!watching) return;
  const element = event.composedPath().find((each) => each instanceof Element);
  const input = element && describeInput(event, element);
  if (!input) return;
  const isPress = event.type === 'pointerdown';
  const startsTyping = (event.type === 'keydown' || event.type === 'beforeinput') && element !== typedInto;
  if (isPress || startsTyping) typedInto = isPress ? undefined : element;
  tellWorker({ kind: 'input', input, handle: handleOf(element), description: isPress || startsTyping ? describePage() : null });
}

/**
 * @param {Event} event
 * @param {Element} element
 */
function describeInput(event, element) {
  if (event instanceof KeyboardEvent && event.type === 'keydown') {
    const modifiers = ['Control', 'Alt', 'Shift', 'Meta', 'AltGraph'].filter((name) => event.getModifierState(name));
    return { type: 'key', key: event.key, modifiers, composing: event.isComposing };
  }
  if (event instanceof MouseEvent && event.type === 'pointerdown') return { type: 'press', button: event.button };
  if (event instanceof MouseEvent && event.type === 'dblclick') return { type: 'double_click' };
  if (event.type === 'beforeinput') return { type: 'edit' };
  const isToggle = element instanceof HTMLInputElement && (element.type === 'checkbox' || element.type === 'radio');
  return event.type === 'input' && isToggle ? { type: 'toggle', checked: element.checked } : undefined;
}
