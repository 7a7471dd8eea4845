/** One check of a version, against a fixed number of the tree's tapes. */
export interface CheckKey {
  tree: string;
  node: string;
  tapes: number;
}

/** A queue message. It is only a hint to claim the version, so one that is repeated or late does no harm. */
export type CheckMessage = CheckKey;
