import { PetriError } from '../../schema/errors.ts';
import type { SourceFile } from '../../schema/fields.ts';
import { cleanText } from '../../schema/text.ts';

/** A file that is not text is an error only for a task that needs it. */
export type FoundFile = SourceFile | { path: string; error: PetriError };

/** A task folder of any kind that is not written yet. */
export interface AnyDraft {
  manifest: { id: string };
  /** All but `task.json`. */
  files: SourceFile[];
}

/** One task's or one exercise's files, by their paths inside it. */
export class Folder {
  /** For messages, with its last slash. */
  readonly name: string;
  readonly #files: Map<string, FoundFile>;

  constructor(name: string, files: readonly FoundFile[]) {
    this.name = name;
    this.#files = new Map(files.map((file) => [file.path, file]));
  }

  get paths(): string[] {
    return [...this.#files.keys()];
  }

  has(path: string): boolean {
    return this.#files.has(path);
  }

  isText(path: string): boolean {
    return 'contents' in (this.#files.get(path) ?? {});
  }

  read(path: string, advice = 'Add it, or move the folder out of the bench.'): string {
    const file = this.#files.get(path);
    if (file && 'error' in file) throw file.error;
    if (file) return cleanText(file.contents);
    const miscased = this.paths.find((other) => other.toLowerCase() === path.toLowerCase());
    throw new PetriError('bad-input', `${this.name}${path} is missing. ${miscased ? `Rename ${miscased}.` : advice}`);
  }

  readFilled(path: string, advice?: string): string {
    const text = this.read(path, advice);
    if (text.trim()) return text;
    throw new PetriError('bad-input', `${this.name}${path} is empty. Fill it in.`);
  }

  files(paths: readonly string[]): SourceFile[] {
    return paths.map((path) => ({ path, contents: this.read(path) }));
  }
}

/** The folders that a path is in, from the empty one inward, each with its last slash. */
export const ancestorsOf = (path: string): string[] =>
  path.split('/').map((_, i, parts) => parts.slice(0, i).concat('').join('/'));

/** The outermost of `roots` that a path is in. A root ends with a slash, or is empty. */
export function rootOf(path: string, roots: ReadonlySet<string>): string | undefined {
  return ancestorsOf(path).find((ancestor) => roots.has(ancestor));
}

/** Shares files out among `roots`. `name` is the folder that holds them all. */
export function splitFolder(
  name: string,
  files: readonly FoundFile[],
  roots: ReadonlySet<string>,
): Map<string, Folder> {
  const folders = new Map<string, Folder>();
  for (const [root, inside] of Map.groupBy(files, ({ path }) => rootOf(path, roots))) {
    if (root === undefined) continue;
    const relative = inside.map((file) => ({ ...file, path: file.path.slice(root.length) }));
    folders.set(root, new Folder(name.replace(/[\\/]*$/, '/') + root, relative));
  }
  return folders;
}
