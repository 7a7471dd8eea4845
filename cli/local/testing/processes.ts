import { execFileSync } from 'node:child_process';

/** Every process that is running. One that has ended and is not yet reaped is left out. */
function processes() {
  const rows = execFileSync('ps', ['-A', '-o', 'pid=,ppid=,stat=,comm='], { encoding: 'utf8' }).trim().split('\n');
  return rows
    .map((row) => row.trim().split(/\s+/))
    .filter(([, , status]) => !status.startsWith('Z'))
    .map(([pid, parent, , ...name]) => ({ pid: Number(pid), parent: Number(parent), name: name.join(' ') }));
}

export const isRunning = (pid) => processes().some((found) => found.pid === pid);

/** The id of a started command's own child with this name. */
export const childOf = ({ child }, name) =>
  processes().find((found) => found.parent === child.pid && name.test(found.name))?.pid;

export const PATIENTLY = { timeout: 240_000, interval: 25 };
