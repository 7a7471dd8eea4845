import { type Envelope, seal, signingText } from '../schema/envelope.ts';
import { PetriError } from '../schema/errors.ts';
import type { SourceFile } from '../schema/fields.ts';
import type { Signer } from '../schema/keys.ts';
import type { Message } from '../schema/messages.ts';
import { type ObjectSource, type PetriObject, readObject, readVersionFiles } from '../schema/objects.ts';
import { type MergeRequest, Prepared, type PrepareRequest, type ProposalRequest } from '../schema/requests.ts';
import { Trace } from '../schema/trace.ts';
import * as views from '../schema/views.ts';
import { draftChild } from '../tree/rules/submission.ts';
import { requireTrace } from '../tree/views/traces.ts';
import { type ClientOptions, Connection } from './connection.ts';

const PAGE = 1000;

function query(fields: Record<string, string | number | undefined>): string {
  const given = Object.entries(fields).flatMap(([name, value]) => (value === undefined ? [] : [[name, String(value)]]));
  return given.length > 0 ? `?${new URLSearchParams(given)}` : '';
}

/** A name as one path segment. A URL would resolve a name of dots away, so those are refused. */
function segment(name: string, what: string): string {
  if (/^\.*$/.test(name)) throw new PetriError('bad-input', `${JSON.stringify(name)} is not a ${what}.`);
  return encodeURIComponent(name.toWellFormed());
}

const treePath = (tree: string): string => `/v1/trees/${segment(tree, "tree's name")}`;
const versionPath = (tree: string, ref: string): string => `${treePath(tree)}/versions/${segment(ref, 'version id')}`;

/**
 * A typed client for a Petri server. A `ref` is a version's id, a unique prefix, its number, `root` or `head`.
 * @example
 * ```ts
 * import { PetriClient } from 'petri';
 * const client = new PetriClient({ url: 'https://petri.example.com' });
 * console.log((await client.digest('petri-main')).text);
 * ```
 */
export class PetriClient {
  readonly connection: Connection;

  constructor(options: ClientOptions) {
    this.connection = new Connection(options);
  }

  host(): Promise<views.HostView> {
    return this.connection.json(views.HostView, '/v1/host');
  }

  async trees(after?: string): Promise<views.TreeListing[]> {
    const { trees, next } = await this.connection.json(views.TreePage, `/v1/trees${query({ after, limit: PAGE })}`);
    return next === undefined ? trees : [...trees, ...(await this.trees(next))];
  }

  tree(tree: string): Promise<views.TreeView> {
    return this.connection.json(views.TreeView, treePath(tree));
  }

  digest(tree: string, options: { maxTokens?: number; at?: number } = {}): Promise<views.DigestAnswer> {
    return this.connection.json(views.DigestAnswer, `${treePath(tree)}/digest.json${query(options)}`);
  }

  async versions(tree: string, options: { status?: views.Status; after?: number } = {}): Promise<views.VersionView[]> {
    const path = `${treePath(tree)}/versions${query({ ...options, limit: PAGE })}`;
    const { versions, next } = await this.connection.json(views.VersionPage, path);
    return next === undefined ? versions : [...versions, ...(await this.versions(tree, { ...options, after: next }))];
  }

  /** `wait` is in seconds. */
  version(
    tree: string,
    ref: string,
    options: { wait?: number; until?: 'check' | 'verdict' } = {},
  ): Promise<views.VersionDetail> {
    return this.connection.json(views.VersionDetail, versionPath(tree, ref) + query(options));
  }

  /** The version, once the host has no check of it left to make. */
  async checked(tree: string, ref: string): Promise<views.VersionDetail> {
    const version = await this.version(tree, ref, { wait: 30 });
    return version.checkDue ? this.checked(tree, version.id) : version;
  }

  /** A version's files, checked against its id. */
  async files(tree: string, ref: string): Promise<SourceFile[]> {
    return readVersionFiles(this.objects, (await this.version(tree, ref)).id);
  }

  /** A version's change from its parent, or from the version `from`. */
  async diff(tree: string, ref: string, from?: string): Promise<string> {
    return this.connection.text(`${versionPath(tree, ref)}/diff${query({ from })}`);
  }

  /** Version `b` against version `a`, on the public tasks. */
  compare(tree: string, a: string, b: string): Promise<views.ComparisonView> {
    const path = `${treePath(tree)}/compare/${segment(a, 'version id')}/${segment(b, 'version id')}`;
    return this.connection.json(views.ComparisonView, path);
  }

  frontier(tree: string): Promise<views.FrontierView> {
    return this.connection.json(views.FrontierView, `${treePath(tree)}/frontier`);
  }

  /** The patch that joins two versions' changes. It records nothing. */
  merge(tree: string, request: MergeRequest): Promise<views.MergeView> {
    return this.connection.json(views.MergeView, `${treePath(tree)}/merges/prepare`, request);
  }

  /** `id` is the `trace` of one of a version's failures. */
  trace(id: string): Promise<Trace> {
    return readObject(this.objects, id, Trace);
  }

  /** The steps of a version's runs of one public task: `failures`, and from format 3 on `passes`. */
  async taskTrace(tree: string, ref: string, task: string): Promise<Trace> {
    return requireTrace(this.objects, await this.version(tree, ref), task);
  }

  /** The entries after a seq, as the server's own lines. Nothing in them is checked. */
  async *log(tree: string, after = 0): AsyncGenerator<string> {
    for (let from = after; ; from += PAGE) {
      const text = await this.connection.text(`${treePath(tree)}/log${query({ after: from, limit: PAGE })}`);
      const lines = text.split('\n').filter((line) => line !== '');
      yield* lines;
      if (lines.length < PAGE) return;
    }
  }

  async checkpoints(tree: string, after?: number): Promise<views.Anchor[]> {
    const path = `${treePath(tree)}/checkpoints${query({ after, limit: PAGE })}`;
    const { checkpoints, next } = await this.connection.json(views.AnchorPage, path);
    return next === undefined ? checkpoints : [...checkpoints, ...(await this.checkpoints(tree, next))];
  }

  /** An object's text, unchecked, or nothing if the server lacks it. */
  readonly objects: ObjectSource = (id) =>
    this.connection.text(`/v1/objects/${segment(id, 'object id')}`).catch((error: unknown) => {
      if (error instanceof PetriError && error.code === 'not-found') return undefined;
      throw error;
    });

  post(envelope: Envelope, objects: readonly PetriObject[] = []): Promise<views.Receipt> {
    const { type, tree } = envelope.body;
    return this.connection.json(views.Receipt, type === 'TreeCreated' ? '/v1/trees' : `${treePath(tree)}/entries`, {
      envelope,
      objects,
    });
  }

  /** Signs and posts a message. One with no `genesis` gets that of this server's tree. */
  async append(signer: Signer, body: Message, objects: readonly PetriObject[] = []): Promise<views.Receipt> {
    if (body.type === 'TreeCreated') return this.post(await seal(signer, body), objects);
    const genesis = body.genesis ?? (await this.tree(body.tree)).genesis;
    return this.post(await seal(signer, genesis === undefined ? body : { ...body, genesis }), objects);
  }

  prepare(tree: string, request: PrepareRequest): Promise<Prepared> {
    return this.connection.json(Prepared, `${treePath(tree)}/proposals/prepare`, request);
  }

  submit(tree: string, request: ProposalRequest): Promise<views.Receipt> {
    return this.connection.json(views.Receipt, `${treePath(tree)}/proposals`, request);
  }

  /** Signs and submits a proposal. It works out the text to sign itself, so a server cannot get anything else signed. */
  async propose(
    tree: string,
    signer: Signer,
    proposal: Omit<PrepareRequest, 'author'>,
  ): Promise<views.Receipt & { id: string }> {
    const [{ bench, genesis, format }, { id: parent }, other] = await Promise.all([
      this.tree(tree),
      this.version(tree, proposal.parent),
      proposal.merges === undefined ? undefined : this.version(tree, proposal.merges),
    ]);
    const submission = { genesis, ...proposal, author: signer.pub, parent, merges: other?.id };
    const { body } = draftChild({ tree, bench, format }, submission, await readVersionFiles(this.objects, parent));
    return {
      ...(await this.submit(tree, { ...submission, sig: await signer.sign(signingText(body)) })),
      id: body.node,
    };
  }
}
