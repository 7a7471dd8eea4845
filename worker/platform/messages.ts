// What travels on the two queues.

/** One check of a version, against a fixed number of the tree's tapes. */
export interface CheckKey {
  tree: string;
  node: string;
  tapes: number;
}

/**
 * A queue message. It says only that a tree has work, and the ledger chooses the work when a consumer claims it. So the
 * queue's order decides nothing, and a message that is repeated or late does no harm.
 */
export interface CheckMessage {
  tree: string;
  id: number;
}

/** Work that is done for each tree, by a message of its own. */
export type TreeJob = 'anchor' | 'verify' | 'retry' | 'index';

export type JobMessage =
  /** Sends a message for each tree on one page, and one for the next page. */
  | { job: 'sweep'; of: TreeJob; after: string }
  | { job: TreeJob; tree: string; sentAt: number }
  /** The next piece of a verifier's round. */
  | { job: 'resume'; tree: string; round: Round }
  /** The next steps in moving an earlier release's objects to the bucket. */
  | { job: 'move' }
  | { job: 'probe'; sentAt: number; queue: QueueName };

/** What one piece of a verifier's work hands to the next. */
export interface Round {
  /** Whose lease on the tree it is. */
  holder: string;
  /** The versions that are left. Absent until the log has been audited. */
  versions?: string[];
}

export type QueueMessage = CheckMessage | JobMessage;

export type QueueName = 'checks' | 'jobs';

/** Jobs have a queue of their own, so that a long check holds up no anchoring, and a slow Hedera node no check. */
export function queueOf(message: QueueMessage): QueueName {
  if (!('job' in message)) return 'checks';
  return message.job === 'probe' ? message.queue : 'jobs';
}
