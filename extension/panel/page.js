// The panel's elements and words. Text from pages and from the server only ever becomes text nodes.

/**
 * @param {string} key
 * @param {...unknown} values
 */
export const say = (key, ...values) => chrome.i18n.getMessage(key, values.map(String));

/** @param {Sentence} sentence */
export const read = (sentence) => (say('language').startsWith('zh') ? sentence.zh : sentence.en);

/** @param {string} id */
export const part = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/** @param {string} id */
export const control = (id) => /** @type {HTMLInputElement} */ (part(id));

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<HTMLElementTagNameMap[Tag]>} properties
 * @param {...(Node | string)} children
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
  document.documentElement.lang = say('language');
  for (const element of document.querySelectorAll('[data-text]')) {
    element.textContent = say(element.getAttribute('data-text') ?? '');
  }
  for (const element of document.querySelectorAll('[data-label]')) {
    element.ariaLabel = say(element.getAttribute('data-label') ?? '');
  }
}
