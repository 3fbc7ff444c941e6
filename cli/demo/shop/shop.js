// Opens a page's notice, and asks before a product is deleted.

/** @type {HTMLDialogElement | null} */ (document.querySelector('dialog[data-opens]'))?.showModal();

for (const button of document.querySelectorAll('[data-delete]')) {
  button.addEventListener('click', () => confirmDeletion(button));
}

/** @param {Element} button */
function confirmDeletion(button) {
  const dialog = document.querySelector('dialog');
  dialog?.querySelector('form')?.setAttribute('action', button.getAttribute('data-delete') ?? '');
  dialog?.querySelector('strong')?.replaceChildren(button.getAttribute('data-name') ?? '');
  dialog?.showModal();
}
