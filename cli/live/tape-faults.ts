// Finds where a tree's tapes hold a server's fault in place of a reply, as 0.2 could leave them. The first recording
// stands, so any change to a prompt would get a sound reply there, and win. A tape holds only the ids of its requests,
// so what those were is learned by replaying the harnesses that sent them.

import type { Evaluator, PosedTask } from '../../bench/evaluate/evaluator.ts';
import { type Plan, replayed } from '../../bench/evaluate/recorder.ts';
import { everyRun } from '../../bench/evaluate/solve.ts';
import { sealedKeyOf } from '../../client/sealing.ts';
import { tooLongAnswer } from '../../model/answer.ts';
import { isRefusal, ProviderError } from '../../model/failure.ts';
import type { LiveModel } from '../../model/model.ts';
import { contextChanged, SameServer } from '../../model/served.ts';
import type { Bought, Wanted } from '../../model/tape.ts';
import { contradicts, cutAt, faultOf, limitOf } from '../../model/taped.ts';
import type { Sandbox } from '../../sandbox/api.ts';
import { decryptParts } from '../../schema/encryption.ts';
import { PetriError } from '../../schema/errors.ts';
import type { Signer } from '../../schema/keys.ts';
import { readObject } from '../../schema/objects.ts';
import { SealedPart, SealedTape } from '../../schema/sealed.ts';
import { modelFor, tapedModels } from '../../schema/settings.ts';
import { slotKey } from '../../schema/slots.ts';
import { estimateInputTokens, type Reply } from '../../schema/tape.ts';
import { engineTask } from '../../schema/tree-task.ts';
import { plural } from '../../schema/words.ts';
import { headOf } from '../../tree/rules/survey.ts';
import type { Version } from '../../tree/rules/version.ts';
import type { AuditedTree } from '../../verifier/audited-tree.ts';
import { SealedTasks } from '../../verifier/sealed-tasks.ts';
import { note } from '../print/output.ts';

/** A tree's public tapes or its sealed ones, with what it takes to replay them. */
export interface Taped {
  tree: AuditedTree;
  /** The reply that stands in each slot, without its words. */
  replies: Bought[];
  evaluator: Evaluator;
  tasks: readonly PosedTask[];
}

function addStanding(standing: Map<string, Bought>, model: string, replies: readonly Reply[]): void {
  for (const { payload, toolCalls, ...reply } of replies)
    if (!standing.has(slotKey(reply))) standing.set(slotKey(reply), { model, reply: { ...reply, text: '' } });
}

const READ_AT_ONCE = 6;

/** So that a watcher reads each tape once. */
const readSoFar = new WeakMap<AuditedTree, { tapes: number; standing: Map<string, Bought> }>();

async function publicReplies(tree: AuditedTree): Promise<Bought[]> {
  const read = readSoFar.get(tree) ?? { tapes: 0, standing: new Map<string, Bought>() };
  readSoFar.set(tree, read);
  while (read.tapes < tree.state.tapes.length) {
    const end = Math.min(read.tapes + READ_AT_ONCE, tree.state.tapes.length);
    const tapes = await tree.tapes(read.tapes, end);
    for (const { model, replies } of tapes) addStanding(read.standing, model, replies);
    read.tapes = end;
  }
  return [...read.standing.values()];
}

export async function publicTapes(tree: AuditedTree, sandbox: Sandbox): Promise<Taped> {
  return {
    tree,
    replies: await publicReplies(tree),
    evaluator: await tree.evaluator(sandbox),
    tasks: await tree.engineTasks(),
  };
}

/** A tape that does not open holds no replies. */
export async function openTape({ objects }: AuditedTree, identity: string, parts: readonly string[]): Promise<Reply[]> {
  const read = await Promise.all(parts.map((id) => readObject(objects, id, SealedPart)));
  return (await decryptParts(identity, read, SealedTape))?.replies ?? [];
}

export async function sealedTapes(tree: AuditedTree, sandbox: Sandbox, signer: Signer): Promise<Taped> {
  const { state } = tree;
  const opened = await SealedTasks.open(state, tree.objects, signer);
  const identity = await sealedKeyOf(state, signer);
  const standing = new Map<string, Bought>();
  // A sealed tape does not say which of several models a reply is from.
  const model = tapedModels(state.settings).length > 1 ? '' : state.settings.model;
  for (const { parts } of state.sealed?.tapes ?? [])
    addStanding(standing, model, await openTape(tree, identity, parts));
  return {
    tree,
    replies: [...standing.values()],
    evaluator: await opened.evaluator(sandbox),
    tasks: opened.bench.tasks.map(engineTask),
  };
}

/** A format 1 tape has no place for a server's name or its refusals, so there is nothing to hold it to. */
export async function serverOf(
  tree: AuditedTree,
  allowed?: readonly string[],
  sealed: readonly Bought[] = [],
): Promise<SameServer | undefined> {
  if (!tree.state.format.extended) return undefined;
  return new SameServer(tree.state.served, allowed, [...(await publicReplies(tree)), ...sealed]);
}

interface Findings {
  /** By slot, as words that follow "a reply that". */
  faults: Map<string, string>;
  /** The requests that the versions sent, by id. */
  sent: Map<string, Wanted>;
  plans: Plan[];
}

/** A tape with nothing suspect is not replayed. */
async function examine({ tree, replies, evaluator, tasks }: Taped, versions: readonly Version[]): Promise<Findings> {
  const atLongest = [...Map.groupBy(replies, ({ model }) => model).values()].map((ofModel) => {
    const count = cutAt(ofModel.map(({ reply }) => reply));
    return ofModel.map(({ reply }) => reply).filter(({ inputTokens }) => inputTokens === count);
  });
  const suspects = replies.filter(({ reply }) => faultOf(reply, true));
  const findings: Findings = { faults: new Map(), sent: new Map(), plans: [] };
  if (suspects.length + atLongest.flat().length === 0) return findings;

  const firsts = new Set<string>();
  for (const version of new Set(versions.filter(({ check, status }) => check && status !== 'blocked'))) {
    const plan = { harness: await tree.files(version), tasks, attempts: everyRun(evaluator) };
    findings.plans.push(plan);
    for (const { request } of (await replayed({ ...evaluator, replies: async () => [] }, plan)).sent)
      firsts.add(request);
    for (const wanted of (await replayed(evaluator, plan)).sent) findings.sent.set(wanted.request, wanted);
  }
  for (const { reply } of suspects) {
    const fault = faultOf(reply, firsts.has(reply.request));
    if (fault) findings.faults.set(slotKey(reply), fault);
  }
  // Short prompts that share a round count were miscounted, and not cut.
  const isShort = ({ request, inputTokens }: Reply): boolean => {
    const call = findings.sent.get(request)?.call;
    return call !== undefined && estimateInputTokens(call) < inputTokens / 2;
  };
  for (const reply of atLongest.filter((sharing) => !sharing.some(isShort)).flat())
    findings.faults.set(slotKey(reply), `answers a prompt that the server cut to ${reply.inputTokens} tokens`);
  return findings;
}

/** Sends a refused request again, which is free for as long as it is refused. */
async function requireStillRefused(live: LiveModel, evaluator: Evaluator, wanted: Wanted, taped: Reply): Promise<void> {
  const { call, role } = wanted;
  const model = modelFor(evaluator.settings, role);
  const limit = limitOf(taped);
  if (!limit) return;
  const answer = await live.ask(model, call, { role, first: false }).catch((error: unknown) => {
    if (!(error instanceof ProviderError)) throw error;
    if (error.tooLong) return tooLongAnswer(error.failure.reason);
    const shown = new ProviderError(error.failure, evaluator.confidential);
    // The request is another version's, so this must not count against the one that is being recorded.
    throw isRefusal(shown) ? new PetriError('environment', shown.message) : shown;
  });
  if (!limitOf(answer) || contradicts(answer, limit)) throw contextChanged(model, limit);
}

/** Throws before anything is spent on a verdict that would rest on a server's fault, or on a context that has changed. */
export async function requireSoundTapes(live: LiveModel, taped: Taped, version?: Version): Promise<void> {
  const { tree, replies, evaluator } = taped;
  const compared = [tree.state.versions[0], headOf(tree.state), version?.parent, version?.baseline, version];
  const { faults, sent } = await examine(
    taped,
    compared.flatMap((one) => one ?? []),
  );
  const [fault] = faults.values();
  if (fault)
    throw new PetriError(
      'refused',
      `The ${evaluator.confidential ? 'sealed ' : ''}tape of ${tree.name} holds a server's fault in place of ${plural(faults.size, 'reply', 'replies')}, such as one that ${fault}. Any change to a prompt could win against them, so nothing was spent. Its owner can go on with \`petri succeed NEW --tree ${tree.name}\`, which keeps the sound replies and leaves these behind.`,
    );
  const asked = new Set<string | undefined>();
  for (const { reply } of replies) {
    const wanted = reply.tooLong === undefined ? undefined : sent.get(reply.request);
    if (wanted && !asked.has(wanted.role) && asked.add(wanted.role))
      await requireStillRefused(live, evaluator, wanted, reply);
  }
}

/**
 * Gives the test of what a new tree keeps, and says how much that leaves out: the faults, and what was asked only because
 * of them. It leaves out the other replies that met the server's limit too, so that it may have a larger context.
 */
export async function soundReplies(taped: Taped, versions: readonly Version[]): Promise<(reply: Reply) => boolean> {
  const { evaluator, replies } = taped;
  const { faults, plans } = await examine(taped, versions);
  const sound: Evaluator = {
    ...evaluator,
    replies: async (slots) => (await evaluator.replies(slots)).filter((reply) => !faults.has(slotKey(reply))),
  };
  const usedWith = async (source: Evaluator): Promise<Set<string>> => {
    const used = new Set<string>();
    for (const plan of faults.size > 0 ? plans : [])
      for (const slot of (await replayed(source, plan)).used) used.add(slotKey(slot));
    return used;
  };
  const stillUsed = await usedWith(sound);
  const followers = [...(await usedWith(evaluator))].filter((key) => !stillUsed.has(key) && !faults.has(key));
  const left = new Set([...faults.keys(), ...followers]);
  const limited = replies.map(({ reply }) => reply).filter((reply) => limitOf(reply) && !left.has(slotKey(reply)));
  for (const reply of limited) left.add(slotKey(reply));
  const parts = [
    faults.size > 0 && `${faults.size} that held a server's fault`,
    followers.length > 0 && `${followers.length} that followed from those`,
    limited.length > 0 && `${limited.length} that met the server's limit on length`,
  ].filter(Boolean);
  const kind = evaluator.confidential ? 'sealed ' : '';
  const count = plural(left.size, `${kind}reply`, `${kind}replies`);
  if (left.size > 0) note(`Left ${count} behind, to be recorded again: ${parts.join(', ')}.`);
  return (reply) => !left.has(slotKey(reply));
}
