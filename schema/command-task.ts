// A command task: a repository, a prompt, and a command that tests it. Also the files that go in and out of a sandbox.
import { z } from 'zod';
import { Count, Id, list, TaskId, Text } from './fields.ts';
import { isSorted } from './format1/objects.ts';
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

/** What a task's reference shows. A tree stores no reference, so it keeps this, and scores as if it had one. */
export const Shown = z.strictObject({
  open: list(path).optional().describe('The tests and settings that the reference must change, and so a harness may'),
  spoils: z
    .literal(true)
    .optional()
    .describe('The reference fails once the tests are spoiled, so `test` does run them'),
  lacks: z
    .literal(true)
    .optional()
    .describe('`test` seems unable to run on the untouched starter, and the reference mends that'),
});
export type Shown = z.infer<typeof Shown>;

/** Everything about a command task that can change a score. A harness sees only `prompt`, and `starter` after `setup`. */
export interface CommandTask extends Omit<z.infer<typeof CommandManifest>, 'deletes'>, Shown {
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

// A tree stores files by their hashes, as git does, so that the tasks of one repository share them.

/** A piece of a file or of a trial. */
export const Blob = z.strictObject({
  protocol: z.literal('petri/blob/1'),
  data: Text,
  base64: z.literal(true).optional().describe('`data` is bytes in base64, and not text'),
});

const name = EntryPath.refine((text) => !text.includes('/'), 'must be one name, with no slash');

/** One directory. A file is its blobs, joined. */
export const Folder = z.strictObject({
  protocol: z.literal('petri/folder/1'),
  entries: list(
    z.discriminatedUnion('kind', [
      z.strictObject({ kind: z.literal('file'), path: name, mode, blobs: list(Id) }),
      z.strictObject({ kind: z.literal('link'), path: name, target: Text }),
      z.strictObject({ kind: z.literal('folder'), path: name, folder: Id }),
      z.strictObject({ kind: z.literal('deleted'), path: name }),
    ]),
  ).refine(isSorted, 'must be in byte order of their names, with no name twice'),
});

const StoredFiles = z.strictObject({
  folder: Id.describe('What goes in the working folder'),
  root: Id.optional().describe("What goes at the sandbox's root"),
});

/** A command task as a tree stores it. Its reference solution is never stored. */
export const StoredCommandTask = CommandManifest.omit({ deletes: true }).extend({
  protocol: z.literal('petri/command-task/1'),
  ...Shown.shape,
  prompt: Text,
  starter: StoredFiles,
  tests: StoredFiles,
  workdir: EntryPath.optional(),
  harnessSeconds: Count.min(1).optional(),
  env: list(z.strictObject({ name: Text, value: Text })).optional(),
  rewardFiles: list(EntryPath).optional(),
});

export type Blob = z.infer<typeof Blob>;
export type Folder = z.infer<typeof Folder>;
export type StoredCommandTask = z.infer<typeof StoredCommandTask>;
