// The recorded steps, as sentences.
import { hasChanged, make, part, read, say, setChildren, showIf } from './page.js';
import { command } from './port.js';
import { menuOf } from './step-menu.js';
import { valueQuestions } from './step-values.js';

const MEGABYTE = 1024 * 1024;
const list = part('steps');

/**
 * Only the rows that have changed are redrawn, so that the focus stays and only new steps are announced.
 * @param {StepView[]} steps
 */
export function drawSteps(steps) {
  const focused = [...list.children].findIndex((row) => row.contains(document.activeElement));
  const hasGrown = steps.length > list.children.length;
  const rows = steps.map((step) => {
    const old = document.getElementById(`step-${step.id}`);
    const row = old ?? make('li', { id: `step-${step.id}` });
    if (hasChanged(`step ${step.id}`, step) || !old) drawRow(row, step);
    return row;
  });
  setChildren(list, rows);
  showIf({ 'no-steps': steps.length === 0 });

  if (focused >= 0 && !list.contains(document.activeElement)) (rows[focused] ?? rows.at(-1))?.querySelector('button')?.focus();
  if (hasGrown) rows.at(-1)?.scrollIntoView({ block: 'nearest' });
}

/**
 * @param {HTMLElement} row
 * @param {StepView} step
 */
function drawRow(row, step) {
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
  row.className = existing ? 'existing' : '';
  setChildren(row, [
    make('div', {}, make('span', { className: 'sentence' }, words), ...tags.map((tag) => make('small', { className: 'tag' }, read(tag))), ...notes, ...valueQuestions(step)),
    ...(can_be_secret ? [tool('mark_secret')] : []),
    ...menuOf(step, words),
    tool('delete_step'),
  ]);
}
