// Lists the matches of an imported step's selector. CSS and XPath need the browser's engines. The three kinds that go by
// text are matched here too, since in the core each would cost a description of the whole page. The core decides which
// matches are visible, and whether the step's selectors agree.
/* global handleOf, elementOf */
/* exported runSelector */

/** @typedef {Document | ShadowRoot | Element} SearchRoot */

/** @type {Record<string, (root: SearchRoot, text: string) => Element[]>} */
const SELECTOR_KINDS = {
  css: (root, css) => [...root.querySelectorAll(css)],
  pierce: (root, css) => withShadowRoots(root).flatMap((each) => [...each.querySelectorAll(css)]),
  xpath: evaluateXpath,
  text: innermostWithText,
  link_text: (root, text) => [...root.querySelectorAll('a')].filter((link) => linkText(link) === text),
  partial_link_text: (root, text) => [...root.querySelectorAll('a')].filter((link) => linkText(link).includes(text)),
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
