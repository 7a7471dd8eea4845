// Replies that were paid for and are not on the tape yet.
import { appendFileSync, existsSync, mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Bought } from '../../model/tape.ts';
import { ModelId } from '../../schema/fields.ts';
import { Reply } from '../../schema/tape.ts';
import { homeFolder } from '../files/home.ts';
import { tryLock } from '../local/lock.ts';

/** The first release wrote no model, as a tree had only one. */
const Line = Reply.extend({ model: ModelId.optional() });

const lineOf = ({ model, reply }: Bought): string => `\n${JSON.stringify({ ...reply, model })}`;

const ON_DISK = { mode: 0o600, flush: true };

function parseLine(line: string, defaultModel: string): Bought[] {
  try {
    const { model = defaultModel, ...reply } = Line.parse(JSON.parse(line));
    return [{ model, reply }];
  } catch {
    return [];
  }
}

export class Journal {
  readonly path: string;
  readonly close: () => void;
  readonly #defaultModel: string;

  constructor(path: string, unlock: () => void, defaultModel: string) {
    this.#defaultModel = defaultModel;
    this.path = path;
    this.close = unlock;
  }

  /**
   * `origin` is a tree's first chain value, which no other tree shares, even under the same name. One command has a
   * journal at a time, so that a user's two commands never both pay for a reply.
   */
  static async open(origin: string, defaultModel: string): Promise<Journal> {
    const folder = join(homeFolder(), 'journals');
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    for (; ; await sleep(200)) {
      const unlock = tryLock(join(folder, `${origin}.lock`));
      if (unlock) return new Journal(join(folder, `${origin}.jsonl`), unlock, defaultModel);
    }
  }

  /** A line that a crash tore is left out. */
  read(): Bought[] {
    const lines = existsSync(this.path) ? readFileSync(this.path, 'utf8').split('\n') : [];
    return lines.flatMap((line) => parseLine(line, this.#defaultModel));
  }

  /** On disk when this returns. The line break comes first, so that a torn line cannot spoil the next. */
  save(bought: Bought): void {
    appendFileSync(this.path, lineOf(bought), ON_DISK);
  }

  keepOnly(kept: readonly Bought[]): void {
    if (kept.length === 0) rmSync(this.path, { force: true });
    else {
      writeFileSync(`${this.path}.new`, kept.map(lineOf).join(''), ON_DISK);
      renameSync(`${this.path}.new`, this.path);
    }
  }
}
