import { compareUtf8 } from '../../schema/bytes.ts';

const STRAY =
  /^\.|^#.*#$|^~\$|~$|\.(sw[a-p]|bak|orig|rej|tmp)$|^(thumbs\.db|desktop\.ini|__macosx|node_modules|__pycache__)$|:Zone\.Identifier$/i;

/** Whether a path is, or is inside, something that an editor, a file manager or a package manager left behind. */
export const isStray = (path: string): boolean => path.split('/').some((part) => STRAY.test(part));

/** Whether a path stays inside its folder on every system. */
export function staysInside(path: string): boolean {
  return !/[\\:\0]/.test(path) && path.split('/').every((part) => part !== '' && part !== '.' && part !== '..');
}

/** Puts `task-2` before `task-10`, the same way in every locale. */
export function compareNaturally(a: string, b: string): number {
  const padded = (text: string): string => text.replace(/\d+/g, (digits) => digits.padStart(32, '0'));
  return compareUtf8(padded(a), padded(b)) || compareUtf8(a, b);
}
