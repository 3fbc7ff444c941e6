// What someone who installs CueCast gets: the release archive, and shell completions.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { readFileSync, readdirSync } from 'node:fs';
import { basename, join } from 'node:path';
import { test } from 'node:test';
import { BINARY, ROOT, run, scratch } from './support/index.mjs';

const output = (program, args, options) => execFileSync(program, args, { encoding: 'utf8', ...options }).trim();

test('the archive holds the binary, the extension and the licence, and with no display its demo passes outside the checkout and leaves no files', () => {
  const cwd = scratch();
  // Like a release build, and a third of the size to compress.
  const stripped = join(scratch(), 'cuecast');
  output('strip', ['-o', stripped, BINARY]);
  const archive = output(join(ROOT, 'scripts/package'), ['--binary', stripped, '--out', cwd]);
  const digest = createHash('sha256').update(readFileSync(archive)).digest('hex');
  assert.equal(readFileSync(`${archive}.sha256`, 'utf8'), `${digest}  ${basename(archive)}\n`);

  output('tar', ['-xzf', archive], { cwd });
  const unpacked = archive.replace(/\.tar\.gz$/, '');
  assert.deepEqual(readdirSync(unpacked).sort(), ['CHANGELOG.md', 'LICENSE', 'cuecast', 'cuecast-extension.zip']);
  // A zip file keeps its names uncompressed.
  const zip = readFileSync(join(unpacked, 'cuecast-extension.zip'));
  assert.deepEqual(['manifest.json', 'wasm/worker_bg.wasm', 'config.json'].map((name) => zip.includes(name)), [true, true, false]);

  const env = { ...process.env, TMPDIR: scratch(), DISPLAY: '', WAYLAND_DISPLAY: '' };
  assert.match(output(join(unpacked, 'cuecast'), ['demo', '--exit'], { cwd, env }), /Recording[^]*Replaying[^]*passed[^]*Report: http/);
  assert.deepEqual(readdirSync(env.TMPDIR), []);
});

test('only one package has a binary, since `cargo install --git` would not choose among several', () => {
  const { packages } = JSON.parse(output('cargo', ['metadata', '--no-deps', '--offline', '--format-version', '1'], { cwd: ROOT }));
  const withBinary = packages.filter(({ targets }) => targets.some(({ kind }) => kind.includes('bin')));
  assert.deepEqual(withBinary.map(({ name }) => name), ['cuecast']);
});

test('bash completes commands and options, and the other shells get their scripts', async () => {
  const { stdout: script } = await run(['completions', 'bash']);
  const complete = (...words) => output('bash', [], {
    input: `${script}
      COMP_WORDS=(cuecast ${words.join(' ')}) COMP_CWORD=${words.length}
      _cuecast cuecast ${words.at(-1)} ${words.at(-2) ?? 'cuecast'}; echo "\${COMPREPLY[@]}"`,
  });
  assert.equal(complete('ru'), 'runner run');
  assert.equal(complete('run', '--jun'), '--junit');
  for (const shell of ['zsh', 'fish', 'powershell', 'elvish']) {
    assert.match((await run(['completions', shell])).stdout, /json-report/);
  }
});
