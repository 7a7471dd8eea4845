import { DurableObject } from 'cloudflare:workers';
import { LedgerStorage, type LocalSql } from '../../db/ledger-storage.ts';
import { Ledger } from '../../ledger/ledger.ts';
import { answerCall } from '../../ledger/remote.ts';
import type { LedgerAnswer } from '../../platform/platform.ts';
import { createPlatform, type Env } from './platform.ts';

/** Cloudflare runs one instance for each tree, so the `Ledger` inside is the tree's only writer. */
export class LedgerObject extends DurableObject<Env> {
  #ledger: Ledger | undefined;
  #alarmAt = Number.POSITIVE_INFINITY;

  #open(tree: string): Ledger {
    if (this.#ledger) return this.#ledger;
    const { storage } = this.ctx;
    const sql: LocalSql = {
      run: (query, ...params) => storage.sql.exec(query, ...params).toArray(),
      transaction: (work) => storage.transactionSync(work),
      sync: () => storage.sync(),
    };
    this.#ledger = new Ledger(tree, {
      ...createPlatform(this.env),
      storage: new LedgerStorage(sql, tree),
      wakeAt: (time) => this.#wakeAt(tree, time),
    });
    return this.#ledger;
  }

  async #wakeAt(tree: string, time: number): Promise<void> {
    if (time >= this.#alarmAt) return;
    this.#alarmAt = time;
    this.ctx.storage.kv.put('tree', tree);
    await this.ctx.storage.setAlarm(time).catch((error: unknown) => {
      this.#alarmAt = Number.POSITIVE_INFINITY;
      throw error;
    });
  }

  call(tree: string, method: string, args: unknown[]): Promise<LedgerAnswer> {
    return answerCall(this.#open(tree), method, args);
  }

  /** The most frequent call travels as JSON text, which costs less to pass between isolates than objects do. */
  append(tree: string, appends: string[]): Promise<string[]> {
    return Promise.all(appends.map(async (args) => JSON.stringify(await this.call(tree, 'append', JSON.parse(args)))));
  }

  override async alarm(): Promise<void> {
    this.#alarmAt = Number.POSITIVE_INFINITY;
    const tree = this.ctx.storage.kv.get<string>('tree');
    if (tree) await this.#open(tree).tick();
  }
}
