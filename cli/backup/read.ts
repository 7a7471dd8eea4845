// A log or an export on disk. Neither its entries nor its objects are kept in memory.

import { readSync } from 'node:fs';
import type { FileHandle } from 'node:fs/promises';
import type { z } from 'zod';
import { PetriError } from '../../schema/errors.ts';
import type { ObjectSource } from '../../schema/objects.ts';
import { oneLine } from '../../schema/text.ts';
import { plural } from '../../schema/words.ts';
import { type AuditResult, auditLog } from '../../tree/audit/audit.ts';
import { progress } from '../print/output.ts';
import { End, FORMAT, Header, OBJECT_START } from './format.ts';
import { linesOf, openPlain } from './lines.ts';
import { DiskIds, DiskLog } from './scratch.ts';

export function lineAs<T>(schema: z.ZodType<T>, line: string | undefined): T | undefined {
  try {
    return schema.parse(JSON.parse(line ?? ''));
  } catch {
    return undefined;
  }
}

export class TreeFile {
  readonly path: string;
  readonly lines = new DiskLog();
  /** Absent for a bare log. */
  header: z.infer<typeof Header> | undefined;
  readonly #file: FileHandle;
  readonly #places = new DiskIds();
  #objectLines = 0;
  #end: End['end'] | undefined;
  #afterEnd: number | undefined;

  constructor(path: string, file: FileHandle) {
    this.path = path;
    this.#file = file;
  }

  static async read<T>(path: string, use: (file: TreeFile) => Promise<T>): Promise<T> {
    const file = new TreeFile(path, await openPlain(path));
    try {
      await file.#index();
      return await use(file);
    } finally {
      await file.#file.close();
    }
  }

  async #index(): Promise<void> {
    for await (const { bytes, offset, number } of linesOf(this.#file, this.path)) {
      const [start, id] = (this.header && OBJECT_START.exec(bytes.toString('latin1', 0, 100))) ?? [];
      if (start && id && !this.#end) {
        // A line that does not close is damaged, and keeping its last byte makes the audit say so.
        const length = bytes.length - start.length - (bytes.at(-1) === '}'.charCodeAt(0) ? 1 : 0);
        this.#places.add(id, { offset: offset + start.length, length });
        this.#objectLines++;
      } else this.#add(bytes.toString(), number);
    }
  }

  /** Bytes that are not UTF-8 must reach the audit, which names the entry that holds them. */
  #add(line: string, number: number): void {
    if (line.trim() === '') return;
    if (this.#end) this.#afterEnd ??= number;
    else if (this.header && line.startsWith('{"end"')) this.#end = lineAs(End, line)?.end;
    else if (this.header || this.lines.length > 0 || !this.#readHeader(line)) this.lines.push(line);
  }

  #readHeader(line: string): boolean {
    this.header = lineAs(Header, line);
    if (!this.header || this.header.protocol === FORMAT) return this.header !== undefined;
    throw new PetriError(
      'environment',
      `${this.path} is in format ${oneLine(this.header.protocol, 40)}, and this build reads ${FORMAT}. Upgrade Petri.`,
    );
  }

  /** An object's text, unchecked. */
  body(id: string): string | undefined {
    const place = this.#places.placeOf(id);
    if (!place) return undefined;
    const bytes = Buffer.alloc(place.length);
    readSync(this.#file.fd, bytes, 0, place.length, place.offset);
    return bytes.toString();
  }

  readonly source: ObjectSource = async (id) => this.body(id);

  /** What the header and the end marker say that a sound log does not bear out. */
  #frameProblem({ entries, head, state }: AuditResult, objects: number): string | undefined {
    if (this.#afterEnd) return `${this.path} goes on after its end marker, at line ${this.#afterEnd}.`;
    if (this.header?.tree !== state?.settings.tree)
      return `The header of ${this.path} names another tree than its log.`;
    if (this.#end?.entries !== entries || this.#end.head !== head)
      return `The log ends at entry ${entries}, which is not the head that the end marker of ${this.path} names.`;
    if (this.#end.objects === objects && this.#objectLines === objects) return undefined;
    return `${this.path} holds ${plural(this.#objectLines, 'object')}. Its log names ${objects}, and its end marker ${this.#end.objects}.`;
  }

  /** For an export, also counts the sound objects that its log names, and gives the ids of all that it names. */
  async audit(): Promise<AuditResult & { objects?: number; named?: Iterable<string> }> {
    const show = progress('Checking entries');
    const onEntry = (seq: number): void => show(seq, this.lines.length);
    if (!this.header) return auditLog(this.lines, undefined, onEntry);
    const named = new DiskIds();
    let objects = 0;
    const result = await auditLog(this.lines, this.source, onEntry, () => void objects++, named);
    const frame = this.#end
      ? result.ok && this.#frameProblem(result, objects)
      : `${this.path} is cut short: it has no end marker. Copy or export it again.`;
    const problems = frame ? [frame, ...result.problems] : result.problems;
    return { ...result, objects, named, ok: problems.length === 0, problems };
  }
}
