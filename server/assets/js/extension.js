// Says how the extension in this browser is doing. Its script in this page leaves that on the root element.

const box = /** @type {HTMLElement} */ (document.getElementById('extension-state'));

/** @param {{state: string, version?: string, standing?: {takes: string}} | null} status */
function stateOf(status) {
  if (!status) return document.readyState === 'complete' ? 'missing' : 'checking';
  const versions = [status.version, box.dataset.version].map((version) => version ?? '');
  if (status.version && versions[0].localeCompare(versions[1], 'en', { numeric: true }) < 0) return 'outdated';
  if (status.state === 'idle') return status.standing?.takes === 'none' ? 'resting' : 'connected';
  return { connecting: 'checking', revoked: 'revoked', running: 'busy', recording: 'busy' }[status.state] ?? 'offline';
}

function draw() {
  const state = stateOf(JSON.parse(document.documentElement.dataset.extension ?? 'null'));
  for (const line of box.querySelectorAll('p')) line.hidden = line.dataset.state !== state;
  for (const part of document.querySelectorAll('[data-needs-extension]')) {
    if (part instanceof HTMLButtonElement) part.disabled = state !== 'connected';
    else part.toggleAttribute('hidden', ['checking', 'missing'].includes(state));
  }
}

document.addEventListener('cuecast:extension', draw);
addEventListener('load', draw);
draw();
