// Lists what may be a notice or an invalid field, and sums the page up. The core's `oracle` decides what each is.
/* global handleOf, flatChildren, flatLineage, focusedElement, openRoots */
/* exported lookForNotices */

const FIELDS = 'input:not([type=hidden], [type=submit], [type=button], [type=reset], [type=image]), select, textarea, [contenteditable=true], [role=combobox]';
const BUTTONS = 'button, [role=button], input[type=submit]';
const OBJECTS = 'a[href], button, input, select, textarea, img, svg, canvas, video, iframe, frame, embed, object';
const LIVE = '[role=alert], [role=alertdialog], [role=status], [aria-live]:not([aria-live=off])';
const KIND_ATTRIBUTES = ['data-type', 'data-severity', 'data-status', 'data-variant', 'data-icon', 'variant', 'severity'];
const CLASS_STEMS = 'err invalid fail danger destructive negative critical -red success alert toast snackbar message msg noti flash banner callout feedback help swal layui-layer';
const CANDIDATES = [
  LIVE,
  ...CLASS_STEMS.split(' ').map((stem) => `[class*="${stem}" i]`),
  '[data-type=error], [data-type=success], [data-status=error], [data-severity], .red, font[color], [style*="color"]',
].join();
const APP_ROOTS = '#app, #root, #__next, #__nuxt, [data-v-app], app-root';

const MAX_CANDIDATES = 60;
/** Longer text is a part of the page. A notice is sent whole, so that it is masked before it is cut. */
const MAX_NOTICE_CHARS = 2000;
/** How far above a notice's text its wrapper, or its field's, may be. */
const WRAPPER_DEPTH = 4;
const ENOUGH_CONTENT = 5;
/** A smaller frame is a widget, or renews a session out of sight. */
const MIN_PAGE_SIDE = 250;

/**
 * The fields that the browser has refused to submit, until each is edited.
 * @type {Set<Element>}
 */
const refusedFields = new Set();

/**
 * The children of the body that an earlier look found something in.
 * @type {WeakSet<Element>}
 */
const filledRoots = new WeakSet();

/** @param {Event} event */
function noteRefusal({ target, isTrusted }) {
  if (isTrusted && target instanceof Element) refusedFields.add(target);
}

function lookForNotices() {
  // Every input follows a look. Adding a listener twice does nothing, and `document.open()` removes them all.
  addEventListener('invalid', noteRefusal, true);
  const roots = openRoots();
  const all = (/** @type {string} */ selector) => roots.flatMap((root) => [...root.querySelectorAll(selector)]);
  const candidates = [...invalidFields(all('[aria-invalid=true]')), ...innermost(all(CANDIDATES)).map(describeCandidate)];
  const isPage = window === top || Math.min(innerWidth, innerHeight) >= MIN_PAGE_SIDE;
  return { candidates, page: isPage ? describeWholePage(all) : null };
}

/**
 * A toast fades in, so opacity does not count. What only a screen reader is told has next to no size.
 * @param {Element} element
 */
function isShown(element) {
  if (!element.checkVisibility({ visibilityProperty: true })) return false;
  return !(element instanceof HTMLElement) || (element.offsetWidth > 1 && element.offsetHeight > 1);
}

/**
 * @param {Element} element
 * @param {string} [skipped] a selector for parts to leave out
 * @returns {string}
 */
function shownText(element, skipped = 'script, style, select, textarea') {
  const parts = [...flatChildren(element)].map((child) => {
    if (child instanceof Text) return child.data;
    if (!(child instanceof Element) || child.matches(skipped)) return '';
    const { display, visibility } = getComputedStyle(child);
    if (display === 'none' || visibility !== 'visible') return '';
    return display.startsWith('inline') ? shownText(child, skipped) : ` ${shownText(child, skipped)} `;
  });
  return parts.join('').replace(/\s+/g, ' ').toWellFormed();
}

/**
 * Those that show text or a field, and hold no other that does. Toasts come last in a page, and so first here.
 * @param {Element[]} elements in document order
 */
function innermost(elements) {
  const [found, holders] = [/** @type {Element[]} */ ([]), new Set()];
  const isInTable = (/** @type {Element} */ each) => each.closest('td, [role=gridcell]')?.querySelector(FIELDS) === null;
  for (const element of elements.reverse()) {
    if (found.length >= MAX_CANDIDATES) break;
    if (holders.has(element) || element.matches('html, body, form, main') || (element.textContent ?? '').length > MAX_NOTICE_CHARS) continue;
    if ((isInTable(element) && !element.matches(LIVE)) || !isShown(element)) continue;
    const isField = fieldsIn(element).length > 0;
    if (!isField && !shownText(element, `${BUTTONS}, script, style`).trim()) continue;
    found.push(element);
    if (!isField) flatLineage(element).forEach((each) => holders.add(each));
  }
  return found.reverse();
}

/** @param {Element} element */
function describeCandidate(element) {
  const lineage = flatLineage(element);
  const wrappers = lineage.slice(0, WRAPPER_DEPTH + 1).filter((each) => !each.matches('html, body, form, main') && !each.querySelector('form, main'));
  const holdsField = fieldsIn(element).length > 0;
  const ownText = element.textContent?.trim();
  const box = wrappers.findLast((each) => each.textContent?.trim() === ownText && !fieldsIn(each).length) ?? element;
  const icons = holdsField ? [] : [...box.querySelectorAll('i, svg, [class*=icon i]')].filter((each) => !each.closest(BUTTONS)).slice(0, 4);
  const dialog = element.closest('dialog, [role=dialog], [role=alertdialog]');
  const field = fieldOf(wrappers);
  const inks = [element, ...icons].map((each) => getComputedStyle(each).color);
  const grounds = lineage.slice(0, lineage.indexOf(box) + 1).map((each) => getComputedStyle(each).backgroundColor);
  return {
    handle: handleOf(element),
    text: holdsField ? '' : shownText(element, `${BUTTONS}, script, style`).trim(),
    marks: [...(holdsField ? [element] : wrappers), ...icons].flatMap(marksOf),
    colours: [...inks, ...grounds].flatMap(opaqueColour),
    is_live: lineage.some((each) => each.matches(LIVE)),
    floats: !field && wrappers.some((each) => /fixed|absolute/.test(getComputedStyle(each).position)),
    is_data: Boolean(element.closest(`td, [role=row], a[href], label, nav, ${BUTTONS}`)),
    is_button: element.matches(BUTTONS),
    is_repeated: wrappers.some(isRepeated),
    asks: [...(dialog?.querySelectorAll(BUTTONS) ?? [])].filter((each) => isShown(each) && /\p{L}/u.test(each.textContent ?? '')).length > 1,
    field: field && { handle: handleOf(field), label: labelOf(field) },
  };
}

/** @param {Element} element */
function marksOf(element) {
  return [...element.classList, ...KIND_ATTRIBUTES.flatMap((name) => element.getAttribute(name) ?? [])].map((mark) => mark.toWellFormed());
}

/**
 * @param {string} colour as computed
 * @returns {number[][]} none if it is transparent, or is not given as red, green and blue
 */
function opaqueColour(colour) {
  const [red, green, blue, alpha = 1] = colour.startsWith('rgb') ? (colour.match(/[\d.]+/g) ?? []).map(Number) : [0, 0, 0, 0];
  return alpha ? [[red, green, blue].map(Math.round)] : [];
}

/**
 * A dialog may hold fields that it does not use.
 * @param {Element} element
 */
function fieldsIn(element) {
  return element.matches(FIELDS) ? [element] : [...element.querySelectorAll(FIELDS)].filter((each) => each.checkVisibility());
}

/**
 * Whether it is one of several items, as a record in a list or a line in a log is.
 * @param {Element} element
 */
function isRepeated(element) {
  const stem = (/** @type {Element} */ each) => `${each.localName} ${each.classList[0]?.split(/[-_]/)[0] ?? ''}`;
  const isLike = (/** @type {Element | null} */ other) => Boolean(other && stem(other) === stem(element) && other.textContent?.trim());
  const isItem = element.localName === 'li' || /item|card|line|log|entry/.test(element.classList[0] ?? '');
  return isItem && (isLike(element.previousElementSibling) || isLike(element.nextElementSibling)) && !element.closest('form');
}

/**
 * The one field in the nearest wrapper that has any. A wrapper with a form's button is the form, and not a field's.
 * @param {Element[]} wrappers
 */
function fieldOf(wrappers) {
  const wrapper = wrappers.find((each) => fieldsIn(each).length);
  const hasButton = [...(wrapper?.querySelectorAll(BUTTONS) ?? [])].some((each) => each.matches('input') || each.textContent?.trim());
  const fields = wrapper && !hasButton ? fieldsIn(wrapper).filter((each) => !each.querySelector(FIELDS)) : [];
  const isOneGroup = fields.every((each) => each.matches('[type=radio], [type=checkbox]'));
  return fields.length === 1 || isOneGroup ? (fields[0] ?? null) : null;
}

/** @param {Element} field */
function labelOf(field) {
  const near = flatLineage(field).slice(1, 2 * WRAPPER_DEPTH).filter((each) => each.querySelectorAll(FIELDS).length === 1);
  const labels = [...referencedBy(field, 'aria-labelledby'), ...(/** @type {HTMLInputElement} */ (field).labels ?? []), ...near.flatMap((each) => each.querySelector('label') ?? [])];
  const names = [field.getAttribute('aria-label'), ...labels.map((each) => shownText(each)), ...['placeholder', 'name', 'id'].map((name) => field.getAttribute(name))];
  return (names.find((name) => name?.trim()) ?? '').replace(/^[\s*]+|[\s*:：]+$/g, '').toWellFormed();
}

/**
 * @param {Element} element
 * @param {string} attribute
 */
function referencedBy(element, attribute) {
  const root = /** @type {Document | ShadowRoot} */ (element.getRootNode());
  return (element.getAttribute(attribute) ?? '').split(/\s+/).flatMap((id) => root.getElementById(id) ?? []);
}

/**
 * Where the page shows a message beside the field, that is a candidate of its own.
 * @param {Element[]} marked those with `aria-invalid`
 */
function invalidFields(marked) {
  for (const field of refusedFields) if (!field.isConnected || !field.matches(':invalid')) refusedFields.delete(field);
  // A script's `checkValidity()` raises the same event, and shows nothing.
  const refused = [...refusedFields].filter((field) => field.matches(':user-invalid') || field === focusedElement());
  const describe = (/** @type {Element} */ field, /** @type {string} */ text) => {
    return { handle: handleOf(field), text: text.trim(), field: { handle: handleOf(field), label: labelOf(field), is_invalid: true } };
  };
  return [
    ...refused.map((field) => describe(field, /** @type {HTMLInputElement} */ (field).validationMessage.toWellFormed())),
    ...marked.filter((field) => field.checkVisibility()).map((field) => describe(field, referencedBy(field, 'aria-errormessage').map((each) => shownText(each)).join(' '))),
  ].slice(0, MAX_CANDIDATES);
}

/** @param {(selector: string) => Element[]} all */
function describeWholePage(all) {
  const body = document.body ?? document.documentElement;
  const firstShown = (/** @type {Element[]} */ elements) => elements.values().filter(isShown).take(3).toArray();
  const textOf = (/** @type {Element} */ each) => (each instanceof HTMLInputElement ? each.value.toWellFormed() : shownText(each).trim());
  const isShort = (/** @type {string} */ text) => text.length <= MAX_NOTICE_CHARS;
  const passwords = firstShown(all('input[type=password]'));
  const form = passwords[0] && flatLineage(passwords[0]).find((each) => each.querySelector('form, button, input[type=submit]') && each.textContent?.trim());
  const content = countContent(body);
  const isSparse = content.texts + content.objects < ENOUGH_CONTENT;
  const roots = [...body.children].filter((each) => each.childElementCount || each.matches(APP_ROOTS) || filledRoots.has(each));
  const has_empty_root = isSparse && roots.some((each) => (filledRoots.has(each) || each.matches(APP_ROOTS)) && !hasContent(each));
  roots.filter((each) => each.childElementCount).forEach((each) => filledRoots.add(each));
  const mains = all('main, [role=main]').filter((each) => each.checkVisibility());
  return {
    url: location.href,
    title: document.title.toWellFormed(),
    headings: firstShown(all('h1, h2, h3, [class*=result-title], [class*=result__title]')).map(textOf).filter(isShort),
    ...content,
    has_empty_root,
    has_empty_main: mains.length > 0 && !mains.some(hasContent),
    password_fields: passwords.length,
    buttons: firstShown([...(form?.querySelectorAll(BUTTONS) ?? [])]).map(textOf).filter(isShort),
  };
}

/** @param {Element} element */
function hasContent(element) {
  const { texts, objects } = countContent(element);
  return texts + objects > 0;
}

/**
 * Stops at a few.
 * @param {Element} element
 */
function countContent(element, counts = { texts: 0, objects: 0, first_text: '' }) {
  for (const child of flatChildren(element)) {
    if (counts.texts + counts.objects >= ENOUGH_CONTENT) break;
    if (child instanceof Text && child.data.trim() && !counts.texts++) counts.first_text = child.data.slice(0, MAX_NOTICE_CHARS).toWellFormed();
    if (!(child instanceof Element) || !(child.checkVisibility() || getComputedStyle(child).display === 'contents')) continue;
    // A custom element with no children may have a closed shadow root.
    if (child.matches(OBJECTS) || (child.localName.includes('-') && !child.shadowRoot && !child.firstChild && isShown(child))) counts.objects++;
    else countContent(child, counts);
  }
  return counts;
}
