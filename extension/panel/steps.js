// The recorded steps, as sentences.
import { hasChanged, make, part, read, say, showIf } from './page.js';
import { command } from './port.js';
import { menuOf } from './step-menu.js';
import { valueQuestions } from './step-values.js';

const MEGABYTE = 1024 * 1024;
const list = part('steps');

/**
 * Only the rows that have changed are replaced, so that the focus stays and only new steps are announced.
 * @param {StepView[]} steps
 */
export function drawSteps(steps) {
  const focused = [...list.children].findIndex((row) => row.contains(document.activeElement));
  const hasGrown = steps.length > list.children.length;
  const rows = steps.map((step) => {
    const old = document.getElementById(`step-${step.id}`);
    return hasChanged(`step ${step.id}`, step) || !old ? rowOf(step) : old;
  });
  const kept = new Set(/** @type {Element[]} */ (rows));
  for (const row of [...list.children]) if (!kept.has(row)) row.remove();
  rows.forEach((row, index) => list.children[index] === row || list.insertBefore(row, list.children[index] ?? null));
  showIf({ 'no-steps': steps.length === 0 });

  if (focused >= 0 && !list.contains(document.activeElement)) (rows[focused] ?? rows.at(-1))?.querySelector('button')?.focus();
  if (hasGrown) rows.at(-1)?.scrollIntoView({ block: 'nearest' });
}

/** @param {StepView} step */
function rowOf(step) {
  const { id, sentence, tags, warnings, can_be_secret, existing } = step;
  const words = read(sentence);
  /** @param {'mark_secret' | 'delete_step'} name */
  const tool = (name) => make('button', {
    className: `plain tool ${name}`,
    title: say(`panel-tool-${name}`),
    ariaLabel: say('panel-tool-for-step', { tool: say(`panel-tool-${name}`), sentence: words }),
    onclick: () => command(name, { step: id }),
  });
  const notes = warnings.map(({ code, limit_bytes = 0 }) =>
    make('small', { className: 'warning' }, say(`panel-warning-${code}`, { megabytes: Math.round(limit_bytes / MEGABYTE) })));
  return make('li', { id: `step-${id}`, className: existing ? 'existing' : '' },
    make('div', {}, make('span', { className: 'sentence' }, words), ...tags.map((tag) => make('small', { className: 'tag' }, read(tag))), ...notes, ...valueQuestions(step)),
    ...(can_be_secret ? [tool('mark_secret')] : []),
    ...menuOf(step, words),
    tool('delete_step'));
}
