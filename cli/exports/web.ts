// The package's main export in a browser or a worker: the part that uses web-standard APIs alone.

export { PetriClient } from '../../client/client.ts';
export type { ClientOptions } from '../../client/connection.ts';
export type { Entry, Envelope } from '../../schema/envelope.ts';
export { type ErrorCode, PetriError } from '../../schema/errors.ts';
export type { Area, SourceFile } from '../../schema/fields.ts';
export { randomSeed, type Signer, signerFromSeed } from '../../schema/keys.ts';
export type { Message } from '../../schema/messages.ts';
export type { Prepared, PrepareRequest, ProposalRequest } from '../../schema/requests.ts';
export type { Trace } from '../../schema/trace.ts';
export type {
  Anchor,
  Confirmation,
  DigestAnswer,
  HostView,
  Receipt,
  ReplicationView,
  Status,
  StatusCode,
  TreeListing,
  TreeView,
  VersionDetail,
  VersionView,
} from '../../schema/views.ts';
