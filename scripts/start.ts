// Builds the sample tree and serves the local ledger, as `petri serve` does. `wrangler dev` must not serve that ledger:
// its proxy lets a caller replace `Host`, so the worker could not tell a page that came by DNS rebinding.
import { parseArgs } from 'node:util';
import { tickCron } from '../cli/local/cron.ts';
import { openStateFolder, stateFolder } from '../cli/local/state-folder.ts';
import { PetriError } from '../schema/errors.ts';
import { buildSample } from './sample.ts';

const { values } = parseArgs({ options: { port: { type: 'string', default: '8787' } } });
buildSample([], 'ignore');
try {
  const { url } = await openStateFolder(stateFolder(), {
    serving: true,
    port: Number(values.port),
    onLog: (line) => console.error(line),
  });
  tickCron(url);
  console.log(`The sample tree is at ${url}/t/petri-main`);
} catch (error) {
  if (!(error instanceof PetriError)) throw error;
  console.error(`petri: ${error.message}`);
  process.exit(error.exitCode);
}
