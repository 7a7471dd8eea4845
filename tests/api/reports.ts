import { contentId } from '../../schema/ids.ts';
import { readObject } from '../../schema/objects.ts';
import { Report } from '../../schema/report.ts';
import { buildReport, readSide } from '../../tree/rules/measure.ts';
import { termsOf } from '../../tree/rules/terms.ts';

let made = 0;

/** An unsigned report on a scored version. It repeats the host's results, with `edit` applied to each candidate run. */
export async function reportOn({ client }, version, edit = (run) => run) {
  const stored = await readObject(client.objects, version.report, Report);
  const [candidate, parent] = await Promise.all(
    [stored.candidate, stored.parent].map((ids) => readSide(client.objects, ids)),
  );
  const claimed = candidate.map(({ task, runs }) => ({ task, runs: runs.map(edit) }));
  const { measurement, report, objects } = buildReport(
    termsOf(await client.tree(version.tree), version),
    version.id,
    claimed,
    parent,
  );
  const about = { type: 'VerificationSigned', tree: version.tree, node: version.id, parent: version.parent, report };
  const envHash = contentId({ protocol: 'petri/env/1', made: ++made });
  return [{ ...about, mode: 'replay', clean: true, envHash, ...measurement }, objects];
}

export const everyRun = (outcome) => (run) => ({ ...run, outcome });
