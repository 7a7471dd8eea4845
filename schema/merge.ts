import type { SourceFile } from './fields.ts';
import type { Files } from './patch.ts';

/** What a merge adds to a version's parent: the other version's files, and those of their common ancestor. */
export interface MergeSides {
  base: Files;
  other: Files;
}

/** Lines that both sides changed, each in its own way. */
export interface Conflict {
  ours: string;
  theirs: string;
}

export const endingLine = (text: string): string => text.replace(/(?<=[^\n])$/, '\n');

/** Marks a conflict as git does, with each side's version number. */
export const markers =
  (ourName: string, theirName: string) =>
  ({ ours, theirs }: Conflict): string =>
    `<<<<<<< ${ourName}\n${endingLine(ours)}=======\n${endingLine(theirs)}>>>>>>> ${theirName}\n`;

export const hasMarkers = ({ contents }: SourceFile): boolean => /^(<{7}|>{7}) n\d{3,}\r?$/m.test(contents);
