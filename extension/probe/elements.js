// Names elements by number, and walks the tree that a person sees: shadow roots entered, slots filled.
/* exported handleOf, lastHandle, elementOf, allElements, openRoots, flatChildren, flatParent, flatLineage, focusedElement, ownTextHash, secretFields */

/** @type {WeakMap<Element, number>} */
const handles = new WeakMap();
/** @type {Map<number, WeakRef<Element>>} */
const elementsByHandle = new Map();
let lastHandle = 0;

/** Collected elements are forgotten in one sweep for this many new ones, which is cheaper than hearing of each. */
const SWEEP_INTERVAL = 50_000;

/**
 * The fields that have been `type=password`, or that a secret was typed into.
 * @type {Set<Element>}
 */
const secretFields = new Set();

/** @param {Element} element */
function handleOf(element) {
  let handle = handles.get(element);
  if (!handle) {
    handle = ++lastHandle;
    handles.set(element, handle);
    elementsByHandle.set(handle, new WeakRef(element));
    if (handle % SWEEP_INTERVAL === 0) elementsByHandle.forEach((each, key) => each.deref() ?? elementsByHandle.delete(key));
  }
  return handle;
}

/**
 * The element with this handle, if it is still in the page.
 * @param {number} handle
 */
function elementOf(handle) {
  const element = elementsByHandle.get(handle)?.deref();
  return element?.isConnected ? element : undefined;
}

/**
 * Those in open shadow roots too.
 * @param {Document | ShadowRoot} [root]
 * @returns {Element[]}
 */
function allElements(root = document) {
  const own = [...root.querySelectorAll('*')];
  return own.concat(own.flatMap(({ shadowRoot }) => (shadowRoot ? allElements(shadowRoot) : [])));
}

/** The document, and every open shadow root in it. */
function openRoots() {
  /** @type {(Document | ShadowRoot)[]} */
  const roots = [document];
  for (const root of roots) {
    const walker = document.createTreeWalker(root, NodeFilter.SHOW_ELEMENT);
    for (let each; (each = /** @type {Element | null} */ (walker.nextNode())); ) if (each.shadowRoot) roots.push(each.shadowRoot);
  }
  return roots;
}

/**
 * @param {Element} element
 * @returns {Iterable<Node>}
 */
function flatChildren(element) {
  const assigned = element instanceof HTMLSlotElement ? element.assignedNodes() : [];
  return assigned.length ? assigned : (element.shadowRoot ?? element).childNodes;
}

/** @param {Element} element */
function flatParent(element) {
  const parent = element.assignedSlot ?? element.parentNode;
  if (parent instanceof ShadowRoot) return parent.host;
  return parent instanceof Element ? parent : null;
}

/**
 * The element, then its ancestors.
 * @param {Element | null} element
 */
function flatLineage(element) {
  const lineage = [];
  for (let each = element; each; each = flatParent(each)) lineage.push(each);
  return lineage;
}

function focusedElement() {
  let focused = document.activeElement;
  while (focused?.shadowRoot?.activeElement) focused = focused.shadowRoot.activeElement;
  return focused;
}

/**
 * The same number as `Node::own_text_hash` in the core, so that a guard can tell that text has changed.
 * @param {Element} element
 */
function ownTextHash(element) {
  let hash = 0x811c9dc5;
  for (const child of flatChildren(element)) {
    const text = child instanceof Text ? child.data.toWellFormed() : '';
    for (let index = 0; index < text.length; index++) {
      const unit = text.charCodeAt(index);
      if (unit > 32) hash = Math.imul(hash ^ unit, 0x01000193);
    }
  }
  return hash >>> 0;
}
