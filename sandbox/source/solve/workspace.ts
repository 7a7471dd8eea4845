import type { SourceFile } from '../../../schema/fields.ts';
import { sortFiles } from '../../../schema/ids.ts';
import { overlay } from '../test/paths.ts';
import { filesProblem } from './solution.ts';

/** A harness's files, which start as the task's starter files. The limits count only what differs from those. */
export class WorkspaceFiles {
  touched = false;
  readonly #starter: Map<string, string>;
  readonly #files: Map<string, string>;

  constructor(starter: readonly SourceFile[]) {
    this.#starter = overlay(starter);
    this.#files = new Map(this.#starter);
  }

  files(): SourceFile[] {
    return sortFiles([...this.#files].map(([path, contents]) => ({ path, contents })));
  }

  /** Those of the files that are not starter files as they were. */
  changed(files: SourceFile[] = this.files()): SourceFile[] {
    return files.filter(({ path, contents }) => this.#starter.get(path) !== contents);
  }

  read(path: string): string | undefined {
    return this.#files.get(path);
  }

  /** Gives the reason if it cannot. */
  write(file: SourceFile): string | undefined {
    const problem = filesProblem(this.changed([...this.files().filter(({ path }) => path !== file.path), file]));
    if (problem) return problem;
    this.#files.set(file.path, file.contents);
    this.touched = true;
    return undefined;
  }

  remove(path: string): void {
    if (this.#files.delete(path)) this.touched = true;
  }

  /** About how much a walk over it costs. */
  get size(): number {
    return [...this.#files].reduce((total, [path, contents]) => total + 64 + path.length + (contents.length >> 4), 0);
  }
}
