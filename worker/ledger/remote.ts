// Calls a tree's ledger from outside it.

import { PetriError } from '../../schema/errors.ts';
import { oneLine } from '../../schema/text.ts';
import { treeExists } from '../db/entries.ts';
import { similarTrees } from '../db/trees.ts';
import { lastingFault } from '../platform/faults.ts';
import { causeOf, logError } from '../platform/log.ts';
import type { LedgerAnswer } from '../platform/platform.ts';
import { type Platform, perPlatform } from '../platform/platform.ts';
import type { Ledger } from './ledger.ts';

type Method = keyof Ledger;
type Args<M extends Method> = Parameters<Ledger[M]>;
type Result<M extends Method> = Awaited<ReturnType<Ledger[M]>>;

export async function answerCall(ledger: Ledger, method: string, args: unknown[]): Promise<LedgerAnswer> {
  try {
    return { value: await Reflect.apply(Reflect.get(ledger, method), ledger, args) };
  } catch (error) {
    if (error instanceof PetriError) return { code: error.code, message: error.message, retryAfter: error.retryAfter };
    // Only a message survives the trip, and Drizzle's own does not say what went wrong.
    throw new Error(causeOf(error));
  }
}

/** The trees known to exist, each with the number of appends that have passed through this isolate. */
const known = perPlatform(() => new Map<string, number>());

export const appendsSeen = (platform: Platform, tree: string): number => known(platform).get(tree) ?? 0;

/** Asked before a ledger is, so that made-up names start no Durable Objects. No tree is ever deleted. */
export async function requireTree(platform: Platform, tree: string): Promise<void> {
  if (known(platform).has(tree)) return;
  if (!(await treeExists(platform.db, tree))) {
    const [near] = await similarTrees(platform.db, tree);
    throw new PetriError(
      'not-found',
      `There is no tree named ${JSON.stringify(oneLine(tree, 70))}. ${near ? `Did you mean ${near}? ` : ''}\`petri trees\` lists them.`,
    );
  }
  known(platform).set(tree, appendsSeen(platform, tree));
}

/** Calls the ledger of a tree that may not exist yet. */
export async function askNew<M extends Method>(
  platform: Platform,
  tree: string,
  method: M,
  ...args: Args<M>
): Promise<Result<M>> {
  const answer = await platform.callLedger(tree, method, args).catch((error: unknown) => {
    logError('ledger-call-failed', error, { tree, method });
    throw (
      lastingFault(error) ??
      new PetriError(
        'unavailable',
        "The tree's ledger did not answer. Send the same request again: an entry is never recorded twice.",
      )
    );
  });
  if ('code' in answer) throw new PetriError(answer.code, answer.message, answer.retryAfter);
  if (method === 'append') known(platform).set(tree, appendsSeen(platform, tree) + 1);
  // A value loses its type on the way, and this is the method that made it.
  return answer.value as Result<M>;
}

export async function ask<M extends Method>(
  platform: Platform,
  tree: string,
  method: M,
  ...args: Args<M>
): Promise<Result<M>> {
  await requireTree(platform, tree);
  return askNew(platform, tree, method, ...args);
}
