// Applies the history's filter as it is changed, and keeps it in the address.
import { refresh } from './live.js';

const form = /** @type {HTMLFormElement} */ (document.getElementById('filters'));

function apply() {
  if (!form.checkValidity()) return;
  const url = new URL(form.action);
  for (const [name, value] of new FormData(form)) if (value) url.searchParams.set(name, String(value));
  history.replaceState(null, '', url);
  refresh();
  url.searchParams.delete('case');
  form.querySelector('.chosen-case')?.setAttribute('href', url.href);
}

form.addEventListener('input', apply);
form.addEventListener('submit', (event) => event.preventDefault());
