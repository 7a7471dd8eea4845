// proposal.json, as people and models write it.
import { z } from 'zod';
import { parseWrittenJson } from '../../bench/files/written-json.ts';
import { PetriError } from '../../schema/errors.ts';
import { TreeName } from '../../schema/fields.ts';
import { parseShape, shapeError } from '../../schema/parse.ts';
import { PrepareRequest } from '../../schema/requests.ts';
import { Idea } from '../../schema/version.ts';

export const ProposalFile = Idea.extend({
  tree: TreeName.optional(),
  parent: PrepareRequest.shape.parent,
  merges: PrepareRequest.shape.merges,
}).strip();
export type ProposalFile = z.infer<typeof ProposalFile>;

const spelling = (name: string): string => name.toLowerCase().replace(/[\s_-]/g, '');

/** Unknown fields are ignored, so a known one in another spelling would otherwise be lost without a word. */
const NAMES = new Map(Object.keys(ProposalFile.shape).map((name) => [spelling(name), name]));

function tidy(name: string, value: unknown): unknown {
  if (typeof value !== 'string') return value;
  const text = value.replace(/\s*[\t\r\n]\s*/g, ' ').trim();
  if (name === 'predictedDeltaBp' && /^[+-]?\d+ ?(bp)?$/.test(text)) return Number.parseInt(text, 10) + 0;
  return name === 'area' || name === 'metric' ? text.toLowerCase() : text;
}

/**
 * A field left null or blank was not filled in, and a line that an editor wrapped is still one line. `where` names the
 * place of a field, as it was spelled, in an error.
 */
export function parseProposal(value: unknown, what: string, where = (_field: string): string => what): ProposalFile {
  const fields = new Map<string, { written: string; value: unknown }>();
  for (const [written, given] of Object.entries(parseShape(z.record(z.string(), z.unknown()), value, what))) {
    const name = NAMES.get(spelling(written));
    const value = name && tidy(name, given);
    if (!name || (value ?? '') === '') continue;
    const earlier = fields.get(name)?.written;
    if (earlier) throw new PetriError('bad-input', `${where(written)} has ${written} as well as ${earlier}. Keep one.`);
    fields.set(name, { written, value });
  }
  const result = ProposalFile.safeParse(Object.fromEntries([...fields].map(([name, { value }]) => [name, value])), {
    error: ({ input }) => (input === undefined ? 'must be filled in' : undefined),
  });
  if (result.success) return result.data;
  const name = String(result.error.issues[0]?.path[0]);
  throw shapeError(result.error, where(fields.get(name)?.written ?? name));
}

/** The one object may sit in a list. */
export function readProposal(text: string, path: string): ProposalFile {
  const lines = text.split('\n');
  const at = (line: number): string => (line > 0 ? `${path} line ${line}` : path);
  const value = parseWrittenJson(text, path);
  return parseProposal(Array.isArray(value) && value.length === 1 ? value[0] : value, path, (field) =>
    at(lines.findIndex((line) => line.includes(`${JSON.stringify(field)}:`)) + 1),
  );
}
