// A command task: a repository, a prompt, and a command that tests it. Also the files that go in and out of a sandbox.
import { z } from 'zod';
import { list, TaskId, Text } from './fields.ts';
import { contentId } from './ids.ts';

const isPlain = (path: string): boolean =>
  !path.includes('\0') &&
  path
    .replace(/^\//, '')
    .split('/')
    .every((name) => !['', '.', '..'].includes(name));

/** From the working folder. A task's own files may also start at the sandbox's root, with a slash. */
export const EntryPath = Text.refine(isPlain, 'must be a path with no empty part, "." or ".."');
const path = EntryPath;
const mode = z.int().min(0).max(0o777);

/** What is at one path, or that nothing is. */
export const Entry = z.discriminatedUnion('kind', [
  z.strictObject({ kind: z.literal('text'), path, mode, text: Text }),
  z.strictObject({ kind: z.literal('binary'), path, mode, base64: z.base64() }),
  z.strictObject({ kind: z.literal('link'), path, target: Text }),
  z.strictObject({ kind: z.literal('folder'), path }),
  z.strictObject({ kind: z.literal('deleted'), path }),
  // It changed, but is not kept: installed packages, a FIFO or a socket.
  z.strictObject({ kind: z.literal('left-out'), path }),
]);

/** What a command did to its working folder. Laid over the folder as it was, it gives the folder as it was left. */
export const Change = list(Entry.refine((entry) => !entry.path.startsWith('/'), 'must be in the working folder'));

export type Entry = z.infer<typeof Entry>;
export type Change = z.infer<typeof Change>;

/** A set of files that is read only when it is needed, since a bench can hold a hundred repositories. */
export interface Files {
  /** The same for the same files, on any machine. */
  id: string;
  read(): Promise<Entry[]>;
}

export const filesOf = (entries: Entry[]): Files => ({ id: contentId(entries), read: async () => entries });

export const Script = Text.refine((text) => text.trim() !== '' && !text.includes('\0'), 'must be a shell command');
export const Image = z
  .string()
  .regex(/^[a-z0-9][\w.:/@-]*$/i, 'must be the name of an image, such as python:3.13-slim');

/** A command task's `task.json`. */
export const CommandManifest = z.strictObject({
  id: TaskId,
  format: z.literal('command'),
  test: Script,
  setup: Script.optional(),
  image: Image.optional(),
  timeoutSeconds: z.int().min(1).max(86_400).optional().describe('How long `test` may run'),
  memoryMb: z.int().min(16).optional(),
  diskMb: z.int().min(1).optional(),
  deletes: list(path).optional().describe('What the reference deletes, which `solution/` cannot show'),
});

/** Everything about a command task that can change a score. A harness sees only `prompt`, and `starter` after `setup`. */
export interface CommandTask extends Omit<z.infer<typeof CommandManifest>, 'deletes'> {
  prompt: string;
  starter: Files;
  /** Laid over the working folder for scoring, and only then. */
  tests: Files;
  /** The reference: files laid over the starter, and then a command to run there, if it has one. */
  solution?: { files: Files; run?: string };
  /** The working folder, when it is not /app. */
  workdir?: string;
  /** How long a harness, or the reference, may work on it. */
  harnessSeconds?: number;
  /** Variables for every command of the task. */
  env?: Record<string, string>;
  /** Where `test` must write its reward, in place of `$PETRI_REWARD`. The first that it writes counts. */
  rewardFiles?: string[];
}

export function commandTaskId({ starter, tests, solution, env, ...rest }: CommandTask): string {
  const files = [starter.id, tests.id, solution?.files.id];
  const fields = Object.entries(rest).filter(([, value]) => value !== undefined);
  return contentId(JSON.stringify([fields.sort(), files, solution?.run, Object.entries(env ?? {}).sort()]));
}
