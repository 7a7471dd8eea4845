// One check that is due, and how its tasks are handed out in parts.

import { sum } from '../../../stats/statistics.ts';
import { backOff } from './back-off.ts';

/** Positions among a check's tasks, from `start` to just before `end`. A replication has the bench's tasks twice. */
interface Range {
  start: number;
  end: number;
}

/**
 * A part with no `allowance` is in order: all the tasks before it are saved, so it knows the fuel that is left, and it
 * alone can end the check. Any other runs ahead, and stops at a task that takes it past its allowance of fuel.
 */
export interface Part extends Range {
  allowance?: number;
}

/** What a part did, if it did not end the check. */
export interface Progress {
  /** The first of its positions that is not saved. */
  reached: number;
  /** The tasks that it ran, and their fuel. Both count a task that went past the allowance. */
  ran: number;
  fuel: number;
  /** How many such tasks suit one part. */
  partTasks: number;
}

export interface Lease extends Part {
  holder: string;
  since: number;
  /** The job's count when the lease began, so that parts which fail together count once. */
  failures: number;
  /** The holder's process, if the ledger ran in the same one. */
  process?: string;
}

export interface Job {
  /** A version's id, or a replication's. */
  id: string;
  /** The key whose turns it uses. */
  key: string;
  /** The tree's last seq when it came due. */
  seq: number;
  tapes: number;
  tasks: number;
  fuelLimit: number;
  /** What is neither saved nor leased, in order. */
  open: Range[];
  leases: Lease[];
  partTasks: number;
  /** The least allowance for a task. */
  taskFuel: number;
  fuelSpent: number;
  /** The consumers' time that it has had. */
  ms: number;
  /** Since work was last saved. */
  failures: number;
  /** When the last attempt that failed began. */
  failedAt: number;
  heldUntil: number;
}

/** Starts that save nothing, after which a job is left for the operator. */
export const MAX_ATTEMPTS = 8;

/** The first part is the whole check, so a small one takes one message, and a large one is measured before it is split. */
export function newJob(about: Pick<Job, 'id' | 'key' | 'seq' | 'tapes' | 'tasks' | 'fuelLimit'>): Job {
  const unstarted = { taskFuel: 0, fuelSpent: 0, ms: 0, failures: 0, failedAt: 0, heldUntil: 0 };
  return { ...about, ...unstarted, open: [{ start: 0, end: about.tasks }], leases: [], partTasks: about.tasks };
}

export const isStuck = (job: Job): boolean => job.failures >= MAX_ATTEMPTS;

/** With every task saved, the next part is an empty one, which only concludes. */
const nextRange = ({ open, tasks }: Job): Range => open[0] ?? { start: tasks, end: tasks };

const isNextInOrder = (job: Job): boolean => job.leases.every(({ start }) => start > nextRange(job).start);

const allowanceOf = (job: Job): number => Math.floor(job.partTasks * Math.max(job.taskFuel, job.fuelLimit / job.tasks));

/**
 * How many parts could start once the job is not held. Parts run ahead only on fuel that the check has neither spent nor
 * promised, so that an endless loop does not cost the limit once for each part. After a failure none runs ahead.
 */
export function partsReady(job: Job): number {
  if (isStuck(job)) return 0;
  const inOrder = Number(isNextInOrder(job));
  if (job.failures > 0) return inOrder;
  const parts = sum(job.open.map(({ start, end }) => Math.ceil((end - start) / job.partTasks)));
  const fuelLeft = job.fuelLimit - job.fuelSpent - sum(job.leases.map(({ allowance = 0 }) => allowance));
  return inOrder + Math.max(0, Math.min(parts - inOrder, Math.floor(fuelLeft / allowanceOf(job))));
}

export function leasePart(job: Job, lease: Pick<Lease, 'holder' | 'since' | 'process'>): Part {
  const { start, end } = nextRange(job);
  const allowance = isNextInOrder(job) ? undefined : allowanceOf(job);
  const part = { start, end: Math.min(end, start + job.partTasks), allowance };
  job.open.splice(0, 1, ...(part.end < end ? [{ start: part.end, end }] : []));
  job.leases.push({ ...part, ...lease, failures: job.failures });
  return part;
}

/** With no `progress`, the part has failed. */
export function endLease(job: Job, lease: Lease, progress: Progress | undefined, now: number): void {
  job.leases = job.leases.filter((other) => other !== lease);
  const start = progress?.reached ?? lease.start;
  if (start < lease.end) job.open = [...job.open, { start, end: lease.end }].sort((a, b) => a.start - b.start);
  if (!progress) {
    job.failures = Math.max(job.failures, lease.failures + 1);
    job.failedAt = Math.max(job.failedAt, lease.since);
    job.heldUntil = now + backOff(job.failures - 1);
    return;
  }
  forgetFailures(job);
  if (progress.ran === 0) return;
  job.fuelSpent += progress.fuel;
  job.taskFuel = Math.max(job.taskFuel, (2 * progress.fuel) / progress.ran);
  job.partTasks = Math.min(progress.partTasks, job.tasks);
}

export function forgetFailures(job: Job): void {
  job.failures = 0;
  job.heldUntil = 0;
}
