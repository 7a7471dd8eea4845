import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { scratchCli } from '../../tests/kits/cli.ts';
import { hostAt, OPEN_SETTINGS, plant, seedNamed } from '../../tests/kits/host.ts';
import { checkpointBy, startHedera } from '../../worker/jobs/hedera/testing/kit.ts';
import { packagePath } from '../files/package.ts';

const hedera = await startHedera('ECDSA');
afterAll(() => hedera.stop());

describe('anchoring from the command line', () => {
  const { open, run, ok, json } = scratchCli({
    ...hedera.settings,
    ...OPEN_SETTINGS,
    PETRI_HOST_KEY: seedNamed('host'),
  });
  let url;
  let tree;
  let topic;
  beforeAll(async () => {
    ({ url } = await open());
    ({ tree } = await plant(hostAt(url), { runs: 1 }));
  });

  test('with no topic the check exits 2, and with a mistyped one 1', async () => {
    const [none, mistyped] = await Promise.all([
      run(['hedera', 'check', '--json']),
      run(['hedera', 'check', '--topic', '12']),
    ]);
    expect([none.code, JSON.parse(none.stdout).status, mistyped.code]).toEqual([2, 'no-topic', 1]);
  });

  test('a topic is made, the head is pushed, and every check agrees', async () => {
    ({ topic } = await json(['topic', 'create']));
    expect((await ok(['digest'])).stderr).toContain('Not anchored yet');
    expect((await ok(['hedera', 'push'])).stdout).toBe(
      `${tree} is now anchored to entry 5: Hedera #1 (local network)\n`,
    );
    const [check, verified] = await Promise.all([
      ok(['hedera', 'check', '--url', url, '--topic', `local:${topic}`]),
      json(['verify', 'root', '--no-sign']),
    ]);
    expect(check.stdout).toMatch(/anchored\n[\s\S]*Covered +5 of 5 entries/);
    expect(verified).toMatchObject({ anchor: { topicSequence: 1 }, anchorCheck: { ok: true, topic } });
  });

  test('somebody who does not run the stand-in gets no pass from it', async () => {
    const env = { HEDERA_NETWORK: undefined, HEDERA_MIRROR_URL: undefined };
    const [check, verified] = await Promise.all([
      run(['hedera', 'check'], { env }),
      ok(['verify', 'root', '--no-sign'], { env }),
    ]);
    expect(check).toMatchObject({ code: 5, stderr: expect.stringContaining('proves nothing') });
    expect(verified.stderr).toContain('The anchor is not confirmed');
  });

  test('a checkpoint past the end of the log makes both commands exit 3', async () => {
    hedera.post(topic, await checkpointBy('host', tree, { seq: 9, chain: 'a'.repeat(64) }));
    const results = await Promise.all([run(['hedera', 'check']), run(['verify', 'root', '--no-sign'])]);
    for (const result of results)
      expect(result).toMatchObject({ code: 3, stderr: expect.stringContaining('has been cut') });
  });

  test('a new topic does not hide the one that was seen before', async () => {
    await ok(['topic', 'create', '--replace', topic]);
    const { code, stdout } = await run(['hedera', 'check', '--url', url, '--json']);
    expect([code, JSON.parse(stdout).reason]).toEqual([3, expect.stringContaining(`local topic ${topic} seen before`)]);
  });
});

test('the stand-in prints its settings as KEY=VALUE lines, and its mirror answers', async () => {
  const child = spawn(process.execPath, [packagePath('scripts/hedera-local.ts')], {
    stdio: ['ignore', 'pipe', 'ignore'],
  });
  try {
    const [text] = await once(child.stdout.setEncoding('utf8'), 'data');
    expect(text).toMatch(/^(HEDERA_[A-Z_]+=\S+\n){5}$/);
    const response = await fetch(`${/HEDERA_MIRROR_URL=(.*)/.exec(text)[1]}/api/v1/transactions`);
    expect((await response.json()).transactions).toHaveLength(1);
  } finally {
    child.kill();
  }
});
