import type { SourceFile } from '../../schema/fields.ts';
import { benchFiles, loadDraft } from './import/draft.ts';
import { draftRecords } from './import/records.ts';

export interface Imported {
  /** Every task folder's files. */
  files: SourceFile[];
  tasks: number;
  references: number;
}

/** Turns a public benchmark's task file into task folders, without running anything. */
export function importTasks(text: string, name: string): Imported {
  const drafts = draftRecords(text, name);
  const references = drafts.map(loadDraft).filter(({ reference }) => reference).length;
  return { files: benchFiles(drafts), tasks: drafts.length, references };
}
