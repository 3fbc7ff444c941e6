// A form's lists: adding, removing and reordering their rows, and searching for cases to add.
import { within } from './console.js';

/**
 * @param {HTMLElement} list
 * @returns {HTMLElement}
 */
function addRow(list) {
  const row = /** @type {HTMLElement} */ (list.querySelector('template')?.content.firstElementChild?.cloneNode(true));
  const rows = list.querySelector('ol, ul');
  if ('single' in list.dataset) rows?.replaceChildren(row);
  else rows?.append(row);
  return row;
}

/** @param {HTMLElement} list */
function hidePicked(list) {
  const picked = new Set([...list.querySelectorAll('.picked input')].map((input) => input.getAttribute('value')));
  for (const choice of list.querySelectorAll('[data-picks]')) {
    choice.parentElement?.toggleAttribute('hidden', picked.has(choice.getAttribute('data-picks')));
  }
}

/**
 * @param {HTMLElement} list
 * @param {HTMLElement} choice
 */
function pick(list, choice) {
  const row = addRow(list);
  row.querySelector('input')?.setAttribute('value', choice.dataset.picks ?? '');
  row.querySelector('.case')?.replaceWith(choice.querySelector('.case')?.cloneNode(true) ?? '');
  const others = [...list.querySelectorAll('li:not([hidden]) > [data-picks]')];
  const next = 'single' in list.dataset ? row.querySelector('button') : others[others.indexOf(choice) + 1];
  /** @type {HTMLElement | null} */ (next ?? list.querySelector('[type=search]'))?.focus();
}

/** @param {HTMLElement} button */
function move(button) {
  const row = button.closest('li');
  const isUp = button.dataset.moves === 'up';
  const neighbour = isUp ? row?.previousElementSibling : row?.nextElementSibling;
  // The neighbour moves, so that the button keeps the focus.
  if (neighbour) row?.[isUp ? 'after' : 'before'](neighbour);
}

/** @param {HTMLElement} list */
function searchAsTyped(list) {
  const field = /** @type {HTMLInputElement} */ (list.querySelector('[type=search]'));
  const search = async () => {
    const text = field.value;
    const reply = await fetch(`${list.dataset.source}?${new URLSearchParams({ text })}`);
    const rows = await reply.text();
    if (!reply.ok || text !== field.value) return;
    /** @type {Element} */ (list.querySelector('.matches')).innerHTML = rows;
    hidePicked(list);
  };
  field.addEventListener('input', search);
  field.addEventListener('keydown', (event) => event.key === 'Enter' && event.preventDefault());
  search();
}

document.addEventListener('click', (event) => {
  const [list, button] = [within(event, '[data-list]'), within(event, 'button')];
  if (!list || !button) return;
  if ('adds' in button.dataset) addRow(list).querySelector('input')?.focus();
  if ('picks' in button.dataset) pick(list, button);
  if ('moves' in button.dataset) move(button);
  if ('removes' in button.dataset) {
    button.closest('li')?.remove();
    /** @type {HTMLElement | null} */ (list.querySelector('[data-adds], [type=search]'))?.focus();
  }
  hidePicked(list);
  list.dispatchEvent(new Event('input', { bubbles: true }));
});

/** @type {NodeListOf<HTMLElement>} */ (document.querySelectorAll('[data-list][data-source]')).forEach(searchAsTyped);
