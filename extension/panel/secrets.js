// Asks again for the secrets of a recording that has outlasted the browser.
import { hasChanged, make, onUse, part, say, showIf } from './page.js';
import { command } from './port.js';

const fields = part('secret-fields');
const typed = () => [...fields.querySelectorAll('input')].filter(({ value }) => value).map(({ name, value }) => [name, value]);

/** @param {Recording | null} recording */
export function drawSecrets(recording) {
  const steps = recording?.steps ?? [];
  const asked = (recording?.missing_secrets ?? []).map(({ name, step }) => {
    const index = steps.findIndex(({ id }) => id === step);
    if (index < 0) return { name, label: say('panel-secret-in-start-url') };
    return { name, label: say('panel-secret-of-step', { step: index + 1, sentence: steps[index].sentence }) };
  });
  showIf({ secrets: asked.length > 0 });
  if (!hasChanged('missing secrets', asked)) return;
  const values = Object.fromEntries(typed());
  /** @type {Partial<HTMLInputElement>} */
  const password = { type: 'password', required: true, autocomplete: 'new-password' };
  fields.replaceChildren(...asked.map(({ name, label }) =>
    make('label', {}, make('span', {}, label), make('input', { ...password, name, value: values[name] ?? '' }))));
}

/** Sends those that have been typed. */
export async function supplySecrets() {
  if (typed().length > 0) await command('supply_secrets', { values: Object.fromEntries(typed()) });
}

onUse({ secrets: supplySecrets });
