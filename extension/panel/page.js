// The panel's elements and words. Text from pages and from the server only ever becomes text nodes.
/* global wasm_bindgen */

// The worker's wasm holds the catalogues. The panel's copy of it only renders messages.
await wasm_bindgen({ module_or_path: '../wasm/worker_bg.wasm' });

/** Chrome's choice among `_locales`. */
const LANGUAGE = chrome.i18n.getMessage('language');

/**
 * @param {string} key A message of `locales/runner`.
 * @param {Record<string, Message | number | null | undefined>} values
 */
export function say(key, values = {}) {
  const given = Object.entries(values).filter(([, value]) => value != null);
  return wasm_bindgen.say({ key, with: Object.fromEntries(given) }, LANGUAGE);
}

/** @param {Message} message */
export const read = (message) => wasm_bindgen.say(message, LANGUAGE);

/** @param {string} id */
export const part = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/** @param {string} id */
export const control = (id) => /** @type {HTMLInputElement} */ (part(id));

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<HTMLElementTagNameMap[Tag]>} properties
 * @param {...(Node | string)} children
 * @returns {HTMLElementTagNameMap[Tag]}
 */
export function make(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

/** @param {Record<string, unknown>} conditions By id. */
export function showIf(conditions) {
  for (const [id, isShown] of Object.entries(conditions)) part(id).hidden = !isShown;
}

/**
 * Leaves text that is already right alone, since a screen reader would announce it again.
 * @param {Record<string, string>} texts By id.
 */
export function write(texts) {
  for (const [id, text] of Object.entries(texts)) if (part(id).textContent !== text) part(id).textContent = text;
}

/** @param {Record<string, () => unknown>} handlers By id: for a button's click, or a form's submission. */
export function onUse(handlers) {
  for (const [id, handler] of Object.entries(handlers)) {
    part(id).addEventListener(part(id) instanceof HTMLFormElement ? 'submit' : 'click', (event) => {
      event.preventDefault();
      handler();
    });
  }
}

/** @type {Map<string, string>} */
const lastSeen = new Map();

/**
 * Whether `value` differs from the last one given under this name. Views arrive while the user types and chooses,
 * so a control is drawn again only when its own part of the view has changed.
 * @param {string} name
 * @param {unknown} value
 */
export function hasChanged(name, value) {
  const [old, now] = [lastSeen.get(name), JSON.stringify(value ?? null)];
  lastSeen.set(name, now);
  return old !== now;
}

/**
 * Keeps the user's choice, if it is still on offer.
 * @param {string} id
 * @param {Choice[]} choices
 */
export function offer(id, choices) {
  if (!hasChanged(`options of ${id}`, choices)) return;
  const { value } = control(id);
  part(id).replaceChildren(...choices.map((choice) => new Option(choice.name, choice.id, false, choice.id === value)));
}

export function translatePage() {
  document.documentElement.lang = LANGUAGE;
  for (const element of document.querySelectorAll('[data-text]')) {
    element.textContent = say(element.getAttribute('data-text') ?? '');
  }
  for (const element of document.querySelectorAll('[data-label]')) {
    element.ariaLabel = say(element.getAttribute('data-label') ?? '');
  }
}

/**
 * Like `replaceChildren`, but leaves in place each child that stays and each button that looks the same, so that a click
 * or the focus is not lost to a redraw.
 * @param {HTMLElement} parent
 * @param {HTMLElement[]} children
 */
export function setChildren(parent, children) {
  const buttons = [...parent.children].filter((child) => child instanceof HTMLButtonElement);
  const wanted = children.map((child) => {
    const index = buttons.findIndex((button) => button.isEqualNode(child));
    return index < 0 ? child : Object.assign(buttons.splice(index, 1)[0], { onclick: child.onclick });
  });
  const kept = new Set(/** @type {Element[]} */ (wanted));
  for (const child of [...parent.children]) if (!kept.has(child)) child.remove();
  wanted.forEach((child, index) => parent.children[index] === child || parent.insertBefore(child, parent.children[index] ?? null));
}
