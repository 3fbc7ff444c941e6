// No form loses what was typed into it without a word.
//
// Sending one form loads a new page, which would drop the edits in the others. Under [data-keeps-edits] those wait in
// the tab's storage until their form is shown again. Any other form may hold a secret in a plain field, as a step's
// does, and is never stored: the browser asks before leaving it, as it does before following a link.

const EDITABLE = '#content form.form[method=post]:not(dialog form)';

/** @typedef {HTMLInputElement | HTMLSelectElement | HTMLTextAreaElement} Control */
/** @typedef {{lists: string[], values: [string, string][]}} Edits */

/** @param {string} selector */
const forms = (selector) => [.../** @type {NodeListOf<HTMLFormElement>} */ (document.querySelectorAll(selector))];

export const unsavedForms = () => forms(`${EDITABLE}[data-unsaved]`);

/** @param {HTMLFormElement} form */
export const isKept = (form) => Boolean(form.closest('[data-keeps-edits]'));

/** @param {Element} element */
const isStorable = (element) => element.matches('[name]:is(input, select, textarea):not([type=password], [type=file])');

/** @param {HTMLFormElement} form */
const controlsOf = (form) => /** @type {Control[]} */ ([...form.elements].filter(isStorable));

/** @param {HTMLFormElement} form */
const listsOf = (form) => [...form.querySelectorAll('[data-list]')].flatMap((list) => list.querySelector('ol, ul') ?? []);

/**
 * @param {Control} control
 * @returns {control is HTMLInputElement & {type: 'checkbox' | 'radio'}}
 */
const isChoice = (control) => control.type === 'checkbox' || control.type === 'radio';

/** The user and the organisation are part of it, so that nobody gets another's edits. @param {HTMLFormElement} form */
const keyOf = (form) => `edits ${form.querySelector('[name=acting]')?.getAttribute('value')} ${form.getAttribute('action')}`;

/** @param {HTMLFormElement} form */
function markUnsaved(form) {
  form.dataset.unsaved = '';
  const label = form.closest('[data-keeps-edits]')?.getAttribute('data-keeps-edits');
  if (!label || form.querySelector('.unsaved')) return;
  const mark = Object.assign(document.createElement('span'), { className: 'mark warn unsaved', textContent: label });
  form.querySelector(':scope > .actions')?.append(mark);
}

/**
 * @param {HTMLFormElement} form
 * @returns {boolean} False if its edits would be lost.
 */
function keep(form) {
  if (!isKept(form)) return false;
  const filled = controlsOf(form).filter((control) => !isChoice(control) || control.checked);
  /** @type {Edits} */
  const edits = { lists: listsOf(form).map((list) => list.innerHTML), values: filled.map(({ name, value }) => [name, value]) };
  try {
    sessionStorage.setItem(keyOf(form), JSON.stringify(edits));
    return true;
  } catch {
    return false;
  }
}

/** @param {HTMLFormElement} form */
function restore(form) {
  /** @type {Edits | null} */
  const edits = JSON.parse(sessionStorage.getItem(keyOf(form)) ?? 'null');
  if (!edits) return;
  sessionStorage.removeItem(keyOf(form));
  listsOf(form).forEach((list, index) => (list.innerHTML = edits.lists[index] ?? list.innerHTML));
  const byName = Map.groupBy(edits.values, ([name]) => name);
  for (const control of controlsOf(form)) {
    const named = byName.get(control.name) ?? [];
    if (isChoice(control)) control.checked = named.some(([, value]) => value === control.value);
    else control.value = named.shift()?.[1] ?? control.value;
  }
  markUnsaved(form);
}

/** The form whose sending is about to replace the page. @type {HTMLFormElement | undefined} */
let sent;

document.addEventListener('input', ({ target }) => {
  if (!(target instanceof Element) || !(isStorable(target) || target.matches('[data-list]'))) return;
  const form = target.closest('form');
  if (form?.matches(EDITABLE)) markUnsaved(form);
});

// On the window, to hear last whether the form is really sent.
addEventListener('submit', (event) => {
  const form = /** @type {HTMLFormElement} */ (event.target);
  if (!event.defaultPrevented && form.getAttribute('method') === 'post' && !form.hasAttribute('target')) sent = form;
});

addEventListener('beforeunload', (event) => {
  const lost = unsavedForms().filter((form) => form !== sent && !(sent && keep(form)));
  sent = undefined;
  if (lost.length > 0) event.preventDefault();
});

const keptForms = () => forms(EDITABLE).filter(isKept);

// Back can bring the page back as it was left, edits and all.
addEventListener('pageshow', ({ persisted }) => persisted && keptForms().forEach((form) => sessionStorage.removeItem(keyOf(form))));

// A form that the server has refused holds newer edits than any that are stored.
for (const form of unsavedForms()) {
  sessionStorage.removeItem(keyOf(form));
  markUnsaved(form);
}
keptForms().forEach(restore);
