// The docs' commands, run as they are shown. Other tests run those of the owner's and the agent's guides and the two worked examples.
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { packagePath } from '../../cli/files/package.ts';
import { expectStrangersRefused } from '../api/strangers.ts';
import { scratchCli } from '../kits/cli.ts';
import { blocksOf } from '../kits/docs.ts';
import { copySampleTree } from '../kits/sample.ts';

const launcher = { program: [process.execPath, packagePath('scripts/launch.js')] };

describe('from the README on', () => {
  const petri = scratchCli();
  const { dir, start, shell, write } = petri;
  const [, setUp, walk] = blocksOf('README.md');
  let server;

  test('npm run demo prints the sample tree, and npm start serves it to this machine alone', async () => {
    await copySampleTree(petri);
    expect(setUp.match(/^npm[\w ]*\w/gm)).toEqual(['npm run demo', 'npm start', 'npm test']);
    expect((await shell('npm run demo', { cwd: packagePath('') })).stdout).toContain('# PETRI DIGEST petri-main');
    server = start(['scripts/start.ts', '--port', '0'], launcher);
    const [, url] = await server.sees(/The sample tree is at (\S+)/);
    expect(await (await fetch(url)).text()).toContain('model-written samples');
    await expectStrangersRefused({ url: new URL(url).origin });
  });

  test('a newcomer writes a version that is accepted', async () => {
    // The commands run beside the checkout and not in it, so that they leave no workspace there.
    write({
      'package.json': JSON.stringify({ scripts: { petri: `node "${packagePath('scripts/launch.js')}" bin/petri.js` } }),
    });
    expect((await shell(walk)).stdout).toMatch(/n011 \w+ +accepted WIN/);
  });

  test.each([
    ['cli', /# PETRI DIGEST/],
    ['trust', /^ok: /m],
    ['verifier', /accepted WIN/],
    ['backups', /head n011 [\d.]+%/],
  ])('the commands in docs/%s.md work', async (doc, shows) => {
    expect((await shell(blocksOf(`docs/${doc}.md`).join('\n'))).stdout).toMatch(shows);
  });

  test('the tree is anchored to the local stand-in', async () => {
    await server.stop();
    const standIn = start(['scripts/hedera-local.ts'], launcher);
    await standIn.sees(/HEDERA_MIRROR_URL=.*\n/);
    write({ 'hedera.env': standIn.output.stdout });
    const [, commands] = blocksOf('docs/hedera.md', ['sh', 'text']);
    await shell(commands.replace('/tmp/hedera.env', join(dir, 'hedera.env')));
    expect((await shell('petri show head')).stdout).toMatch(/Anchor +Hedera #\d/);
  });
});
