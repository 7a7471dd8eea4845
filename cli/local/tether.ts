import { type ChildProcess, spawn } from 'node:child_process';

/**
 * Ends a child when this process ends, even by SIGKILL, so that no worker is left with a state folder open and no lock
 * on it. A shell waits on a pipe, which only the system closes. On Windows a child ends with its parent anyway.
 */
export function tether(child: ChildProcess): void {
  if (process.platform === 'win32' || child.pid === undefined) return;
  const shell = spawn('/bin/sh', ['-c', `read _; kill -KILL ${child.pid}`], {
    stdio: ['pipe', 'ignore', 'ignore'],
  });
  // With no shell, the next command that opens the folder ends the worker.
  shell.on('error', () => {}).unref();
  // Once the child has ended, its id may be given to another process.
  child.once('exit', () => shell.kill('SIGKILL'));
}
