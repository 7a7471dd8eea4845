// A large tree that passes an audit, made without evaluating anything. Its results are invented, and only its size and
// its mix of statuses matter.

import type { Evaluation } from '../../bench/evaluate/scoring.ts';
import type { Backup } from '../../client/backups.ts';
import { benchOf, treeSettings } from '../../client/owner.ts';
import { splitTape } from '../../model/tape.ts';
import { sha256Hex } from '../../schema/bytes.ts';
import { type Envelope, seal } from '../../schema/envelope.ts';
import { AREAS } from '../../schema/fields.ts';
import { type Signer, signerFromSeed } from '../../schema/keys.ts';
import { Measurement, type Message, type ScoredCheck } from '../../schema/messages.ts';
import { type Packed, type PetriObject, pack } from '../../schema/objects.ts';
import type { Side } from '../../schema/report.ts';
import type { Task } from '../../schema/task.ts';
import { judge } from '../../tree/rules/acceptance.ts';
import { emptyTip, nextLine, type Tip } from '../../tree/rules/chain.ts';
import { draftVersion } from '../../tree/rules/submission.ts';
import { termsOf } from '../../tree/rules/terms.ts';
import { checkEntry } from '../../verifier/check-entry.ts';
import { code } from './real-text.ts';

export const TREE = 'made';
export const HOST_SEED = sha256Hex('host');

const keyOf = (name: string): Promise<Signer> => signerFromSeed(sha256Hex(name));

const TASKS = Array.from(
  { length: 8 },
  (_, n): Task => ({
    protocol: 'petri/task/1',
    id: `task-${n}`,
    title: `Task ${n}`,
    prompt: `Return ${n}.`,
    format: 'script',
    entry: 'solution.js',
    exports: [{ name: 'answer', signature: 'answer()' }],
    constraints: [],
    starter: [],
    test: `console.assert(answer() === ${n});`,
    fuel: 1e7,
  }),
);

const RUNS = 3;

const sidePassing = (passed: number): Side =>
  TASKS.map(({ id }, n) => ({
    task: id,
    runs: Array.from({ length: RUNS }, () => ({
      outcome: n < passed ? 'pass' : 'fail',
      solution: HOST_SEED,
      tokens: 900,
    })),
  }));

/** Of every ten versions one is blocked and one is not scored. */
function evaluationOf(n: number): Evaluation {
  const evidence = "harness/index.ts(3,9): error TS18048: 'reply' is possibly 'undefined'.";
  if (n % 10 === 3) return { end: 'blocked', blocked: 'typecheck-failed', evidence };
  if (n % 10 === 7)
    return { end: 'not-scored', missing: { count: 1, slots: [{ request: HOST_SEED, run: 0, repeat: 0 }] } };
  return { end: 'scored', side: sidePassing(n % 9), failures: [], repeats: undefined };
}

/** `variant` tells one key's reports on a version apart. */
function reportOn({ check, parent }: Scored, variant: string): Message {
  const { tree, node, report } = check;
  const about = { tree, node, parent, report, envHash: sha256Hex(variant) };
  return { type: 'VerificationSigned', ...about, mode: 'replay', clean: true, ...Measurement.strip().parse(check) };
}

interface Scored {
  check: ScoredCheck;
  parent: string;
  /** What its children are measured against: its own results if it wins, and otherwise its baseline's. */
  side: Side;
  /** Whether one more report gives it its verdict. */
  waits: boolean;
}

export class MadeTree {
  readonly #lines: string[] = [];
  readonly #objects = new Map<string, Packed>();
  readonly #scored: Scored[] = [];
  #tip: Tip = emptyTip(TREE);
  #versions = 0;
  #reports = 0;
  readonly #replies: number;
  readonly #text = code();

  /** Each version comes with a tape of so many replies, which no check uses. */
  constructor(replies = 0) {
    this.#replies = replies;
  }

  async #record(recorder: Signer, model: string): Promise<void> {
    const replies = Array.from({ length: this.#replies }, (_, run) => ({
      ...{ request: sha256Hex(`${this.#versions}`), run, repeat: 0, text: this.#text(2000) },
      ...{ stopReason: 'end_turn', inputTokens: 900, outputTokens: 500 },
    }));
    for (const tape of splitTape(model, replies)) {
      const about = { tree: TREE, tape: pack(tape).id, count: tape.replies.length };
      await this.#append(recorder, { type: 'TapeRecorded', ...about, source: 'sample' }, [tape]);
    }
  }

  async #append(signer: Signer, body: Message, objects: readonly PetriObject[] = []): Promise<void> {
    const { entry, line } = nextLine(this.#tip, await seal(signer, body), Date.now());
    this.#tip = entry;
    this.#lines.push(line);
    for (const packed of objects.map(pack)) this.#objects.set(packed.id, packed);
  }

  /** Adds versions until there are so many, and gives the tree as it then is. */
  async grow(versions: number): Promise<Backup> {
    const owner = await keyOf('owner');
    const host = await keyOf('host');
    const verifiers = [await keyOf('first'), await keyOf('second')];
    const settings = treeSettings({ tree: TREE, tasks: TASKS, runs: RUNS }, host.pub);
    if (this.#versions === 0) await this.#append(owner, settings, [benchOf(TASKS), ...TASKS]);
    for (; this.#versions < versions; this.#versions++) {
      const n = this.#versions;
      const parent = this.#scored[Math.floor(this.#scored.length * ((n * 0.618) % 1))];
      const { body, objects } = draftVersion(
        { tree: TREE, bench: settings.bench, parent: parent?.check.node ?? 'root', author: owner.pub },
        {
          area: AREAS[n % (AREAS.length - 1)] ?? 'other',
          motif: `motif-${Math.floor(n / 45)}`,
          hypothesis: `Change ${n} checks each draft against the examples in its prompt, so fewer wrong drafts are returned.`,
        },
        [{ path: 'harness/index.ts', contents: `export const change = ${n};\n` }],
      );
      await this.#record(owner, settings.model);
      await this.#append(owner, body, objects);

      const evaluation = evaluationOf(n);
      const checked = checkEntry(
        { tree: TREE, node: body.node, tapes: 0 },
        evaluation,
        parent?.side ?? [],
        termsOf(settings),
      );
      await this.#append(host, checked.body, checked.objects);
      if (checked.body.outcome !== 'ok' || evaluation.end !== 'scored') continue;
      const side =
        parent && judge(checked.body, 'score', settings.policy).status !== 'accepted' ? parent.side : evaluation.side;
      const scored = { check: checked.body, parent: body.parent, side, waits: n % 10 === 9 };
      this.#scored.push(scored);
      for (const verifier of verifiers.slice(Number(scored.waits))) await this.#append(verifier, reportOn(scored, ''));
    }
    return { tree: TREE, lines: [...this.#lines], objects: [...this.#objects.values()] };
  }

  /** New reports, by 64 keys in turn, on the versions that the tree has now. With `waiting`, each is a deciding one. */
  async reports(count: number, waiting = false): Promise<Envelope[]> {
    const versions = this.#scored.filter(({ waits }) => waits === waiting);
    const keys = await Promise.all(Array.from({ length: 64 }, (_, i) => keyOf(`client ${i}`)));
    const signed = Array.from({ length: count }, (_, i) => {
      const key = keys[i % keys.length];
      const scored = versions[waiting ? i : i % versions.length];
      return key && scored ? [seal(key, reportOn(scored, `${this.#reports++}`))] : [];
    });
    return Promise.all(signed.flat());
  }
}
