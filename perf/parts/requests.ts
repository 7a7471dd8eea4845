import type { Runtime } from '../../cli/local/runtime.ts';
import { PetriClient } from '../../client/client.ts';
import { median } from '../../stats/statistics.ts';
import { type Figure, round } from '../tools/figures.ts';
import { CLIENTS, rawRequest, sendAll } from '../tools/load.ts';
import { MadeTree, TREE } from '../tools/made-tree.ts';
import { type Run, timed } from '../tools/run.ts';
import { appendRequest, bundledWorker, DIGEST_REQUEST, newFolder, restoreTo, withServer } from '../tools/server.ts';

export async function requests(run: Run): Promise<Figure[]> {
  const [count, rounds] = run.quick ? [500, 1] : [2500, 7];
  const made = new MadeTree();
  const backup = await made.grow(run.quick ? 100 : 1000);
  const rates = { bare: [] as number[], digest: [] as number[], append: [] as number[] };
  let generatorMs = 0;

  async function measure(kind: keyof typeof rates, server: Runtime, sent: Buffer[]): Promise<void> {
    rates[kind].push((1000 * sent.length) / (await timed(run, () => sendAll(server.url, sent), server.pid)));
  }

  async function takeTurns(bare: Runtime, server: Runtime): Promise<void> {
    await restoreTo(server, backup);
    // One more round comes first, to warm both servers.
    for (let i = 0; i <= rounds; i++) {
      const appends = (await made.reports(count)).map(appendRequest);
      const before = process.cpuUsage();
      await measure('bare', bare, Array(count).fill(rawRequest('/')));
      const { user, system } = process.cpuUsage(before);
      generatorMs = (user + system) / 1000;
      await measure('digest', server, Array(count).fill(DIGEST_REQUEST));
      await measure('append', server, appends);
    }
    const { seq } = await new PetriClient({ url: server.url }).tree(TREE);
    if (seq !== backup.lines.length + (rounds + 1) * count) throw new Error('Not every append made an entry.');
  }

  const withPetri = (bare: Runtime): Promise<void> => withServer(newFolder(run), (server) => takeTurns(bare, server));
  await withServer(newFolder(run), withPetri, await bundledWorker('bare-worker.ts'));

  const rate = (kind: keyof typeof rates): number => median(rates[kind].slice(1));
  // Each round is compared with its own ceiling, since a machine's speed drifts between rounds.
  const ratios = (kind: keyof typeof rates): number[] =>
    rates[kind].map((each, i) => each / (rates.bare[i] ?? Number.NaN)).slice(1);
  const share = (name: string, kind: keyof typeof rates, least: number): Figure => ({
    name: `${name}, against a bare route, ${CLIENTS} clients`,
    value: median(ratios(kind)),
    target: { least },
    from: `${round(rate(kind))} against ${round(rate('bare'))} a second; ${round(Math.min(...ratios(kind)))}× to ${round(Math.max(...ratios(kind)))}× over the rounds; the clients alone could send ${round((1000 * count) / generatorMs)}`,
  });
  return [share('Signed appends', 'append', 1 / 3), share('The digest', 'digest', 1 / 2)];
}
