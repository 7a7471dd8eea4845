// A sealed tree under `wrangler dev`, with verifiers that nobody tells to run a look.
import { expect, onTestFinished, test } from 'vitest';
import { jsonLines } from '../../bench/testing/task-files.ts';
import { checkout } from '../../worker/runtime/cloudflare/testing/wrangler.ts';
import { scratchCli } from '../kits/cli.ts';
import { BODIES, hostAt, indexFile, keyNamed } from '../kits/host.ts';
import { FIRST_SEALED, giveKeys, MARKER, numbers, proposeTo, reply, taskFolders, taskId } from '../kits/sealed.ts';
import { startVerifier } from '../kits/verifier/verifier.ts';

const dev = await checkout().dev('--var', 'PETRI_OWNERS:*');
const cli = scratchCli({ PETRI_URL: dev.url });

test("`verify --watch` and a verifier's worker confirm a version, and no log holds a sealed task", async () => {
  const [open, sealed] = [numbers(2), numbers(5, FIRST_SEALED)];
  const samples = (n) => [false, true].map((right) => ({ task_id: taskId(n), completion: reply(n, right) }));
  await giveKeys(cli, ['first']);
  cli.write({
    ...taskFolders('tasks', open),
    ...taskFolders('sealed', sealed),
    'harness/index.ts': indexFile(BODIES.root).contents,
    'samples.jsonl': jsonLines([...open, ...sealed].flatMap(samples)),
  });
  const sizes = ['--runs', '1', '--sealed-runs', '1', '--looks', '1'];
  await cli.ok(['init', 'hush', '--bench', 'tasks', '--sealed', 'sealed', '--harness', 'harness', ...sizes]);
  await cli.ok(['keys', 'add', '--verifier', (await keyNamed('first')).pub, (await keyNamed('second')).pub]);
  await cli.ok(['tape', 'import', 'samples.jsonl']);
  const { client } = hostAt(dev.url);
  const { id } = await proposeTo(client, 'hush', BODIES.win);

  const watcher = cli.start(['verify', '--watch'], { as: 'first' });
  const worker = await startVerifier('second', dev.url);
  onTestFinished(() => worker.stop());
  await worker.tick();
  await watcher.sees(/n001 \w+ +pending UNCONFIRMED/);
  await cli.ok(['confirm', 'n001']);
  const run = await worker.run();
  expect(run).toMatchObject({ verified: [{ id, signed: true, look: { passed: true } }], problems: [] });
  expect(await client.version('hush', id, { wait: 100, until: 'verdict' })).toMatchObject({ code: 'CONFIRMED' });
  expect((await worker.run()).verified).toEqual([]);

  const logs = JSON.stringify([run, worker.logs, await watcher.stop(), await dev.stop()]);
  expect(logs).toContain('version-checked');
  expect(logs).not.toContain(MARKER);
});
