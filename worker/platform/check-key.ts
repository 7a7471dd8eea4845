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
