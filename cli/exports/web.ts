// The package's main export in a browser or a worker: the part that uses web-standard APIs alone.
import type * as envelope from '../../schema/envelope.ts';
import type * as errors from '../../schema/errors.ts';
import type * as fields from '../../schema/fields.ts';
import type * as messages from '../../schema/messages.ts';
import type * as requests from '../../schema/requests.ts';
import type * as trace from '../../schema/trace.ts';
import type * as views from '../../schema/views.ts';

export { PetriClient } from '../../client/client.ts';
export type { ClientOptions } from '../../client/connection.ts';
export { PetriError } from '../../schema/errors.ts';
export { randomSeed, type Signer, signerFromSeed } from '../../schema/keys.ts';

/**
 * One line of a tree's log.
 * @example for await (const line of client.log('petri-main')) console.log((JSON.parse(line) as Entry).seq);
 */
export type Entry<Body = Message> = envelope.Entry<Body>;

/**
 * A message with its key and signature.
 * @example const signedBy = ({ pub, body }: Envelope): string => `${pub} signed ${body.type}`;
 */
export type Envelope<Body = Message> = envelope.Envelope<Body>;

/**
 * All that can be signed into a log.
 * @example const isVersion = (body: Message): boolean => body.type === 'NodeSubmitted';
 */
export type Message = messages.Message;

/**
 * Why a call failed, for a program to test.
 * @example const worthRetrying: ErrorCode[] = ['rate-limited', 'unavailable'];
 */
export type ErrorCode = errors.ErrorCode;

/**
 * The part of a harness that an idea changes.
 * @example const area: Area = 'prompt';
 */
export type Area = fields.Area;

/**
 * One file of a version.
 * @example const files: SourceFile[] = await client.files('petri-main', 'head');
 */
export type SourceFile = fields.SourceFile;

/**
 * A proposal that is not yet signed.
 * @example const request: PrepareRequest = { ...idea, author: signer.pub, parent: 'head', files };
 */
export type PrepareRequest = requests.PrepareRequest;

/**
 * A proposal's body, and the text to sign for it.
 * @example const { body, sign }: Prepared = await client.prepare('petri-main', request);
 */
export type Prepared = requests.Prepared;

/**
 * A signed proposal.
 * @example const signed: ProposalRequest = { ...prepared.body, sig: await signer.sign(prepared.sign) };
 */
export type ProposalRequest = requests.ProposalRequest;

/**
 * Where an entry went in the log.
 * @example const { seq }: Receipt = await client.propose('petri-main', signer, { ...idea, parent: 'head', files });
 */
export type Receipt = views.Receipt;

/**
 * A version's runs of one task.
 * @example const { failures, passes }: Trace = await client.taskTrace('petri-main', 'head', 'fix-mean');
 */
export type Trace = trace.Trace;

/**
 * A checkpoint of a log on Hedera.
 * @example const anchors: Anchor[] = await client.checkpoints('petri-main');
 */
export type Anchor = views.Anchor;

/**
 * An ancestor that has not won, and whose edit a version was built on.
 * @example const edits: CarriedEdit[] = (await client.version('petri-main', 'head')).carries ?? [];
 */
export type CarriedEdit = views.CarriedEdit;

/**
 * A version's look at the sealed tasks.
 * @example const look: Confirmation | undefined = (await client.version('petri-main', 'head')).confirmation;
 */
export type Confirmation = views.Confirmation;

/**
 * What won, what failed and what nobody has tried.
 * @example const { text }: DigestAnswer = await client.digest('petri-main');
 */
export type DigestAnswer = views.DigestAnswer;

/**
 * What a server says of itself.
 * @example const { key, readOnly }: HostView = await client.host();
 */
export type HostView = views.HostView;

/**
 * A version's run on fresh replies.
 * @example const again: ReplicationView[] = (await client.version('petri-main', 'head')).replications;
 */
export type ReplicationView = views.ReplicationView;

/**
 * How a version stands.
 * @example const status: Status = (await client.version('petri-main', 'n001')).status;
 */
export type Status = views.Status;

/**
 * Why it stands so.
 * @example const needsRecording = (code: StatusCode): boolean => code === 'NOT_SCORED';
 */
export type StatusCode = views.StatusCode;

/**
 * A tree, in a server's list.
 * @example const trees: TreeListing[] = await client.trees();
 */
export type TreeListing = views.TreeListing;

/**
 * A tree's terms, root and head.
 * @example const { head, looksLeft }: TreeView = await client.tree('petri-main');
 */
export type TreeView = views.TreeView;

/**
 * A version, with its tasks and failures.
 * @example const { reason, failures }: VersionDetail = await client.version('petri-main', 'n001');
 */
export type VersionDetail = views.VersionDetail;

/**
 * A version, in a list.
 * @example const wins: VersionView[] = await client.versions('petri-main', { status: 'accepted' });
 */
export type VersionView = views.VersionView;
