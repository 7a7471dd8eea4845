// What `petri checkout` writes beside a harness, so that `petri/harness` can run it as its tree did.
import { existsSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { z } from 'zod';
import type { SourceFile } from '../../schema/fields.ts';
import { TreeCreated } from '../../schema/messages.ts';
import { parseJson, parseShape } from '../../schema/parse.ts';
import { Task } from '../../schema/task.ts';
import { readTextFile } from './folders.ts';

const FILE = 'petri.json';

const { shape } = TreeCreated;

export const HarnessSettings = z.object({
  engine: shape.engine,
  /** The name that the tree's runs were seeded with. */
  seed: shape.tree.optional(),
  model: shape.model,
  models: shape.models,
  budget: shape.budget,
  // These are of the tree's first task.
  format: Task.shape.format.optional(),
  language: z.enum(['javascript', 'typescript', 'python']).optional(),
  feedback: Task.shape.feedback,
  /** The tree has text tasks, so a task with only a prompt is one. */
  text: z.literal(true).optional(),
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
  return parseShape(HarnessSettings, parseJson(await readTextFile(path), path), path);
}
