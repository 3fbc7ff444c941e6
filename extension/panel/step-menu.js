// The menu beside each recorded step.
import { make, say, setChildren } from './page.js';
import { command } from './port.js';
import { valueItems } from './step-values.js';

/**
 * @typedef {object} MenuItem
 * @property {string} label
 * @property {boolean} [checked] Only for an item that switches something on or off.
 * @property {() => unknown} use
 */

/** @type {((step: StepView) => MenuItem[])[]} Each gives its items for a step, or none where it does not apply. */
const GROUPS = [valueItems, optionalItems, softItems, sectionItems, requestItems];

/** @param {StepView} step */
function optionalItems({ id, optional }) {
  if (optional === null) return [];
  return [{ label: say('panel-menu-optional'), checked: optional, use: () => command('set_optional', { step: id, optional: !optional }) }];
}

/** @param {StepView} step */
function requestItems({ id, requests }) {
  return requests.map((request) => ({
    label: say('panel-menu-check-request', { request: `${request.method} ${request.path}` }),
    use: () => command('check_request', { step: id, request }),
  }));
}

/** @param {StepView} step */
function softItems({ id, soft }) {
  if (soft === null) return [];
  return [{ label: say('panel-menu-soft'), checked: soft, use: () => command('set_soft', { step: id, soft: !soft }) }];
}

/** @param {StepView} step */
function sectionItems({ id, section }) {
  return ['setup', 'cleanup'].map((name) => ({
    label: say(`panel-menu-section-${name}`),
    checked: section === name,
    use: () => command('set_section', { step: id, section: section === name ? 'main' : name }),
  }));
}

/**
 * The button and its menu, or nothing if no item applies. A popover closes by itself on Escape or a click elsewhere.
 * @param {StepView} step
 * @param {string} sentence
 */
export function menuOf(step, sentence) {
  const items = GROUPS.flatMap((group) => group(step));
  if (items.length === 0) return [];
  // A step changes as its requests end, which must not close a menu that is open.
  const id = `menu-${step.id}`;
  const menu = document.getElementById(id) ?? make('div', { id, className: 'step-menu', popover: 'auto' });
  menu.onclick = () => menu.hidePopover();
  setChildren(menu, items.map(buttonFor));
  const title = say('panel-tool-more');
  const ariaLabel = say('panel-tool-for-step', { tool: title, sentence });
  return [make('button', { className: 'plain tool more', title, ariaLabel, popoverTargetElement: menu }), menu];
}

/** @param {MenuItem} item */
const buttonFor = ({ label, checked, use }) =>
  make('button', { className: 'plain', ariaPressed: checked === undefined ? null : String(checked), onclick: use }, label);
