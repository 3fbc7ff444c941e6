// Writes down the frame's elements for the core, whose `dom.rs` reads the result.
/* global FLAG, handleOf, flatChildren, focusedElement, secretFields, listPruner */
/* exported describePage */

const UNSEEN_TAGS = new Set(['head', 'script', 'style', 'template', 'noscript', 'link', 'meta']);
const STATEFUL_TAGS = new Set(['button', 'dialog', 'input', 'select', 'textarea', 'option', 'optgroup', 'fieldset']);
const PRESS_HANDLERS = new Set(['onclick', 'ondblclick', 'onmousedown', 'onmouseup', 'onpointerdown', 'onpointerup']);
const NO_BOX = [0, 0, 0, 0];
const PLAIN_VIEW = { opacityProperty: true, visibilityProperty: true };

/** Inline images and path data can run to megabytes, and their start says enough. */
const MAX_DATA_ATTRIBUTE = 400;

/** Each is matched against every element. */
const MAX_GENERATING_SELECTORS = 50;

/**
 * @typedef {object} Extra
 * @property {string} [value]
 * @property {string} [before]
 * @property {string} [after]
 * @property {string} [text_transform]
 * @property {string} [colour]
 * @property {number[]} [overflow]
 * @property {number} [scope]
 */

/**
 * @param {object} [options]
 * @param {string | null} [options.css] marks the elements that match it, in the document and in each open shadow root
 * @param {Element} [options.root] describes only this part of the page
 * @param {ListFilter | null} [options.filter] prunes long lists to the items that bear on it
 * @returns {string} JSON
 */
function describePage({ css, root = document.documentElement, filter } = {}) {
  /** @type {unknown[][]} */
  const nodes = [];
  const focused = focusedElement();
  const inShadow = { depth: 0 };
  const mayGenerate = generatedContentFilter();
  const prune = filter ? listPruner(filter) : undefined;

  /**
   * @param {Element} element
   * @param {number} parent
   * @param {boolean} parentRendered
   * @param {boolean} [isSample]
   */
  function visit(element, parent, parentRendered, isSample) {
    const index = nodes.length;
    /** @type {Extra} */
    const extra = {};
    const kept = prune?.(element);
    let flags = stateFlags(element, extra) | (kept ? FLAG.pruned : 0) | (isSample ? FLAG.sample : 0);
    if (parentRendered) flags |= styleFlags(element, extra);
    if (element === focused) flags |= FLAG.focused;
    // A form's field named `matches` would hide the form's method.
    if (css && Element.prototype.matches.call(element, css)) flags |= FLAG.matched;
    if (inShadow.depth) noteScope(element, extra);
    const names = element.getAttributeNames();
    if (names.some((name) => PRESS_HANDLERS.has(name))) flags |= FLAG.pressHandler;
    const colour = names.includes('style') && element instanceof HTMLElement && element.style.backgroundColor;
    if (colour) extra.colour = colour;
    const rendered = Boolean(flags & FLAG.rendered);
    const { shadowRoot } = element;
    if (rendered && (inShadow.depth || shadowRoot || mayGenerate(element))) flags |= generatedFlags(element, extra);
    /** @type {unknown[]} */
    const record = [parent, element.localName, handleOf(element), flags, rendered ? boxOf(element) : NO_BOX, attributesOf(element, names)];
    nodes.push(record);

    let holdsText = false;
    if (shadowRoot) inShadow.depth++;
    for (const child of kept?.keys() ?? (inShadow.depth ? flatChildren(element) : lightChildren(element))) {
      if (child instanceof Text) {
        const { data } = child;
        holdsText ||= /\S/.test(data);
        nodes.push([index, data.toWellFormed()]);
      } else if (child instanceof Element && !UNSEEN_TAGS.has(child.localName)) visit(child, index, rendered, kept?.get(child));
    }
    if (shadowRoot) inShadow.depth--;
    if (holdsText && rendered && !(flags & (FLAG.inline | FLAG.clips))) noteOverflow(element, extra);
    if (Object.keys(extra).length) record.push(extra);
  }

  visit(root, 0, true);
  const title = document.title.toWellFormed();
  const now = new Date();
  const today = [now.getFullYear(), now.getMonth() + 1, now.getDate()];
  return JSON.stringify({ url: location.href, title, today, viewport: [innerWidth, innerHeight], scroll: [scrollX, scrollY], nodes });
}

/**
 * The same nodes as `childNodes`, several times sooner.
 * @param {Element} element
 */
function lightChildren(element) {
  const children = [];
  for (let child = element.firstChild; child; child = child.nextSibling) children.push(child);
  return children;
}

/**
 * @param {Element} element
 * @param {Extra} extra
 */
function stateFlags(element, extra) {
  let flags = 0;
  if (STATEFUL_TAGS.has(element.localName)) {
    if (element instanceof HTMLInputElement || element instanceof HTMLTextAreaElement) {
      extra.value = element.value.toWellFormed();
      if (element.type === 'password') secretFields.add(element);
    }
    if (element.matches(':checked')) flags |= FLAG.checked;
    if (element.matches(':disabled')) flags |= FLAG.disabled;
    if (element instanceof HTMLInputElement && element.indeterminate) flags |= FLAG.indeterminate;
    if (element instanceof HTMLDialogElement && element.matches(':modal')) flags |= FLAG.modal;
  }
  if (/** @type {HTMLElement} */ (element).isContentEditable) flags |= FLAG.editable;
  if (secretFields.has(element)) flags |= FLAG.heldSecret;
  return flags;
}

/**
 * @param {Element} element
 * @param {Extra} extra
 */
function styleFlags(element, extra) {
  const style = getComputedStyle(element);
  const { cursor, display, overflow, position, textTransform } = style;
  // One call spares reading two properties of nearly every element.
  const isInPlainView = element.checkVisibility(PLAIN_VIEW);
  if (!isInPlainView && display !== 'contents' && !element.checkVisibility()) return 0;
  let flags = FLAG.rendered;
  if (display === 'inline' || display === 'contents') flags |= FLAG.inline;
  else if (display.startsWith('inline')) flags |= FLAG.inlineBox;
  if (!isInPlainView && style.visibility !== 'visible') flags |= FLAG.visibilityHidden;
  if (cursor === 'pointer') flags |= FLAG.pointerCursor;
  if (cursor === 'text') flags |= FLAG.textCursor;
  if (!isInPlainView && style.opacity === '0') flags |= FLAG.transparent;
  if (style.pointerEvents === 'none') flags |= FLAG.ignoresPointer;
  if (position !== 'static') flags |= FLAG.positioned;
  if (position === 'absolute') flags |= FLAG.floating;
  if (position === 'fixed') flags |= FLAG.floating | FLAG.fixed;
  if (overflow !== 'visible') flags |= FLAG.clips;
  if (overflow !== 'visible' && element.scrollHeight > element.clientHeight + 1) flags |= FLAG.scrolls;
  if (textTransform !== 'none') extra.text_transform = textTransform;
  return flags;
}

/**
 * A test that every element with a `::before` or `::after` from the document's style sheets passes. Asking for the
 * style of both on every element would nearly double the time that a description takes.
 * @returns {(element: Element) => boolean}
 */
function generatedContentFilter() {
  const classes = new Set();
  const selectors = ['q'];
  try {
    for (const { selectorText } of generatingRules()) {
      const owners = [...selectorText.matchAll(/(?:\.([\w-]+))?::(?:before|after)/g)].map((match) => match[1]);
      if (owners.every(Boolean) && !selectorText.includes('\\')) owners.forEach((name) => classes.add(name));
      else selectors.push(selectorText.replace(/::(?:before|after)/g, ':is(*)'));
    }
    if (selectors.length > MAX_GENERATING_SELECTORS || selectors.some((each) => /&|:scope/.test(each))) return () => true;
    const matched = new Set(document.querySelectorAll(selectors.join()));
    const hasClass = (/** @type {Element} */ element) => element.getAttribute('class')?.split(/\s+/).some((name) => classes.has(name));
    return (element) => matched.has(element) || Boolean(hasClass(element));
  } catch {
    // A sheet from another origin cannot be read, and a long one is not worth reading.
    return () => true;
  }
}

/** The rules that may give a `::before` or `::after` its content. Throws if there are more rules than elements. */
function generatingRules() {
  let budget = document.getElementsByTagName('*').length;
  const lists = [...document.styleSheets, ...document.adoptedStyleSheets].map((sheet) => sheet.cssRules);
  const found = [];
  for (const rules of lists) {
    if ((budget -= rules.length) < 0) throw new RangeError('too many rules');
    for (const rule of rules) {
      const nested = rule instanceof CSSImportRule ? rule.styleSheet?.cssRules : /** @type {CSSGroupingRule} */ (rule).cssRules;
      if (nested?.length) lists.push(nested);
      const isPseudo = rule instanceof CSSStyleRule && /::(?:before|after)/.test(rule.selectorText);
      if (isPseudo && (nested?.length || !['', '""', 'none'].includes(rule.style.content))) found.push(rule);
    }
  }
  return found;
}

/**
 * @param {Element} element
 * @param {Extra} extra
 */
function generatedFlags(element, extra) {
  return (noteGenerated(element, 'before', extra) ? FLAG.beforeIsBox : 0) | (noteGenerated(element, 'after', extra) ? FLAG.afterIsBox : 0);
}

/**
 * @param {Element} element
 * @param {'before' | 'after'} side
 * @param {Extra} extra
 * @returns {boolean} whether there is generated content in a box of its own
 */
function noteGenerated(element, side, extra) {
  const style = getComputedStyle(element, `::${side}`);
  const { content } = style;
  if (content === 'none' || content === 'normal' || content === '""') return false;
  if (style.display === 'none' || style.visibility !== 'visible') return false;
  extra[side] = content.toWellFormed();
  return style.display !== 'inline';
}

/**
 * @param {Element} element
 * @param {Extra} extra
 */
function noteScope(element, extra) {
  const root = element.getRootNode();
  if (root instanceof ShadowRoot) extra.scope = handleOf(root.host);
}

/**
 * @param {Element} element
 * @param {Extra} extra
 */
function noteOverflow(element, extra) {
  if (element.scrollWidth <= element.clientWidth + 1 && element.scrollHeight <= element.clientHeight + 1) return;
  const content = new Range();
  content.selectNodeContents(element.shadowRoot ?? element);
  extra.overflow = boxOf(content);
}

/** @param {Element | Range} element */
function boxOf(element) {
  const { x, y, width, height } = element.getBoundingClientRect();
  return [Math.floor(x), Math.floor(y), Math.ceil(width), Math.ceil(height)];
}

/**
 * @param {Element} element
 * @param {string[]} names
 */
function attributesOf(element, names) {
  const pairs = [];
  for (const name of names) {
    if (name === 'style' || name === 'srcdoc' || name.startsWith('on')) continue;
    const value = element.getAttribute(name) ?? '';
    const isData = name === 'd' || value.startsWith('data:');
    pairs.push(name, (isData ? value.slice(0, MAX_DATA_ATTRIBUTE) : value).toWellFormed());
  }
  return pairs;
}
