// Makes part of a page match a fresh copy of it, and keeps the focus, the scroll positions and what is open.

/** A form is never turned into one that does something else, nor a row into another's. @param {Node} node */
function key(node) {
  const name = node instanceof Element ? (node.getAttribute('id') ?? node.getAttribute('action') ?? '') : '';
  return `${node.nodeName} ${name}`;
}

/**
 * @param {Element} shown
 * @param {Element} fresh
 */
function copyAttributes(shown, fresh) {
  for (const name of new Set([...shown.getAttributeNames(), ...fresh.getAttributeNames()])) {
    const value = fresh.getAttribute(name);
    if (name === 'open' || value === shown.getAttribute(name)) continue;
    if (value === null) shown.removeAttribute(name);
    else shown.setAttribute(name, value);
  }
}

/**
 * @param {Node} shown
 * @param {Node} fresh Its nodes may be moved into `shown`.
 */
export function morph(shown, fresh) {
  if (shown.isEqualNode(fresh)) return;
  if (!(shown instanceof Element && fresh instanceof Element)) {
    shown.nodeValue = fresh.nodeValue;
    return;
  }
  copyAttributes(shown, fresh);
  const spare = Map.groupBy(shown.childNodes, key);
  const pairs = [...fresh.childNodes].map((node) => ({ node, kept: spare.get(key(node))?.shift() }));
  for (const node of [...spare.values()].flat()) node.remove();
  let next = shown.firstChild;
  for (const { node, kept } of pairs) {
    if (kept) morph(kept, node);
    if (kept === next) next = kept.nextSibling;
    else shown.insertBefore(kept ?? node, next);
  }
}
