// Focuses and reads fields, and sets those for which Chrome offers no trusted input.
// Each operation that changes one answers 'done', 'refused', or 'changed' if the element is gone or no longer the one that was meant.
/* global elementOf, flatLineage, focusedElement, secretFields, textsHold, putFiles */
/* exported csrfHeaders, focusField, valueOfField, setPickerValue, pasteText, chooseOption, attachFiles */

/**
 * @typedef {{handle: number, guarded_texts: GuardedText[]}} Aimed
 */

/** Those that htmx adds to each of the page's requests. A list that is script, and not JSON, is not run. */
function htmxHeaders() {
  const listed = document.querySelector('html[hx-headers], body[hx-headers]')?.getAttribute('hx-headers');
  try {
    return Object.entries(JSON.parse(listed ?? '{}')).map(([name, value]) => [name.toLowerCase(), String(value)]);
  } catch {
    return [];
  }
}

/** The document's CSRF tokens, by the header that each goes in. Spring names its own header, and the rest are fixed. */
function csrfHeaders() {
  /** @param {string} selector */
  const token = (selector) => {
    const holder = document.querySelector(selector);
    return holder?.getAttribute('content') ?? holder?.getAttribute('value');
  };
  const usual = token('meta[name=csrf-token]') ?? token('[name=_csrf], input[name=_token], input[name=authenticity_token]');
  const headers = [
    ...htmxHeaders(),
    [token('meta[name=_csrf_header]')?.toLowerCase() ?? 'x-csrf-token', usual],
    ['x-csrftoken', token('input[name=csrfmiddlewaretoken]')],
  ];
  return Object.fromEntries(headers.filter(([, value]) => value));
}

/** @param {Aimed} aimed */
function stillMeant({ handle, guarded_texts }) {
  return textsHold(guarded_texts) ? elementOf(handle) : undefined;
}

/** @param {Aimed & {select_all: boolean, secret: boolean}} request */
function focusField(request) {
  const element = stillMeant(request);
  if (!(element instanceof HTMLElement || element instanceof SVGElement)) return 'changed';
  if (request.secret) secretFields.add(element);
  const hasFocus = () => flatLineage(focusedElement()).includes(element);
  const wasFocused = hasFocus() && document.hasFocus();
  if (!wasFocused) {
    window.focus();
    element.focus({ preventScroll: true });
  }
  if (!hasFocus()) return 'refused';
  if (request.select_all) selectContents(element);
  else if (!wasFocused) moveCaretToEnd(element);
  return 'done';
}

/** @param {{handle: number}} request */
function valueOfField({ handle }) {
  const field = elementOf(handle);
  return field instanceof HTMLInputElement || field instanceof HTMLTextAreaElement ? field.value.toWellFormed() : null;
}

/** @param {Element} element */
function selectContents(element) {
  if (element instanceof HTMLInputElement || element instanceof HTMLTextAreaElement) element.select();
  else getSelection()?.selectAllChildren(element);
}

/** @param {Element} element */
function moveCaretToEnd(element) {
  const isTextField = element instanceof HTMLInputElement || element instanceof HTMLTextAreaElement;
  if (isTextField && element.selectionStart !== null) element.setSelectionRange(element.value.length, element.value.length);
}

/** @param {Element} element */
function announceChange(element) {
  element.dispatchEvent(new Event('input', { bubbles: true, composed: true }));
  element.dispatchEvent(new Event('change', { bubbles: true }));
}

/** @param {Aimed & {value: string}} request */
function setPickerValue(request) {
  const input = stillMeant(request);
  if (!(input instanceof HTMLInputElement)) return 'changed';
  // A field replaces a value that it cannot take with its default, which the page must not be told of.
  const trial = /** @type {HTMLInputElement} */ (input.cloneNode());
  trial.value = request.value;
  const spelling = (/** @type {string} */ text) => text.toLowerCase().replace(' ', 't');
  if (spelling(trial.value) !== spelling(request.value)) return 'refused';
  input.focus({ preventScroll: true });
  input.value = request.value;
  announceChange(input);
  return 'done';
}

/**
 * An editor that takes the text cancels the event, as it must to keep the browser from pasting too.
 * @param {{handle: number, text: string}} request
 */
function pasteText({ handle, text }) {
  const clipboardData = new DataTransfer();
  clipboardData.setData('text/plain', text);
  // Without a list of links, even one that is only a comment, Monaco asks the user for permission to read the real clipboard.
  clipboardData.setData('text/uri-list', '# none');
  const event = new ClipboardEvent('paste', { clipboardData, bubbles: true, cancelable: true, composed: true });
  return elementOf(handle)?.dispatchEvent(event) === false ? 'done' : 'refused';
}

/** @param {Aimed & {option: number}} request */
function chooseOption(request) {
  const [select, option] = [stillMeant(request), elementOf(request.option)];
  if (!(select instanceof HTMLSelectElement && option instanceof HTMLOptionElement)) return 'changed';
  select.focus({ preventScroll: true });
  if (option.selected && select.selectedOptions.length === 1) return 'done';
  select.selectedIndex = option.index;
  announceChange(select);
  return 'done';
}

/** @param {Aimed & {files: {name: string, media_type: string, base64: string}[]}} request */
function attachFiles(request) {
  const input = stillMeant(request);
  if (!(input instanceof HTMLInputElement)) return 'changed';
  if (request.files.length > 1 && !input.multiple) return 'refused';
  putFiles.call(input, request.files);
  return 'done';
}
