// An app's source in a real repository, and its build.
import { execFileSync } from 'node:child_process';
import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import MagicString, { Bundle } from 'magic-string';
import { scratch } from './process.mjs';

/** Makes one line of `text`, and one `if` of two that return early, as a minifier does. */
const minified = (text) => new MagicString(text).replaceAll(/\) return;\n *if \(|\n */g, (found) => (found.trim() ? '||' : ''));

/** Joins `files`, which map paths to text, into one line. Gives the pages that serve it at `path`, and its map. */
export function bundle(path, files, { inline = false } = {}) {
  const joined = new Bundle({ separator: '' });
  for (const [name, text] of Object.entries(files)) {
    joined.addSource({ filename: `../${name}`, content: minified(text) });
  }
  const map = joined.generateMap({ hires: 'boundary', includeContent: true });
  const script = `${joined}\n//# sourceMappingURL=${inline ? map.toUrl() : `${path}.map`}`;
  return { [path]: script, [`${path}.map`]: { body: Buffer.from(map.toString()) } };
}

/** What `git diff` says of going from one set of files to another, in a monorepo's folder. */
export function gitDiff(before, after, ...options) {
  const cwd = scratch();
  const git = (...args) => execFileSync('git', args, { cwd, encoding: 'utf8' });
  const stage = (files) => {
    for (const [name, text] of Object.entries(files)) {
      mkdirSync(dirname(join(cwd, 'apps/web', name)), { recursive: true });
      writeFileSync(join(cwd, 'apps/web', name), text);
    }
    git('add', '-A');
    return git('write-tree').trim();
  };
  git('init', '-q');
  const base = stage(before);
  git('rm', '-rqf', '--ignore-unmatch', '.');
  return git('diff', '--no-color', ...options, base, stage(after));
}
