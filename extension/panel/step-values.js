// What a step offers for its value: making it unique, counting a day from the run's, and a seed for one-time codes.
import { make, say } from './page.js';
import { command } from './port.js';

/**
 * @param {StepView} step
 * @returns {import('./step-menu.js').MenuItem[]}
 */
export function valueItems({ id, value: { offer, varies } }) {
  if (offer !== 'unique') return [];
  return [{ label: say('panel-menu-unique'), checked: varies, use: () => command('vary', { step: id, variation: varies ? null : offer }) }];
}

/**
 * The questions under a step.
 * @param {StepView} step
 */
export function valueQuestions({ id, value: { offer, varies, takes_seed, question } }) {
  return [
    ...(offer && offer !== 'unique' ? [dayChoice(id, offer.days, varies)] : []),
    ...(question ? [tieChoice(id, question)] : []),
    ...(takes_seed ? [seedForm(id)] : []),
  ];
}

/**
 * @param {number} step
 * @param {number} days
 * @param {boolean} isRelative
 */
function dayChoice(step, days, isRelative) {
  const relative = say(days < 0 ? 'panel-menu-relative-before' : 'panel-menu-relative', { days: Math.abs(days) });
  return make('div', { className: 'step-question', role: 'group', ariaLabel: say('panel-offer-day') },
    make('button', { ariaPressed: String(!isRelative), onclick: () => command('vary', { step, variation: null }) }, say('panel-menu-this-date')),
    make('button', { ariaPressed: String(isRelative), onclick: () => command('vary', { step, variation: { days } }) }, relative));
}

/**
 * @param {number} step
 * @param {DependencyQuestion} question
 */
function tieChoice(step, { source, number, can_follow }) {
  /** @type {(label: string, follows: boolean) => HTMLElement} */
  const answer = (label, follows) => make('button', { onclick: () => command('answer_tie', { step, source, follows }) }, label);
  const answers = can_follow ? [answer(say('panel-tie-yes'), true), answer(say('panel-tie-no'), false)] : [answer(say('panel-tie-keep'), false)];
  const words = say(can_follow ? 'panel-tie-doubtful' : 'panel-tie-manual', { step: number });
  return make('div', { className: 'step-question' }, make('small', { className: 'warning' }, words), ...answers);
}

/** @param {number} step */
function seedForm(step) {
  const seed = make('input', { type: 'password', required: true, autocomplete: 'off', ariaLabel: say('panel-seed-label') });
  const form = make('form', { className: 'step-question' }, make('small', {}, say('panel-seed')), seed, make('button', {}, say('panel-seed-use')));
  form.addEventListener('submit', (event) => {
    event.preventDefault();
    command('use_seed', { step, seed: seed.value });
  });
  return form;
}
