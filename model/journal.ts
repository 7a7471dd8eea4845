// Keeps each reply that was paid for, from the moment that it arrives. For Node only.
//
// A journal is a folder with one file for each slot. So it opens at once however large it is, any number of processes
// can share it, and two are joined by copying one into the other. A file only grows, by one write at a time, which
// outlives a kill with no fsync. Its lines are replies, and the turns of those who mean to buy one.
import { createCipheriv, createDecipheriv, createHash, createHmac, randomBytes, randomUUID } from 'node:crypto';
import { appendFileSync, existsSync, mkdirSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { z } from 'zod';
import { ModelId } from '../schema/fields.ts';
import { slotKey } from '../schema/slots.ts';
import { Reply, type Slot } from '../schema/tape.ts';
import { tryLock } from './lock.ts';
import type { Bought } from './tape.ts';

/** `at` is when the reply arrived, in milliseconds. */
const Line = z.object({ at: z.number(), model: ModelId, reply: Reply });
type Line = z.infer<typeof Line>;

const POLL_MS = 50;
const CIPHER = 'aes-256-gcm';
const NONCE_BYTES = 12;
const TAG_BYTES = 16;

export function encrypt(key: Buffer, plain: Buffer): Buffer {
  const nonce = randomBytes(NONCE_BYTES);
  const cipher = createCipheriv(CIPHER, key, nonce);
  return Buffer.concat([nonce, cipher.update(plain), cipher.final(), cipher.getAuthTag()]);
}

export function decrypt(key: Buffer, bytes: Buffer): Buffer {
  const cipher = createDecipheriv(CIPHER, key, bytes.subarray(0, NONCE_BYTES)).setAuthTag(bytes.subarray(-TAG_BYTES));
  return Buffer.concat([cipher.update(bytes.subarray(NONCE_BYTES, -TAG_BYTES)), cipher.final()]);
}

const linesOf = (path: string): string[] => (existsSync(path) ? readFileSync(path, 'utf8').split('\n') : []);

/** The line break comes first, so that a line which a crash tore cannot spoil the next. */
const append = (path: string, line: string): void => appendFileSync(path, `\n${line}`, { mode: 0o600 });

export class Journal {
  readonly folder: string;
  readonly #keys: { names: Buffer; lines: Buffer } | undefined;
  readonly #id = randomUUID();
  /** Held from the first turn on, to show other processes that this one lives. */
  #unlock: (() => void) | undefined;
  #turns = 0;

  /** With `secret`, which must be as hard to guess as a key, the files show neither a reply nor a request's id. */
  constructor(folder: string, secret?: string) {
    const keyFor = (use: string, from: string): Buffer => createHmac('sha256', from).update(use).digest();
    this.folder = folder;
    if (secret) this.#keys = { names: keyFor('petri/journal/names', secret), lines: keyFor('petri/journal', secret) };
    mkdirSync(folder, { recursive: true, mode: 0o700 });
  }

  /** The slot's replies, in the order that they arrived. */
  get(slot: Slot): Bought[] {
    return this.#read(this.#pathOf(slot));
  }

  /** Every reply, in the order that they arrived. */
  all(): Bought[] {
    return this.#files()
      .flatMap((path) => this.#read(path))
      .sort((a, b) => a.at - b.at);
  }

  save({ model, reply }: Bought): void {
    const text = JSON.stringify({ at: performance.timeOrigin + performance.now(), model, reply });
    append(
      this.#pathOf(reply),
      `=${this.#keys ? encrypt(this.#keys.lines, Buffer.from(text)).toString('base64') : text}`,
    );
  }

  /** Runs `work` once no other process, and no other caller in this one, is at work on the slot. */
  async inTurn<T>(slot: Slot, signal: AbortSignal, work: () => Promise<T>): Promise<T> {
    this.#unlock ??= tryLock(this.#lockOf(this.#id));
    const path = this.#pathOf(slot);
    const turn = `${this.#id} ${++this.#turns}`;
    append(path, `+${turn}`);
    try {
      for (; this.#isBehind(path, turn); await sleep(POLL_MS)) signal.throwIfAborted();
      return await work();
    } finally {
      append(path, `-${turn}`);
    }
  }

  /** Forgets every other slot. Only for a journal that no other process has open. */
  keepOnly(slots: readonly Slot[]): void {
    const kept = new Set(slots.map((slot) => this.#pathOf(slot)));
    for (const path of this.#files()) if (!kept.has(path)) rmSync(path);
  }

  close(): void {
    this.#unlock?.();
    this.#unlock = undefined;
    rmSync(this.#lockOf(this.#id), { force: true });
  }

  #isBehind(path: string, turn: string): boolean {
    const lines = linesOf(path);
    return lines
      .slice(0, lines.indexOf(`+${turn}`))
      .some((line) => line.startsWith('+') && !lines.includes(`-${line.slice(1)}`) && this.#lives(line.slice(1, 37)));
  }

  #lives(id: string): boolean {
    if (id === this.#id) return true;
    if (!existsSync(this.#lockOf(id))) return false;
    const unlock = tryLock(this.#lockOf(id));
    unlock?.();
    return !unlock;
  }

  /** A line that a crash tore is left out. */
  #read(path: string): Line[] {
    return linesOf(path).flatMap((line) => {
      if (!line.startsWith('=')) return [];
      try {
        const text = line.slice(1);
        return [
          Line.parse(JSON.parse(this.#keys ? String(decrypt(this.#keys.lines, Buffer.from(text, 'base64'))) : text)),
        ];
      } catch {
        return [];
      }
    });
  }

  #files(): string[] {
    return readdirSync(this.folder).flatMap((name) => (name.endsWith('.reply') ? join(this.folder, name) : []));
  }

  #pathOf(slot: Slot): string {
    const hash = this.#keys ? createHmac('sha256', this.#keys.names) : createHash('sha256');
    return join(this.folder, `${hash.update(slotKey(slot)).digest('hex')}.reply`);
  }

  #lockOf(id: string): string {
    return join(this.folder, `${id.replace(/[^\w-]/g, '')}.lock`);
  }
}
