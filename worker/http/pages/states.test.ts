// The states that the sample tree does not reach.

import { join } from 'node:path';
import { afterAll, expect, it } from 'vitest';
import { scratchCli } from '../../../tests/kits/cli.ts';
import { addTasks, BODIES, keyNamed, plant, startHost } from '../../../tests/kits/host.ts';
import { buildReport } from '../../../tree/rules/measure.ts';
import { termsOf } from '../../../tree/rules/terms.ts';
import { AuditedTree } from '../../../verifier/audited-tree.ts';
import { rerun, signReport } from '../../../verifier/verify.ts';
import { startAnchoringHost, startHedera } from '../../jobs/hedera/testing/kit.ts';
import { AnchorLink } from './parts/trust.tsx';
import { commandsIn, linksIn, textOf } from './testing/scrape.ts';
import { runAsStranger } from './testing/shell.ts';

const { dir } = scratchCli();
const folder = join(dir, 'state');
const hedera = await startHedera();
let host = await startAnchoringHost(hedera.settings, { folder });
afterAll(() => Promise.all([host.stop(), hedera.stop()]));

const page = async (path) => (await fetch(host.url + path)).text();
const kit = await plant(host, { keys: { verifiers: [(await keyNamed('first')).pub, (await keyNamed('second')).pub] } });
const at = `/t/${kit.tree}`;

it('shows who contests a version, with a command that settles it', async () => {
  const { id, number } = await kit.propose(BODIES.win);
  const audited = await AuditedTree.open(host.client, kit.tree);
  const run = await rerun(audited, host.sandbox, await audited.resolve(id));
  const other = buildReport(termsOf(kit.settings), id, run.parent, run.parent);
  const verifier = await keyNamed('first');
  await signReport(audited, verifier, { ...run, ...other, differences: ['results'] });

  const html = await page(`${at}/v/${number}`);
  expect(textOf(html)).toMatch(/contested .* Change, by the host alone .* 1 report ignored , 1 with other results/);
  expect(textOf(html)).toContain(`ignored Key ${verifier.pub.slice(0, 8)} Parent 16.7% → this 16.7%`);
  const advised = new Set(commandsIn(html).filter((line) => /verify(?!.*--show)/.test(line)));
  expect([...advised]).toEqual([`petri verify ${number} --no-sign --url ${host.url} --tree ${kit.tree}`]);
});

it('keeps a withdrawn version, and offers nothing to run on it', async () => {
  const { id, number } = await kit.propose(BODIES.notScored);
  const reason = 'A <b>typo</b> in the prompt.';
  const body = { type: 'StatusChanged', tree: kit.tree, node: id, status: 'withdrawn', reason, verifiers: [] };
  await host.client.append(await keyNamed('author'), body);
  const html = await page(`${at}/v/${number}`);
  expect(textOf(html)).toContain(
    `withdrawn by its author Why Its author withdrew it before it was scored: "${reason}"`,
  );
  expect(commandsIn(html).filter((line) => line.includes(number))).toEqual([]);
});

it('changes with a new checkpoint, and only then offers to compare with Hedera', async () => {
  await kit.verify('root');
  await host.createTopic(kit.tree);
  const before = await fetch(`${host.url}${at}/v/root`);
  expect(textOf(await before.text())).toMatch(/^(?!.*hedera check).*Waiting for the next checkpoint/);

  await host.push(kit.tree);
  const after = await fetch(before.url, { headers: { 'if-none-match': before.headers.get('etag') } });
  const html = await after.text();
  expect(textOf(html).match(/Hedera #1 \(local network\)/g)).toHaveLength(3);
  const { HEDERA_NETWORK, HEDERA_MIRROR_URL } = hedera.settings;
  const line = commandsIn(html).find((command) => command.includes('hedera check'));
  expect(await runAsStranger(dir, line, { HEDERA_NETWORK, HEDERA_MIRROR_URL })).toMatchObject({ code: 0 });
});

it('links a checkpoint that has a public page', () => {
  const url = 'https://hashscan.io/testnet/transaction/0.0.2@1.2';
  const anchor = { url, seq: 9, network: 'testnet', topic: '0.0.5', topicSequence: 4 };
  expect(linksIn(String(AnchorLink({ anchor })))).toEqual([url]);
});

it('has a row and a trace for each of 161 tasks, with the long group closed', async () => {
  const { tree } = await plant(host, { tasks: addTasks(161), runs: 1 });
  const html = await page(`/t/${tree}/v/root`);
  const traces = linksIn(html).filter((link) => link.includes('/trace?'));
  expect([html.match(/scope="row"/g).length, traces.length]).toEqual([161, 161]);
  expect(html).toContain('<details id="tasks-failing">');
  expect(textOf(await page(traces.at(-2)))).toContain('Write add(x), which returns x + 160.');
});

it('offers no command that writes on a read-only server', async () => {
  const { tree } = await plant(host);
  await host.stop();
  host = await startHost({ PETRI_READ_ONLY: '1' }, { folder });
  const lines = commandsIn(await page(`/t/${tree}/v/root`));
  expect(lines.filter((line) => /propose|verify(?!.*--no-sign)/.test(line))).toEqual([]);
  expect(lines).toContain(`petri verify n000 --show --no-sign --url ${host.url} --tree ${tree}`);
});
