import { join } from 'node:path';
import { PetriClient } from '../../client/client.ts';
import { onlyTree } from '../../client/only-tree.ts';
import { workerSandbox } from '../../client/sandbox.ts';
import type { Sandbox } from '../../sandbox/api.ts';
import { PetriError } from '../../schema/errors.ts';
import { shortId } from '../../schema/ids.ts';
import type { Signer } from '../../schema/keys.ts';
import { caveatsOf } from '../../tree/views/trust.ts';
import { AuditedTree } from '../../verifier/audited-tree.ts';
import { ensureIdentity, keyPath, lastMade, noteMade, rememberedTree } from '../files/home.ts';
import { LocalConnection } from '../local/connection.ts';
import {
  hasLedger,
  lastArrival,
  noteArrival,
  openStateFolder,
  requireWritableState,
  startScratchServer,
  stateFolder,
} from '../local/state-folder.ts';
import { note, printJson, printText } from '../print/output.ts';

export interface GlobalOptions {
  url?: string;
  tree?: string;
  json?: boolean;
}

function parseUrl(text: string): string {
  const url = URL.parse(text.trim());
  if (!url || !/^https?:$/.test(url.protocol) || url.username || url.password || url.search || url.hash) {
    throw new PetriError(
      'bad-input',
      "--url must be a server's base URL, such as https://petri.example.com. A token goes in PETRI_READ_TOKEN.",
    );
  }
  return url.href.replace(/\/+$/, '');
}

export const sparePaths = (tree: string): { label: string; path: string }[] =>
  ['spare-1', 'spare-2'].map((label) => ({
    label,
    path: join(stateFolder(), 'solo', `${encodeURIComponent(tree)}.${label}.json`),
  }));

/** What one command works with. Each part starts when it is first used. */
export class Session {
  /** Absent for the local ledger. */
  readonly url: string | undefined;
  readonly json: boolean;
  /** The tree that the user named, if any. */
  readonly namedTree: string | undefined;
  readonly client: PetriClient;
  readonly #ledger = new LocalConnection(
    () => {
      this.#ledgerInUse = true;
      return openStateFolder(stateFolder());
    },
    () => requireWritableState(stateFolder()),
  );
  readonly #scratch = new LocalConnection(startScratchServer);
  readonly #extra: LocalConnection[] = [];
  #ledgerInUse = false;
  #announced: string | undefined;

  constructor({ url, tree, json = false }: GlobalOptions) {
    this.url = url ? parseUrl(url) : undefined;
    this.json = json;
    this.namedTree = tree || undefined;
    this.client = this.url
      ? new PetriClient({ url: this.url, token: process.env.PETRI_READ_TOKEN?.trim() })
      : this.#ledger.client;
  }

  /** A client that may call the admin routes. */
  admin(): PetriClient {
    if (!this.url) return this.client;
    const token = process.env.PETRI_ADMIN_TOKEN?.trim();
    if (!token)
      throw new PetriError('unauthorized', `This needs the admin token of ${this.url}. Set PETRI_ADMIN_TOKEN.`);
    return new PetriClient({ url: this.url, token });
  }

  /** Always on this machine, whatever `--url` says: the local ledger's worker if it is in use, or else one of its own. */
  sandbox(): Sandbox {
    return workerSandbox((this.#ledgerInUse ? this.#ledger : this.#scratch).client.connection);
  }

  /** In a worker of its own, so it can run while another is busy. */
  newSandbox(): Sandbox {
    const worker = new LocalConnection(startScratchServer);
    this.#extra.push(worker);
    return workerSandbox(worker.client.connection);
  }

  /** Whether there is a ledger to read. Reading never makes a state folder. */
  get hasLedger(): boolean {
    return this.url !== undefined || hasLedger(stateFolder());
  }

  #noTrees(): PetriError {
    const where = this.url ?? `The local ledger (${stateFolder()})`;
    return new PetriError(
      'not-found',
      `${where} has no trees. Run \`petri demo\` for a sample, \`petri init NAME\` for your own, or pass --url.`,
    );
  }

  requireLedger(): void {
    if (!this.hasLedger) throw this.#noTrees();
  }

  /** The tree that the user named, or else `preferred`, the only tree, or the last one made here. */
  async treeName(preferred?: string): Promise<string> {
    this.requireLedger();
    const name = this.namedTree ?? preferred;
    if (name) return name;
    const trees = await this.client.trees();
    if (trees.length === 0) throw this.#noTrees();
    const last = this.url ? lastMade(this.url) : lastArrival(stateFolder(), trees);
    if (trees.length === 1 || !last || !trees.some(({ tree }) => tree === last))
      return onlyTree(trees, 'Choose one with --tree.');
    if (this.#announced !== last) note(`Using ${last}, the last of ${trees.length} trees. --tree chooses another.`);
    this.#announced = last;
    return last;
  }

  /** Makes a tree that was just restored the one that later commands mean. */
  noteRestored(tree: string): void {
    if (this.url) noteMade(this.url, tree);
    else noteArrival(stateFolder(), tree);
  }

  /** The tree's log, audited here. A remote tree must extend what this user saw of it before. */
  audit(tree: string): Promise<AuditedTree> {
    return AuditedTree.open(this.client, tree, this.url ? rememberedTree(this.url, tree) : undefined);
  }

  /** The key at `path`, by default the user's own. One that has to be made is announced. */
  async signer(label = 'default', path = keyPath()): Promise<Signer> {
    const { signer, created } = await ensureIdentity(label, path);
    if (created) note(`Made a new key, ${shortId(signer.pub)}, in ${path}.`);
    return signer;
  }

  /** A solo tree's spare keys, which are kept in the state folder. */
  spareSigners(tree: string): Promise<Signer[]> {
    return Promise.all(sparePaths(tree).map(({ label, path }) => this.signer(label, path)));
  }

  /** The command's result: `value` with --json, and otherwise the text. */
  print(value: unknown, text: () => string): void {
    if (this.json) printJson(value);
    else printText(text());
  }

  /** Follows a result with those of a tree's lines about trust that bear on it. */
  caveats(trust: readonly string[], claim: 'score' | 'verdict'): void {
    for (const line of caveatsOf(trust, claim === 'verdict' && this.url ? 'hosted verdict' : claim)) note(line);
  }

  async close(): Promise<void> {
    await Promise.all([this.#ledger, this.#scratch, ...this.#extra].map((worker) => worker.close()));
  }
}
