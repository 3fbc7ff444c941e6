// Puts files into an input. The worker also hands this text to the debugger, so it is one function and no more.
/* exported putFiles */

/**
 * @this {HTMLInputElement}
 * @param {{name: string, media_type: string, base64: string}[]} files
 */
function putFiles(files) {
  const transfer = new DataTransfer();
  for (const { name, media_type, base64 } of files) {
    transfer.items.add(new File([Uint8Array.from(atob(base64), (byte) => byte.charCodeAt(0))], name, { type: media_type }));
  }
  this.files = transfer.files;
  this.dispatchEvent(new Event('input', { bubbles: true, composed: true }));
  this.dispatchEvent(new Event('change', { bubbles: true }));
}
