// A case's steps: choosing one without loading the page, reordering, and the parts of a step's form.
import { within } from './console.js';

const editor = /** @type {HTMLElement} */ (document.querySelector('.step-editor'));
const links = [.../** @type {NodeListOf<HTMLAnchorElement>} */ (editor.querySelectorAll('.step-row > a'))];
const panel = () => /** @type {HTMLElement} */ (document.getElementById('step-panel'));
let hasUnsavedEdit = false;

/** Shows the controls that the chosen kind of step and way of naming its element need. */
function arrange() {
  const holder = /** @type {HTMLElement | null} */ (panel().querySelector('[data-parts]'));
  if (!holder) return;
  const kind = /** @type {HTMLInputElement} */ (holder.querySelector('[name=kind]')).value;
  /** @type {string[]} */
  const parts = JSON.parse(holder.dataset.parts ?? '{}')[kind]?.split(' ') ?? [];
  for (const part of /** @type {NodeListOf<HTMLElement>} */ (holder.querySelectorAll('[data-part]'))) {
    part.hidden = !parts.includes(part.dataset.part ?? '');
    // Each kind of value has a field of its own, and all have one name.
    part.toggleAttribute('disabled', part.hidden);
    const by = /** @type {HTMLSelectElement | null} */ (part.querySelector('[name$=_by]'));
    if (by) arrangeElement(part, by, parts.includes('page'));
  }
}

/**
 * @param {HTMLElement} part
 * @param {HTMLSelectElement} by
 * @param {boolean} mayBePage
 */
function arrangeElement(part, by, mayBePage) {
  const [page, role] = by.options;
  page.hidden = page.disabled = !mayBePage;
  if (page.selected && !mayBePage) role.selected = true;
  part.querySelector('[data-words]')?.toggleAttribute('hidden', page.selected || by.value.includes('.'));
  part.querySelector('[data-role]')?.toggleAttribute('hidden', !role.selected);
  part.querySelector('[data-role] input')?.setAttribute('list', 'roles');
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
  arrange();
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
  if (!link || event.ctrlKey || event.metaKey || event.shiftKey || hasUnsavedEdit || !isBesideList()) return;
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
    if (isBesideList() && !hasUnsavedEdit) choose(links[index + way]);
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
  if (!within(event, '[data-parts]')) return;
  hasUnsavedEdit = true;
  const field = /** @type {HTMLInputElement} */ (event.target);
  if (field.name === 'value') {
    for (const other of /** @type {NodeListOf<HTMLInputElement>} */ (editor.querySelectorAll('[name=value]'))) {
      if (other !== field) other.value = field.value;
    }
  }
  arrange();
});
editor.addEventListener('submit', (event) => {
  if (within(event, 'form:has([data-parts])')) hasUnsavedEdit = false;
});
addEventListener('beforeunload', (event) => hasUnsavedEdit && event.preventDefault());

arrange();
