// Runs the selectors of imported steps, which only the page's own DOM can answer. It decides nothing.
/* global handleOf, elementOf */
/* exported runSelector */

/** @typedef {Document | ShadowRoot | Element} SearchRoot */

/** @type {Record<string, (root: SearchRoot, text: string) => Element[]>} */
const SELECTOR_KINDS = {
  css: (root, css) => [...root.querySelectorAll(css)],
  pierce: (root, css) => withShadowRoots(root).flatMap((each) => [...each.querySelectorAll(css)]),
  xpath: evaluateXpath,
  id: (root, id) => [...root.querySelectorAll(`[id="${CSS.escape(id)}"]`)],
  name: (root, name) => [...root.querySelectorAll(`[name="${CSS.escape(name)}"]`)],
  text: innermostWithText,
  link_text: (root, text) => [...root.querySelectorAll('a')].filter((link) => linkText(link) === text),
  partial_link_text: (root, text) => [...root.querySelectorAll('a')].filter((link) => linkText(link).includes(text)),
  option_value: (root, value) => [...root.querySelectorAll('option')].filter((option) => option.value === value),
};

/**
 * @param {{kind: string, text: string, within: number[] | null}} request
 * @returns {number[] | null} the matches, visible or not, or null for a selector that Chrome cannot parse
 */
function runSelector({ kind, text, within }) {
  const outer = within?.map(elementOf).flatMap((element) => [element ?? [], element?.shadowRoot ?? []].flat());
  try {
    return [...new Set((outer ?? [document]).flatMap((root) => SELECTOR_KINDS[kind](root, text)))].map(handleOf);
  } catch {
    return null;
  }
}

/**
 * @param {SearchRoot} root
 * @returns {SearchRoot[]}
 */
function withShadowRoots(root) {
  return [root, ...[...root.querySelectorAll('*')].flatMap(({ shadowRoot }) => (shadowRoot ? withShadowRoots(shadowRoot) : []))];
}

/**
 * @param {SearchRoot} root
 * @param {string} path
 */
function evaluateXpath(root, path) {
  // A shadow root cannot be the context, but an absolute path from its child starts at it.
  const context = root instanceof ShadowRoot ? root.firstElementChild : root;
  if (!context) return [];
  const found = document.evaluate(path, context, null, XPathResult.ORDERED_NODE_SNAPSHOT_TYPE);
  return Array.from({ length: found.snapshotLength }, (_, index) => found.snapshotItem(index)).filter((node) => node instanceof Element);
}

/**
 * @param {SearchRoot} root
 * @param {string} text
 */
function innermostWithText(root, text) {
  const holdsText = (/** @type {Element} */ element) => searchedText(element).includes(text);
  const elements = withShadowRoots(root).flatMap((each) => [...each.querySelectorAll('*')]);
  return elements.filter((element) => holdsText(element) && ![...element.children].some(holdsText));
}

/** @param {Element} element */
function searchedText(element) {
  if (element instanceof HTMLInputElement) return ['checkbox', 'image', 'password', 'radio'].includes(element.type) ? '' : element.value;
  if (element instanceof HTMLTextAreaElement || element instanceof HTMLSelectElement) return element.value;
  return element.textContent ?? '';
}

/** @param {HTMLElement} link */
function linkText(link) {
  // An SVG link has no `innerText`.
  return (link.innerText ?? link.textContent).replace(/\s+/g, ' ').trim();
}
