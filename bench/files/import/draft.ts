import type { SourceFile } from '../../../schema/fields.ts';
import { sortFiles } from '../../../schema/ids.ts';
import { type AnyDraft, Folder } from '../folder.ts';
import type { WrittenManifest } from '../manifest.ts';
import { isStray } from '../paths.ts';
import { type BenchTask, loadTask } from '../tasks.ts';

/** A code task's folder that is not written yet. */
export interface TaskDraft extends AnyDraft {
  manifest: WrittenManifest;
}

export interface LeftOut {
  taskId: string;
  why: string;
}

const WINDOWS_DEVICE = /^(con|prn|aux|nul|com\d|lpt\d)$/i;

const filesOf = ({ manifest, files }: AnyDraft): SourceFile[] => [
  { path: 'task.json', contents: `${JSON.stringify(manifest, null, 2)}\n` },
  ...files,
];

/** The task that the folder will hold. This applies a task's limits before anything is written. */
export function loadDraft(draft: TaskDraft): BenchTask {
  return loadTask(new Folder(`${draft.manifest.id}/`, sortFiles(filesOf(draft))));
}

/** A name that every disk accepts, and that differs from those taken even where case does not count. */
function claimFolder(id: string, taken: Set<string>): string {
  const words = id.normalize('NFKC').match(/[\p{L}\p{N}_]+/gu) ?? ['task'];
  const plain = [...words.join('-')].slice(0, 60).join('');
  const base = WINDOWS_DEVICE.test(plain) || isStray(plain) ? `task-${plain}` : plain;
  const folded = (folder: string): string => folder.toUpperCase().toLowerCase();
  let folder = base;
  for (let n = 2; taken.has(folded(folder)); n++) folder = `${base}-${n}`;
  taken.add(folded(folder));
  return folder;
}

/** A bench folder's files. */
export function benchFiles(drafts: readonly AnyDraft[]): SourceFile[] {
  const taken = new Set<string>();
  return drafts.flatMap((draft) => {
    const folder = claimFolder(draft.manifest.id, taken);
    return filesOf(draft).map(({ path, contents }) => ({ path: `${folder}/${path}`, contents }));
  });
}
