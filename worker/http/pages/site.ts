import { shellWord } from '../../../schema/words.ts';

/** What a page must know of the server that it comes from. */
export interface Site {
  origin: string;
  readOnly: boolean;
  private: boolean;
  /** Set on a page that follows its ledger. It changes whenever the page would. */
  etag?: string;
}

/** A command line that acts on this server, and on the tree if one is named. */
export function petri({ origin }: Site, tree: string | undefined, ...words: string[]): string {
  const target = ['--url', origin, ...(tree === undefined ? [] : ['--tree', tree])];
  return ['petri', ...words, ...target].map(shellWord).join(' ');
}
