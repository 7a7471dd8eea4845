import type { Workspace } from '../../../../harness/contract.ts';
import { send } from '../host.ts';
import { ask, sendJson } from './ask.ts';
import { text } from './readers.ts';
import { filePath } from './shapes.ts';

const list = (): string[] => JSON.parse(send('list') ?? '');
const read = (path: string): string | undefined => send('read', filePath(path, 'path'));

/** The host keeps the files, so that it can test them and show what changed. */
export const workspace: Workspace = {
  list,
  read,
  write: (path, contents) =>
    sendJson('write', 'file', { path: filePath(path, 'path'), contents: text(contents, 'contents') }),
  remove: (path) => void send('remove', filePath(path, 'path')),
  files: () => list().map((path) => ({ path, contents: read(path) ?? '' })),
  test: () => ask('test', () => ({})),
};
