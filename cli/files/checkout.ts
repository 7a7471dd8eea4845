// What `petri checkout` writes beside a harness, so that `petri/harness` can run it as its tree did.
import { existsSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { z } from 'zod';
import { messageOf, PetriError } from '../../schema/errors.ts';
import type { SourceFile } from '../../schema/fields.ts';
import { TreeCreated } from '../../schema/messages.ts';
import { parseShape } from '../../schema/parse.ts';
import { readTextFile } from './folders.ts';

const FILE = 'petri.json';

const { shape } = TreeCreated;

export const HarnessSettings = z.object({
  engine: shape.engine,
  model: shape.model,
  models: shape.models,
  budget: shape.budget,
});
export type HarnessSettings = z.infer<typeof HarnessSettings>;

export const settingsFile = (settings: HarnessSettings): SourceFile => ({
  path: FILE,
  contents: `${JSON.stringify(HarnessSettings.parse(settings), undefined, 2)}\n`,
});

/** `dir` is what `checkout` wrote, or the `harness/` folder inside it. A folder made in another way has no settings. */
export async function readHarnessSettings(dir: string): Promise<HarnessSettings | undefined> {
  const places = [dir, ...(basename(resolve(dir)) === 'harness' ? [dirname(resolve(dir))] : [])];
  const path = places.map((place) => join(place, FILE)).find((file) => existsSync(file));
  if (path === undefined) return undefined;
  const text = await readTextFile(path);
  let value: unknown;
  try {
    value = JSON.parse(text);
  } catch (error) {
    throw new PetriError('bad-input', `${path} is not JSON: ${messageOf(error)}`);
  }
  return parseShape(HarnessSettings, value, path);
}
