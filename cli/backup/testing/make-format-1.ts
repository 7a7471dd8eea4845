// Usage: npm run build && node cli/backup/testing/make-format-1.ts
// Writes the files in format-1/. They stand for what users have on disk, so never run this for a released format.
import { execFile } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { postReplies } from '../../../client/owner.ts';
import { addReplies, BODIES, keyNamed, plant, seedNamed, startHost } from '../../../tests/kits/host.ts';
import { ensureIdentity } from '../../files/home.ts';
import { packagePath } from '../../files/package.ts';

const folder = join(import.meta.dirname, 'format-1');
const home = mkdtempSync(join(tmpdir(), 'petri-'));
const host = await startHost({ PETRI_HOST_KEY: seedNamed('host') });
try {
  const { signer: owner } = await ensureIdentity('a test key, and no secret', join(folder, 'key.json'));
  const { tree, settings, propose, verify } = await plant(host, { tree: 'format-1', owner, runs: 1 });
  await verify('root');
  await verify((await propose(BODIES.win)).id);
  await verify(
    (await propose(BODIES.tie, { metric: 'tokens', hypothesis: 'Un commentaire ne change rien: 測試 🧫' })).id,
  );
  await propose(BODIES.typeError);
  await propose("return done(await ask('Never recorded: ' + task.prompt));");

  // This one's check is true only of the tapes that it had: its replies come after it is withdrawn.
  const { id: node } = await propose(BODIES.notScored);
  const withdrawal = { type: 'StatusChanged', tree, node, status: 'withdrawn', reason: '', verifiers: [] };
  await host.client.append(await keyNamed('author'), withdrawal);
  await postReplies(host.client, owner, settings, addReplies({ runs: 1, repeats: 1, prefix: 'Please: ' }), 'sample');

  const keys = { ...settings.keys, recorders: [(await keyNamed('recorder')).pub] };
  await host.client.append(owner, { type: 'KeysChanged', tree, revision: 1, keys });
  await host.client.append(await keyNamed('host'), { type: 'TopicBound', tree, network: 'local', topic: '0.0.7' });

  const file = join(folder, 'export.jsonl');
  rmSync(file, { force: true });
  const args = [packagePath('bin/petri.js'), 'export', file, '--url', host.url];
  console.log((await promisify(execFile)(process.execPath, args, { env: { PETRI_HOME: home } })).stdout);
} finally {
  await host.stop();
  rmSync(home, { recursive: true });
}
