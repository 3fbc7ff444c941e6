// Pointing at an element in the page, and making an assertion or a capture of it.
import { control, hasChanged, offer, onUse, part, say, showIf, write } from './page.js';
import { command } from './port.js';

/** @type {Picked | null} */
let picked = null;
let isUnderWay = false;

/** @param {Recording | null} recording */
export function drawPicking(recording) {
  picked = recording?.picked ?? null;
  const purpose = recording?.picking;
  isUnderWay = Boolean(purpose || picked);
  showIf({ picking: purpose, picked });
  write({ 'picking-text': purpose ? say(`panel-picking-${purpose}`, { step: recording.editing?.retargets }) : '' });
  if (!hasChanged('picked', picked) || !picked) return;

  const isCapture = picked.purpose === 'capture';
  /** @type {HTMLFormElement} */ (part('picked')).reset();
  write({ 'picked-element': say(`panel-picked-${picked.purpose}`, { element: picked.element }), 'picked-text': picked.text });
  offer('check', picked.checks.map(({ check }) => ({ id: check, name: say(`panel-check-${check}`) })));
  control('check').value = picked.checks[0]?.check ?? '';
  showIf({ 'check-field': !isCapture, 'capture-fields': isCapture, 'pick-parent': picked.has_parent });
  control('capture-fields').disabled = !isCapture;
  drawExpected();
  part(isCapture ? 'variable' : 'check').focus();
}

function drawExpected() {
  const choice = picked?.checks.find(({ check }) => check === control('check').value);
  showIf({ 'expected-field': picked?.purpose === 'assert' && choice?.value != null, 'gone-hint': choice?.check === 'hidden' });
  control('expected').value = choice?.value ?? '';
}

function addStep() {
  if (picked?.purpose === 'capture') {
    return command('add_capture', { variable: control('variable').value.trim(), pattern: control('pattern').value || null });
  }
  const value = part('expected-field').hidden ? null : control('expected').value;
  return command('add_check', { check: control('check').value, value });
}

onUse({
  'pick-assert': () => command('pick', { purpose: 'assert' }),
  'pick-capture': () => command('pick', { purpose: 'capture' }),
  'cancel-picking': () => command('cancel_pick'),
  'cancel-picked': () => command('cancel_pick'),
  'pick-parent': () => command('pick_parent'),
  picked: addStep,
});
part('check').addEventListener('change', drawExpected);
addEventListener('keydown', ({ key, isComposing }) => key === 'Escape' && !isComposing && isUnderWay && command('cancel_pick'));
