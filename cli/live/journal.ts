// Replies that were paid for and are not on the tape yet.
import { appendFileSync, existsSync, mkdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { Reply } from '../../schema/tape.ts';
import { homeFolder } from '../files/home.ts';
import { tryLock } from '../local/lock.ts';

function parseLine(line: string): Reply[] {
  try {
    return [Reply.parse(JSON.parse(line))];
  } catch {
    return [];
  }
}

export class Journal {
  readonly path: string;
  readonly close: () => void;

  constructor(path: string, unlock: () => void) {
    this.path = path;
    this.close = unlock;
  }

  /**
   * `origin` is a tree's first chain value, which no other tree shares, even under the same name. One command has a
   * journal at a time, so that a user's two commands never both pay for a reply.
   */
  static async open(origin: string): Promise<Journal> {
    const folder = join(homeFolder(), 'journals');
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    for (; ; await sleep(200)) {
      const unlock = tryLock(join(folder, `${origin}.lock`));
      if (unlock) return new Journal(join(folder, `${origin}.jsonl`), unlock);
    }
  }

  /** A line that a crash tore is left out. */
  read(): Reply[] {
    return existsSync(this.path) ? readFileSync(this.path, 'utf8').split('\n').flatMap(parseLine) : [];
  }

  /** On disk when this returns. The line break comes first, so that a torn line cannot spoil the next. */
  readonly save = (reply: Reply): void =>
    appendFileSync(this.path, `\n${JSON.stringify(reply)}`, { mode: 0o600, flush: true });

  clear(): void {
    rmSync(this.path, { force: true });
  }
}
