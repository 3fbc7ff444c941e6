// What every page does: menus, dialogs, confirmations, copying and local times.
// It listens on the document, so parts of a page can be replaced.
import { isKept, unsavedForms } from './edits.js';

/**
 * @param {Event} event
 * @param {string} selector
 * @returns {HTMLElement | null}
 */
export function within(event, selector) {
  return event.target instanceof Element ? event.target.closest(selector) : null;
}

/**
 * Puts the times under `root` into the reader's zone.
 * @param {ParentNode} root
 */
export function localiseTimes(root) {
  const format = new Intl.DateTimeFormat(document.documentElement.lang, { dateStyle: 'medium', timeStyle: 'short' });
  for (const time of root.querySelectorAll('time')) {
    time['local' in time.dataset ? 'textContent' : 'title'] = format.format(new Date(time.dateTime));
  }
}

/** @param {Element | null} [kept] */
function closeMenus(kept) {
  for (const menu of document.querySelectorAll('details.menu[open]')) {
    if (menu !== kept) menu.removeAttribute('open');
  }
}

/** @param {HTMLElement} button */
async function copy(button) {
  const [code, label] = [button.parentElement?.querySelector('code'), button.querySelector('span')];
  if (!code || !label) return;
  getSelection()?.selectAllChildren(code);
  // A console on a plain HTTP address has no clipboard API.
  if (navigator.clipboard) await navigator.clipboard.writeText(code.textContent);
  else document.execCommand('copy');
  label.textContent = button.dataset.copy ?? '';
}

/** @param {string} question */
function ask(question) {
  const dialog = /** @type {HTMLDialogElement} */ (document.getElementById('confirmation'));
  dialog.querySelector('p')?.replaceChildren(question);
  dialog.returnValue = '';
  dialog.showModal();
  return new Promise((resolve) => dialog.addEventListener('close', () => resolve(dialog.returnValue === 'yes'), { once: true }));
}

document.addEventListener('click', (event) => {
  const opener = within(event, '[data-opens]');
  // A dialog gives the focus back to what had it, and a closed menu's button could not take it.
  opener?.closest('details.menu')?.querySelector('summary')?.focus();
  closeMenus(opener ? null : within(event, 'details.menu'));
  const dialog = document.getElementById(opener?.dataset.opens ?? '');
  if (dialog instanceof HTMLDialogElement) dialog.showModal();
  within(event, '[data-closes]')?.closest('dialog')?.close();
  const copier = within(event, '[data-copy]');
  if (copier) copy(copier);
});

document.addEventListener('focusin', (event) => {
  if (!within(event, 'dialog, main:focus')) closeMenus(within(event, 'details.menu'));
});

document.addEventListener('keydown', (event) => {
  if (event.key !== 'Escape' || within(event, 'dialog')) return;
  within(event, 'details.menu[open]')?.querySelector('summary')?.focus();
  closeMenus();
});

/** A run uses what is saved, which is not what a page with unsaved edits shows. @param {HTMLFormElement} form */
function questionAboutEdits(form) {
  return unsavedForms().some(isKept) && form.querySelector('[data-confirm-unsaved]')?.getAttribute('data-confirm-unsaved');
}

/** The form whose question has just been answered with yes. @type {HTMLFormElement | undefined} */
let confirmed;

document.addEventListener('submit', async (event) => {
  const form = /** @type {HTMLFormElement} */ (event.target);
  const question = event.submitter?.dataset.confirm ?? form.dataset.confirm ?? questionAboutEdits(form);
  if (form.getAttribute('aria-busy')) return event.preventDefault();
  if (question && form !== confirmed) {
    event.preventDefault();
    if (!(await ask(question))) return;
    confirmed = form;
    form.requestSubmit(event.submitter);
    confirmed = undefined;
  } else if (!event.defaultPrevented && form.getAttribute('method') === 'post') {
    // A double click must not make two of anything.
    form.setAttribute('aria-busy', 'true');
    setTimeout(() => form.removeAttribute('aria-busy'), 3000);
  }
});

// Back can bring a page back as it was left, even one that may not be stored.
addEventListener('pageshow', (event) => {
  if (!event.persisted) return;
  document.querySelector('[data-address]')?.remove();
  // With its old key, Run would lead to the earlier run's report as if that were a new result.
  for (const key of /** @type {NodeListOf<HTMLInputElement>} */ (document.querySelectorAll('[name=idempotency_key]'))) {
    key.value = `form_${crypto.getRandomValues(new Uint32Array(4)).join('_')}`;
  }
});

const address = document.querySelector('[data-address]')?.getAttribute('data-address');
if (address) history.replaceState(null, '', address);
localiseTimes(document);
/** @type {HTMLDialogElement | null} */ (document.querySelector('dialog[data-open]'))?.showModal();
