// The form of a step: the controls that its kind needs, and the files of an upload.

/** With room for base64 in the largest form that the server takes. */
const MAX_UPLOAD_BYTES = 1 << 20;

/**
 * Shows the controls for the chosen kind of step and way of naming its element.
 * @param {HTMLElement} panel
 */
export function arrange(panel) {
  const holder = /** @type {HTMLElement | null} */ (panel.querySelector('[data-parts]'));
  if (!holder) return;
  const kind = /** @type {HTMLInputElement} */ (holder.querySelector('[name=kind]')).value;
  /** @type {string[]} */
  const parts = JSON.parse(holder.dataset.parts ?? '{}')[kind]?.split(' ') ?? [];
  for (const part of /** @type {NodeListOf<HTMLElement>} */ (holder.querySelectorAll('[data-part]'))) {
    part.hidden = !parts.includes(part.dataset.part ?? '');
    // Each kind of value has a field of its own, and all have one name.
    part.toggleAttribute('disabled', part.hidden);
    const by = /** @type {HTMLSelectElement | null} */ (part.querySelector('[name$=_by]'));
    if (by) arrangeElement(part, by, parts.includes('page'));
  }
  const flow = /** @type {HTMLSelectElement | null} */ (holder.querySelector('select[name=value]'));
  for (const note of holder.querySelectorAll('[data-flow]')) note.toggleAttribute('hidden', note.getAttribute('data-flow') !== flow?.value);
}

/**
 * @param {HTMLElement} part
 * @param {HTMLSelectElement} by
 * @param {boolean} mayBePage
 */
function arrangeElement(part, by, mayBePage) {
  const [page, role] = by.options;
  page.hidden = page.disabled = !mayBePage;
  if (page.selected && !mayBePage) role.selected = true;
  part.querySelector('[data-words]')?.toggleAttribute('hidden', page.selected || by.value.includes('.'));
  part.querySelector('[data-role]')?.toggleAttribute('hidden', !role.selected);
  part.querySelector('[data-role] input')?.setAttribute('list', 'roles');
}

/**
 * Passes a change on to the fields that follow `field`.
 * @param {HTMLElement} panel
 * @param {HTMLInputElement} field
 */
export function follow(panel, field) {
  if (field.type === 'file') readFiles(field);
  if (field.name !== 'value') return arrange(panel);
  if (field.matches('select')) return offerSignature(panel);
  for (const other of /** @type {NodeListOf<HTMLInputElement>} */ (panel.querySelectorAll('[name=value]:not(select)'))) {
    if (other !== field) other.value = field.value;
  }
}

/**
 * Starts the inputs and outputs of a call with the chosen flow's, unless the user has written their own.
 * @param {HTMLElement} panel
 */
function offerSignature(panel) {
  arrange(panel);
  const note = panel.querySelector('[data-flow]:not([hidden])');
  for (const area of /** @type {NodeListOf<HTMLTextAreaElement>} */ (panel.querySelectorAll('[name=with], [name=captures]'))) {
    if (area.value.trim() && area.value !== area.dataset.offered) continue;
    area.value = area.dataset.offered = note?.getAttribute(`data-${area.name}`) ?? '';
  }
}

/**
 * The files travel in a text field, which a refused form keeps.
 * @param {HTMLInputElement} chooser
 */
async function readFiles(chooser) {
  const files = [...(chooser.files ?? [])];
  const isTooLarge = files.reduce((bytes, file) => bytes + file.size, 0) > MAX_UPLOAD_BYTES;
  // The form cannot be sent until they are read.
  chooser.setCustomValidity(isTooLarge ? (chooser.dataset.tooLarge ?? '') : '…');
  if (isTooLarge) return void chooser.reportValidity();
  const read = await Promise.all(files.map(async (file) => ({ name: file.name, base64: await base64Of(file) })));
  const field = /** @type {HTMLInputElement} */ (chooser.form?.elements.namedItem('files'));
  field.value = read.length > 0 ? JSON.stringify(read) : '';
  chooser.setCustomValidity('');
}

/** @param {File} file */
async function base64Of(file) {
  return btoa(Array.from(new Uint8Array(await file.arrayBuffer()), (byte) => String.fromCharCode(byte)).join(''));
}
