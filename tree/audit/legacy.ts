// Logs in the plain petri/v1 format have no TreeCreated and no host checks. They are read by their own rule.
import { z } from 'zod';
import { type Entry, entryFields, envelopeFields } from '../../schema/envelope.ts';
import { Id, ParentId } from '../../schema/fields.ts';
import type { Status } from '../../schema/views.ts';

const MARGIN_BP = 1000;

const about = { tree: z.string(), node: Id };

const LegacyMessage = z.discriminatedUnion('type', [
  z.looseObject({ type: z.literal('NodeSubmitted'), ...about, parent: ParentId }),
  z.looseObject({ type: z.literal('VerificationSigned'), ...about, deltaMedianBp: z.int(), clean: z.boolean() }),
  z.looseObject({ type: z.literal('StatusChanged'), ...about, status: z.string() }),
]);

export const LegacyEntry = z.strictObject({
  envelope: z.strictObject({ body: LegacyMessage, ...envelopeFields }),
  ...entryFields,
});

type LegacyMessage = z.infer<typeof LegacyMessage>;

interface LegacyReport {
  deltaMedianBp: number;
  clean: boolean;
}

export function legacyStatus(reports: readonly LegacyReport[]): Status {
  const deltas = reports.map((report) => report.deltaMedianBp);
  const worst = Math.min(...deltas);
  const best = Math.max(...deltas);
  if (reports.some((report) => !report.clean)) return 'rejected';
  if (reports.length < 2) return 'pending';
  if (worst >= MARGIN_BP) return 'accepted';
  if (worst <= -MARGIN_BP && best >= MARGIN_BP) return 'contested';
  return best - worst > MARGIN_BP ? 'pending' : 'rejected';
}

/** Each version's status. Each key's first report counts, and never the author's. */
export function legacyVersions(entries: readonly Entry<LegacyMessage>[]): { id: string; status: Status }[] {
  const versions = new Map<string, { author: string; reports: Map<string, LegacyReport> }>();
  for (const { envelope } of entries) {
    const { body, pub } = envelope;
    const version = versions.get(body.node);
    if (body.type === 'NodeSubmitted' && !version) versions.set(body.node, { author: pub, reports: new Map() });
    if (body.type === 'VerificationSigned' && version && pub !== version.author && !version.reports.has(pub)) {
      version.reports.set(pub, body);
    }
  }
  return [...versions].map(([id, { reports }]) => ({ id, status: legacyStatus([...reports.values()]) }));
}
