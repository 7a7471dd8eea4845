import { canonical } from '../../../schema/canonical.ts';
import { seal } from '../../../schema/envelope.ts';
import { pack } from '../../../schema/objects.ts';
import { auditLog } from '../../../tree/audit/audit.ts';
import { nextEntry } from '../../../tree/rules/chain.ts';
import { endLine, headerLine, objectLine } from '../format.ts';
import { LOG, OBJECTS } from './format-1.ts';

/** The fixture as far as `before`, and then one more entry, properly signed and chained. */
export async function exportWith(signer, body, added = [], before = LOG) {
  const tip = JSON.parse(before.at(-1));
  const entry = nextEntry(tip, await seal(signer, body), 0);
  const lines = [...before, canonical(entry)];
  const bodies = new Map([...OBJECTS, ...added.map(pack)].map(({ id, body }) => [id, body]));
  const objects = [];
  await auditLog(
    lines,
    async (id) => bodies.get(id),
    undefined,
    (object) => void objects.push(object),
  );
  const end = endLine({ entries: lines.length, head: entry.chain, objects: objects.length });
  return { lines, objects, text: [headerLine(body.tree), ...objects.map(objectLine), ...lines, end].join('\n') };
}

export const bodiesOf = (type) =>
  LOG.map((line) => JSON.parse(line).envelope.body).filter((body) => body.type === type);
