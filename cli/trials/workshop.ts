// Where commands run on this machine: the sandbox, and the checks of tasks and harnesses that come before anything is
// paid. Sealed tasks get a workshop of their own, which leaves nothing of them on the disk or in a message.
import { availableParallelism } from 'node:os';
import { type AnyTask, type Entrant, requireFit } from '../../bench/runners/command.ts';
import { endpointFor } from '../../model/endpoint.ts';
import { ProviderError } from '../../model/failure.ts';
import type { Sandbox } from '../../sandbox/command/api.ts';
import { remove } from '../../sandbox/command/files.ts';
import { LayerCache } from '../../sandbox/command/layers.ts';
import { mapConcurrently } from '../../schema/concurrent.ts';
import { PetriError } from '../../schema/errors.ts';
import { oneLine } from '../../schema/text.ts';
import { counted } from '../../schema/words.ts';
import type { ReadHarness } from '../files/command-harness.ts';
import { layersFolder, localSandbox } from '../local/sandbox.ts';
import type { Gate } from './gate.ts';
import { requireNoAnswers, requireStart } from './start.ts';

export type Note = (message: string) => void;

export interface CommandEntrant extends Entrant {
  harness: ReadHarness;
}

/** An agent mostly waits for its model, but builds and tests between calls, and its clock runs while those queue. */
const usualAtOnce = (): number => Math.min(8, Math.max(2, availableParallelism()));

/** Says what is being waited for, once, if the wait is long. */
async function saying<T>(note: Note, message: string, work: Promise<T>): Promise<T> {
  const timer = setTimeout(() => note(message), 3000);
  return work.finally(() => clearTimeout(timer));
}

/** An error about sealed tasks that was written to say nothing of them. */
export class Discreet extends PetriError {}

/** The errors of the cap, the user, the providers' servers and a tree's host. */
const SAYS_NOTHING = new Set([
  'cap-reached',
  'interrupted',
  'environment',
  'network',
  'forbidden',
  'read-only',
  'rate-limited',
  'unavailable',
  'quota-exceeded',
  'unauthorized',
  'conflict',
]);

/** The sandbox of one command of Petri's. */
export class Workshop {
  readonly sandbox: Sandbox;
  readonly scorer: ReturnType<typeof localSandbox>['scorer'];
  /** How many trials run at once. */
  readonly atOnce: number;
  readonly isSealed: boolean;
  /** The way in for the trials, once it has begun. */
  gate: Gate | undefined;

  /** `hidden` names what no command may see. Only `withSealedWorkshop` gives `apart`. */
  constructor(hidden: readonly string[], atOnce = usualAtOnce(), apart?: string) {
    ({ sandbox: this.sandbox, scorer: this.scorer } = localSandbox(hidden, apart));
    this.atOnce = atOnce;
    this.isSealed = apart !== undefined;
  }

  /** An error as it may be printed, where an author may read the log. */
  shown(error: unknown): Error {
    if (!this.isSealed && error instanceof Error) return error;
    if (error instanceof ProviderError) return new ProviderError(error.failure, true);
    if (error instanceof Discreet || (error instanceof PetriError && SAYS_NOTHING.has(error.code))) return error;
    const code = error instanceof PetriError ? error.code : 'internal';
    return new Discreet(
      code,
      `Something failed on a sealed task (${code}), and its message is withheld. Run this again. If it fails again, the owner can find the cause with \`petri bench check\` and \`petri compare\` on the tasks' own folder.`,
    );
  }

  /** A task's own fault must not become a harness's zero, nor be found only after its trials are paid for. */
  async requireSound(all: readonly AnyTask[], note: Note): Promise<void> {
    const tasks = all.filter((task) => task.format === 'command');
    const checking = mapConcurrently(tasks, this.atOnce, async (task) => {
      const { problem } = await this.scorer.check(task);
      return problem ? { ...problem, id: oneLine(task.id) } : [];
    });
    const message = this.isSealed
      ? `Setting up and checking ${counted(tasks.length, 'sealed task')}. What that builds is removed afterwards.`
      : `Setting up and checking ${counted(tasks.length, 'task')}. Each is done once.`;
    const problems = (await saying(note, message, checking)).flat();
    const [first, ...more] = problems.filter(({ kind }) => kind !== 'passes-untouched');
    if (first && this.isSealed) {
      throw new Discreet(
        'bad-input',
        `${counted(more.length + 1, 'sealed task')} cannot be scored on this machine (${first.kind}). Nothing was paid. \`petri bench check\` on the tasks' own folder says why.`,
      );
    }
    if (first) {
      const others = more.length > 0 ? `\nNor can ${oneLine(more.map(({ id }) => id).join(', '), 300)}.` : '';
      throw new PetriError(
        'bad-input',
        `Task ${first.id} cannot be scored. ${first.why}${others}\nNothing was paid. Mend it or take it out: \`petri bench check\` tries every task.`,
      );
    }
    if (problems.length === 0) return;
    const ids = this.isSealed
      ? counted(problems.length, 'sealed task')
      : oneLine(problems.map(({ id }) => id).join(', '), 300);
    note(`A harness that does nothing passes ${ids}, since the untouched starter does.`);
  }

  async requireFit(entrant: CommandEntrant, tasks: readonly AnyTask[]): Promise<void> {
    requireFit(entrant, tasks);
    await requireNoAnswers(entrant.harness, tasks).catch((error: unknown) => {
      if (!(this.isSealed && error instanceof PetriError && error.code === 'bad-input')) throw error;
      throw new Discreet(
        'refused',
        `${entrant.harness.label} holds a sealed task's tests or its reference, so its score would mean nothing.`,
      );
    });
  }

  async requireStart(
    entrant: CommandEntrant,
    tasks: readonly AnyTask[],
    note: Note,
    { needsKey = true } = {},
  ): Promise<void> {
    // A missing key should not wait for an install.
    if (entrant.model && needsKey) endpointFor(entrant.model, undefined, process.env);
    const message = `Setting up ${entrant.harness.label}, and checking that it starts. What it installs is kept.`;
    return saying(note, message, requireStart(this.sandbox, entrant, tasks));
  }
}

/**
 * Lends a workshop for sealed tasks. It reads this machine's layers, and builds those that are missing in a folder that
 * is removed afterwards, or after a kill by the next command that uses the sandbox. No error of `work` names a task.
 */
export function withSealedWorkshop<T>(work: (shop: Workshop) => Promise<T>, atOnce?: number): Promise<T> {
  return new LayerCache(layersFolder()).withFolder(async (folder) => {
    const shop = new Workshop([], atOnce, folder);
    const clear = (): void => remove(folder);
    process.once('exit', clear);
    try {
      return await work(shop);
    } catch (error) {
      throw shop.shown(error);
    } finally {
      process.off('exit', clear);
      await shop.sandbox.discard();
    }
  });
}
