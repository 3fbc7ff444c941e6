// The list of cases: searching as one types, and ticking rows.
import { localiseTimes, within } from './console.js';

const TYPING_PAUSE_MS = 150;
const filters = /** @type {HTMLFormElement | null} */ (document.querySelector('.case-filters'));
const boxes = () => [.../** @type {NodeListOf<HTMLInputElement>} */ (document.querySelectorAll('[name=case_ids]'))];

function showSelection() {
  const [all, ticked] = [boxes(), boxes().filter((box) => box.checked).length];
  const master = /** @type {HTMLInputElement | null} */ (document.getElementById('select-all'));
  if (master) Object.assign(master, { checked: ticked === all.length, indeterminate: ticked > 0 && ticked < all.length });
  for (const label of /** @type {NodeListOf<HTMLElement>} */ (document.querySelectorAll('[data-count]'))) {
    label.textContent = label.dataset.count?.replace('#', String(ticked)) ?? '';
  }
}

/** The row that was ticked last, from which Shift ticks a range. */
let anchor = -1;

document.addEventListener('click', (event) => {
  const box = /** @type {HTMLInputElement | null} */ (within(event, 'table.cases [type=checkbox]'));
  if (!box) return;
  const [all, index] = [boxes(), boxes().indexOf(box)];
  const from = event.shiftKey && anchor >= 0 ? anchor : index;
  for (const each of index < 0 ? all : all.slice(Math.min(from, index), Math.max(from, index) + 1)) each.checked = box.checked;
  anchor = index;
  showSelection();
});

let [searches, pause] = [0, 0];

/** @param {HTMLFormElement} form */
async function search(form) {
  const [url, turn] = [new URL(form.action), ++searches];
  for (const [name, value] of new FormData(form)) if (value) url.searchParams.set(name, String(value));
  const html = await fetch(url).then((response) => response.text(), () => '');
  if (turn !== searches) return;
  const results = new DOMParser().parseFromString(html, 'text/html').getElementById('case-results');
  if (!results) return location.assign(url);
  document.getElementById('case-results')?.replaceWith(results);
  history.replaceState(null, '', url);
  anchor = -1;
  localiseTimes(results);
}

for (const type of ['input', 'compositionend']) {
  filters?.addEventListener(type, (event) => {
    clearTimeout(pause);
    // Half-typed pinyin is not yet what anyone is looking for.
    if (!(event instanceof InputEvent && event.isComposing)) pause = setTimeout(search, TYPING_PAUSE_MS, filters);
  });
}

document.addEventListener('keydown', (event) => {
  if (event.key !== '/' || within(event, 'dialog, input:not([type=checkbox]), select')) return;
  event.preventDefault();
  /** @type {HTMLElement | null | undefined} */ (filters?.querySelector('[type=search]'))?.focus();
});

addEventListener('pageshow', showSelection);
showSelection();
