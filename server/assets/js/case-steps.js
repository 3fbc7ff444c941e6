// A case's steps: choosing one without loading the page, and reordering.
import { within } from './console.js';
import { unsavedForms } from './edits.js';
import { arrange, follow } from './step-form.js';

const MAX_ZOOM = 4;
const editor = /** @type {HTMLElement} */ (document.querySelector('.step-editor'));
const links = [.../** @type {NodeListOf<HTMLAnchorElement>} */ (editor.querySelectorAll('.step-row > a'))];
const panel = () => /** @type {HTMLElement} */ (document.getElementById('step-panel'));
const hasUnsavedEdit = () => unsavedForms().length > 0;

/**
 * A whole page is too small to tell anything in a thumbnail, so it shows the surroundings of the target.
 * @param {HTMLElement} shot
 */
function zoomToTarget(shot) {
  const [page, target] = [shot.querySelector('svg')?.viewBox.baseVal, shot.querySelector('rect')];
  if (!page || !target) return;
  const [x, y, width, height] = [target.x, target.y, target.width, target.height].map((length) => length.baseVal.value);
  const zoom = Math.max(1, Math.min(MAX_ZOOM, page.width / width / 1.2, page.height / height / 1.2));
  /** @type {(middle: number) => string} */
  const shift = (middle) => `${-100 * Math.min(Math.max(middle * zoom - 0.5, 0), zoom - 1)}%`;
  shot.style.setProperty('--zoom', String(zoom));
  shot.style.translate = `${shift((x + width / 2) / page.width)} ${shift((y + height / 2) / page.height)}`;
}

let loads = 0;

/** @param {HTMLAnchorElement} link */
async function choose(link) {
  const turn = ++loads;
  const html = await fetch(link.href).then((response) => response.text(), () => '');
  if (turn !== loads) return;
  const fresh = /** @type {HTMLElement | null} */ (new DOMParser().parseFromString(html, 'text/html').querySelector('.step-editor'));
  const chosen = fresh?.querySelector('#step-panel');
  history.replaceState(null, '', link.href);
  // After someone else's edit, the list on this page no longer numbers the same steps.
  if (!chosen || fresh?.dataset.revision !== editor.dataset.revision) return location.reload();
  panel().replaceWith(chosen);
  document.getElementById('new-step')?.remove();
  for (const each of links) each.ariaCurrent = each === link ? 'step' : null;
  arrange(panel());
}

/**
 * @param {HTMLElement} row
 * @param {number} to
 */
function move(row, to) {
  const form = /** @type {HTMLFormElement | null} */ (document.getElementById('step-actions'));
  const button = form?.querySelector('button');
  if (!form || !button || to < 1 || to > links.length || to === Number(row.dataset.number)) return;
  Object.assign(button, { formAction: row.dataset.moves, value: to });
  form.requestSubmit(button);
}

const isBesideList = () => getComputedStyle(panel()).position === 'sticky';

editor.addEventListener('click', (event) => {
  const link = /** @type {HTMLAnchorElement | null} */ (within(event, '.step-row > a'));
  if (!link || event.ctrlKey || event.metaKey || event.shiftKey || hasUnsavedEdit() || !isBesideList()) return;
  event.preventDefault();
  choose(link);
});

editor.addEventListener('keydown', (event) => {
  const index = links.findIndex((link) => link === event.target);
  if (index < 0) return;
  const way = { ArrowUp: -1, ArrowDown: 1 }[event.key];
  if (event.key === 'ArrowRight' && !event.altKey) {
    /** @type {HTMLElement | null} */ (panel().querySelector('.field :is(input, select, textarea)'))?.focus();
  } else if (way && event.altKey) {
    move(/** @type {HTMLElement} */ (links[index].closest('li')), index + 1 + way);
  } else if (way && links[index + way]) {
    links[index + way].focus();
    if (isBesideList() && !hasUnsavedEdit()) choose(links[index + way]);
  } else return;
  event.preventDefault();
});

/** @type {HTMLElement | null} */
let dragged = null;

/** @param {HTMLElement | null} row */
function markDrop(row) {
  editor.querySelector('[data-drop]')?.removeAttribute('data-drop');
  if (row && dragged && row !== dragged) row.dataset.drop = Number(row.dataset.number) < Number(dragged.dataset.number) ? 'above' : 'below';
}

editor.addEventListener('dragstart', (event) => (dragged = within(event, '[data-moves]')));
editor.addEventListener('dragover', (event) => {
  const row = within(event, '[data-moves]');
  if (dragged && row) event.preventDefault();
  markDrop(row);
});
editor.addEventListener('drop', (event) => {
  const row = within(event, '[data-moves]');
  if (!dragged || !row) return;
  event.preventDefault();
  move(dragged, Number(row.dataset.number));
});
editor.addEventListener('dragend', () => markDrop((dragged = null)));

editor.addEventListener('input', (event) => {
  if (within(event, '[data-parts]')) follow(panel(), /** @type {HTMLInputElement} */ (event.target));
});

document.addEventListener('click', (event) => {
  const first = within(event, '[data-first-step]')?.dataset.firstStep;
  if (!first) return;
  for (const select of /** @type {NodeListOf<HTMLSelectElement>} */ (document.querySelectorAll('#make-flow select'))) select.value = first;
});

arrange(panel());
/** @type {NodeListOf<HTMLElement>} */ (editor.querySelectorAll('.step-thumb .shot')).forEach(zoomToTarget);
