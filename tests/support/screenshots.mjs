// Test pages show secrets in red, and nothing else, so a red pixel in a screenshot is a secret that was not masked.
import jpeg from 'jpeg-js';

export const RED = '<style>.secret { color: red; font: bold 32px sans-serif }</style>';

function hasRedPixel(file) {
  const { data } = jpeg.decode(file);
  for (let at = 0; at < data.length; at += 4) if (data[at] > 180 && data[at + 1] < 90 && data[at + 2] < 90) return true;
  return false;
}

// Decoding is slow, and each test looks at every screenshot that is stored.
const verdicts = new Map();

/** @param {Buffer} file */
export function showsRed(file) {
  const key = file.toString('base64');
  if (!verdicts.has(key)) verdicts.set(key, hasRedPixel(file));
  return verdicts.get(key);
}
