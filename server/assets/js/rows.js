// Cells from a spreadsheet that are pasted into the grid go to the dialog for them, and not into one cell.

document.querySelector('.row-grid')?.addEventListener('paste', (event) => {
  const text = /** @type {ClipboardEvent} */ (event).clipboardData?.getData('text/plain') ?? '';
  const dialog = /** @type {HTMLDialogElement | null} */ (document.getElementById('paste-rows'));
  const cells = dialog?.querySelector('textarea');
  if (!dialog || !cells || !text.includes('\t') || !text.trim().includes('\n')) return;
  event.preventDefault();
  cells.value = text;
  dialog.showModal();
});
