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
  fields.replaceChildren(...asked.map(({ name, label }) => fieldOf(name, label, values[name] ?? '')));
}

/**
 * @param {string} name
 * @param {string} label
 * @param {string} value
 */
function fieldOf(name, label, value) {
  const input = Object.assign(document.createElement('input'), { type: 'password', name, value, required: true });
  input.autocomplete = 'new-password';
  const field = document.createElement('label');
  field.append(make('span', {}, label), input);
  return field;
}

/** Sends those that have been typed. */
export async function supplySecrets() {
  if (typed().length > 0) await command('supply_secrets', { values: Object.fromEntries(typed()) });
}

onUse({ secrets: supplySecrets });
