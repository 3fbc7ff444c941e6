// Moves through a report's steps without loading the page again: by the list, the filmstrip and the arrow keys.
import { within } from './console.js';
import { morph } from './morph.js';

const LEAST_HEIGHT = 200;

const region = /** @type {HTMLElement} */ (document.getElementById('live'));
/** @type {AbortController | undefined} */
let loading;
/** The step that was last scrolled to, so that an update does not undo the reader's own scrolling. */
let revealed = '';

const lines = () => /** @type {HTMLAnchorElement[]} */ ([...region.querySelectorAll('.step-line')]);
const openLine = () => /** @type {HTMLAnchorElement} */ (region.querySelector('.step-line[aria-current]'));

/** Scrolls the lists and the filmstrip to what is open, and leaves the page itself where it is. */
function reveal() {
  if (revealed === openLine().href) return;
  revealed = openLine().href;
  for (const item of region.querySelectorAll('[aria-current]')) {
    const scroller = item.closest('.scroller, #film');
    if (!scroller) continue;
    const [inner, outer] = [item.getBoundingClientRect(), scroller.getBoundingClientRect()];
    // A list may reach below the window.
    const height = Math.min(outer.height, Math.max(innerHeight - outer.top, LEAST_HEIGHT));
    if (inner.top < outer.top || inner.bottom > outer.top + height) {
      scroller.scrollTop += inner.top - outer.top - (height - inner.height) / 2;
    }
    if (inner.left < outer.left || inner.right > outer.right) {
      scroller.scrollLeft += inner.left - outer.left - (outer.width - inner.width) / 2;
    }
  }
}

/** @param {HTMLAnchorElement} line */
function markOpen(line) {
  const hadFocus = document.activeElement?.matches('.step-line');
  openLine().tabIndex = -1;
  for (const item of region.querySelectorAll('[aria-current=step]')) item.removeAttribute('aria-current');
  for (const item of [line, region.querySelector(`#film [data-step="${line.dataset.step}"]`)]) {
    item?.setAttribute('aria-current', 'step');
  }
  line.tabIndex = 0;
  for (const fold of region.querySelectorAll('.flow-steps')) if (fold.contains(line)) fold.setAttribute('open', '');
  if (hadFocus) line.focus({ preventScroll: true });
  history.replaceState(null, '', line.href);
  reveal();
}

/** @param {HTMLAnchorElement | undefined} line */
async function open(line) {
  if (!line) return;
  markOpen(line);
  loading?.abort();
  const { signal } = (loading = new AbortController());
  const address = new URL(region.querySelector('[data-steps]')?.getAttribute('data-steps') ?? '', location.href);
  address.search = line.search;
  try {
    const response = await fetch(address, { signal });
    const fresh = new DOMParser().parseFromString(await response.text(), 'text/html').getElementById('step');
    // With no step in the answer the session or the link has ended, and the page itself says what to do.
    if (fresh) morph(/** @type {HTMLElement} */ (document.getElementById('step')), fresh);
    else location.reload();
  } catch {
    if (!signal.aborted) location.reload();
  }
}

region.addEventListener('click', async (event) => {
  const link = within(event, 'a[data-step]');
  if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  await open(lines()[Number(link.dataset.step) - 1]);
  // On a narrow screen the list is under the step.
  if (link.matches('.step-line')) document.querySelector('#step > header')?.scrollIntoView({ block: 'nearest' });
});

document.addEventListener('keydown', (event) => {
  if (event.altKey || event.ctrlKey || event.metaKey || event.shiftKey || within(event, 'dialog, details.menu')) return;
  const all = lines();
  const at = all.indexOf(openLine());
  // Elsewhere these keys scroll the page.
  const inList = within(event, '.step-line') && { ArrowUp: at - 1, ArrowDown: at + 1, Home: 0, End: all.length - 1 };
  /** @type {Record<string, number | undefined>} */
  const moves = { ArrowLeft: at - 1, ArrowRight: at + 1, ...inList };
  const index = moves[event.key];
  if (index === undefined) return;
  event.preventDefault();
  open(all[index]);
});

region.addEventListener('refreshed', reveal);
reveal();
