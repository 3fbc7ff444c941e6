// Leaves out of a description the items of long lists that have nothing to do with what the core is looking for.
// This choice is made here because its purpose is to avoid describing those items. It never picks an element: the core
// knows which lists were pruned, and asks for the whole page where that could matter (locator/pruned.rs).
/* global elementOf, flatLineage */
/* exported listPruner */

/**
 * @typedef {{text: string} | {element: number}} ListFilter
 * @typedef {Map<Node, boolean>} KeptItems whether each is a sample, which is kept only for its place or shape
 */

const MIN_ITEMS = 30;
const MIN_ELEMENTS = 300;

/** Items are read against their neighbours, and a list by its first and last. */
const MARGIN = 2;

/** Their children count by their place. */
const NEVER_PRUNED = 'tr, [role=row], select, optgroup, slot';
/** These bear on the page beyond their own item, or show what their text does not hold. */
const ALWAYS_KEPT = 'dialog, [role=dialog], [role=alertdialog], [aria-labelledby], input[type=password], slot';
const NAMING_ATTRIBUTES = ['aria-label', 'title', 'alt', 'placeholder'];

/**
 * @param {ListFilter} filter
 * @returns {(list: Element) => KeptItems | undefined} undefined for an element that keeps all of its children
 */
function listPruner(filter) {
  const subject = 'element' in filter ? elementOf(filter.element) : undefined;
  const pinned = new Set([subject, subject instanceof HTMLLabelElement && subject.control].flatMap((each) => flatLineage(each || null)));
  const mentions = 'text' in filter ? mentionTest(filter.text) : () => false;
  return (list) => {
    if (!isLongList(list) || (subject && flatLineage(list).includes(subject))) return undefined;
    const items = [...list.children];
    const holders = itemsHolding(list, mentions);
    const isWanted = items.map((item) => pinned.has(item) || holders.has(item) || mentions(item.textContent));
    const kept = withSamples(items, isWanted);
    return kept.size < items.length ? kept : undefined;
  };
}

/** @param {Element} element */
function isLongList(element) {
  if (!(element.childElementCount >= MIN_ITEMS) || element.shadowRoot || element instanceof HTMLFormElement) return false;
  if (element.matches(NEVER_PRUNED) || element.getElementsByTagName('*').length < MIN_ELEMENTS) return false;
  for (let child = element.firstChild; child; child = child.nextSibling) {
    if (child instanceof Text && /\S/.test(child.data)) return false;
  }
  return true;
}

/**
 * Looser than any comparison in the core, which ignores case, spacing and some marks.
 * @param {string} wanted
 * @returns {(text: string | null) => boolean}
 */
function mentionTest(wanted) {
  const letters = wanted.normalize('NFKC').match(/[\p{L}\p{N}]/gu) ?? [];
  const pattern = new RegExp(letters.join('[^\\p{L}\\p{N}]*'), 'iu');
  return (text) => Boolean(text) && pattern.test(/** @type {string} */ (text).normalize('NFKC'));
}

/**
 * The items that may be wanted for something other than their text.
 * @param {Element} list
 * @param {(text: string | null) => boolean} mentions
 */
function itemsHolding(list, mentions) {
  const found = [...list.querySelectorAll(ALWAYS_KEPT)];
  for (const name of NAMING_ATTRIBUTES) {
    for (const each of list.querySelectorAll(`[${name}]`)) if (mentions(each.getAttribute(name))) found.push(each);
  }
  for (const input of list.querySelectorAll('input')) if (mentions(input.value)) found.push(input);
  const walker = document.createTreeWalker(list, NodeFilter.SHOW_ELEMENT);
  for (let each; (each = /** @type {Element | null} */ (walker.nextNode())); ) if (each.shadowRoot) found.push(each);
  return new Set(found.map((element) => flatLineage(element).find((each) => each.parentNode === list)));
}

/**
 * @param {Element[]} items
 * @param {boolean[]} isWanted
 * @returns {KeptItems}
 */
function withSamples(items, isWanted) {
  const kept = new Map();
  items.forEach((item, index) => {
    const isNear = index < MARGIN || index >= items.length - MARGIN || isWanted.slice(index - MARGIN, index + MARGIN + 1).includes(true);
    // One that is built unlike the one before it may be a heading or a total.
    const earlier = items[index - 1];
    if (isNear || item.localName !== earlier.localName || item.childElementCount !== earlier.childElementCount) kept.set(item, !isWanted[index]);
  });
  return kept;
}
