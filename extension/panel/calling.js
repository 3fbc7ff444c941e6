// Choosing a flow to call, and giving it its inputs.
import { control, hasChanged, make, offer, onUse, part, say, showIf } from './page.js';
import { command } from './port.js';

/** @type {FlowChoice[]} */
let flows = [];
let isOpen = false;

/**
 * @param {Recording | null} recording
 * @param {View['projects']} projects
 */
export function drawCalling(recording, projects) {
  flows = projects.find(({ id }) => id === recording?.project)?.flows ?? [];
  // The form stays as it was after a refusal, and goes once its call is a step.
  if (recording && hasChanged('steps at call', recording.steps.length)) isOpen = false;
  const canCall = Boolean(recording && !recording.editing?.retargets && !recording.awaits_flow);
  showIf({ 'open-call': canCall, 'awaits-flow': recording?.awaits_flow });
  if (recording) drawForm();
}

function drawForm() {
  offer('flow', flows);
  showIf({ call: isOpen, 'no-flows': flows.length === 0, 'call-fields': flows.length > 0 });
  control('run-call').disabled = control('add-call').disabled = flows.length === 0;
  const flow = flows.find(({ id }) => id === control('flow').value);
  if (!hasChanged('flow to call', flow)) return;
  part('call-inputs').replaceChildren(...(flow?.inputs ?? []).map((input) => field(input.name, {
    name: input.name,
    type: input.is_credential ? 'password' : 'text',
    placeholder: input.default ?? '',
  })));
  part('call-outputs').replaceChildren(...(flow?.outputs ?? []).map((name) => field(say('flow-panel-output', { name }), { name, value: name })));
}

/**
 * @param {string} label
 * @param {Partial<HTMLInputElement>} properties
 */
const field = (label, properties) =>
  make('label', {}, make('span', {}, label), make('input', { autocomplete: 'off', spellcheck: false, ...properties }));

/** @param {string} id */
const fieldsIn = (id) => [...part(id).querySelectorAll('input')];

/** @param {boolean} runs */
async function call(runs) {
  // The page that the flow leaves is brought to this window.
  if (runs) await chrome.storage.session.set({ panel_window: (await chrome.windows.getCurrent()).id });
  const flow = flows.find(({ id }) => id === control('flow').value);
  // An empty field takes its default, and with none is an empty value.
  const given = fieldsIn('call-inputs').filter(({ value }, index) => value || flow?.inputs[index].default == null);
  const kept = fieldsIn('call-outputs').filter(({ value }) => value.trim());
  return command('call', {
    flow: flow?.id,
    with: Object.fromEntries(given.map(({ name, value }) => [name, value])),
    captures: Object.fromEntries(kept.map(({ name, value }) => [value.trim(), name])),
    runs,
  });
}

/** @param {boolean} open */
function setOpen(open) {
  isOpen = open;
  hasChanged('flow to call', 'none');
  drawForm();
  if (!open) return;
  command('refresh');
  part('flow').focus();
}

onUse({
  'open-call': () => setOpen(true),
  'cancel-call': () => setOpen(false),
  call: () => call(true),
  'add-call': () => call(false),
});
part('flow').addEventListener('change', drawForm);
