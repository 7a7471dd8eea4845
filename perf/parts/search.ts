// How many rounds `evolve`'s search needs, against building only on the head. The proposer is a script that flips
// settings at random, and scores come from a formula. The reducer, the acceptance rule and the search are the real ones.

import { chooseMove, type Move, NO_LEADS } from '../../cli/evolve/search.ts';
import { sha256Hex } from '../../schema/bytes.ts';
import type { Message } from '../../schema/messages.ts';
import type { Side } from '../../schema/report.ts';
import { DEFAULT_BUDGET, defaultPolicy } from '../../schema/settings.ts';
import { median } from '../../stats/statistics.ts';
import { mergeBase } from '../../tree/rules/ancestry.ts';
import { measure, passes, scoreSide } from '../../tree/rules/measure.ts';
import { reduce } from '../../tree/rules/reducer.ts';
import { named } from '../../tree/rules/refuse.ts';
import { packPasses } from '../../tree/rules/standouts.ts';
import type { TreeState } from '../../tree/rules/state.ts';
import { headOf } from '../../tree/rules/survey.ts';
import { termsOf } from '../../tree/rules/terms.ts';
import type { Facts } from '../../tree/rules/version.ts';
import { frontierView } from '../../tree/views/frontier.ts';
import type { Figure } from '../tools/figures.ts';
import type { Run } from '../tools/run.ts';

const SETTINGS = 8;
const GROUP_TASKS = 6;
const MOST_ROUNDS = 300;
const DOUBLE_FLIP_SHARE = 0.2;

/** A harness is a set of settings, one bit each. This says which of seven groups of tasks it passes. */
type Landscape = (on: (setting: number) => boolean) => boolean[];

/** Settings 0 and 1 each win a group. Settings 5 to 7 each lose one. */
const common: Landscape = (on) => [on(0), on(1), !on(5) && !on(6), !on(7)];

const LANDSCAPES = {
  /** Setting 3 wins one group and breaks the two that setting 2 wins, unless setting 4, which alone does nothing, is on. */
  'a local peak': (on) => [...common(on), on(3), ...Array<boolean>(2).fill(on(2) && (!on(3) || on(4)))],
  'no local peak': (on) => [...common(on), on(2), on(3), on(4)],
} satisfies Record<string, Landscape>;

const BEST = 0b11111;

function sideOf(landscape: Landscape, harness: number): Side {
  return landscape((setting) => (harness & (1 << setting)) !== 0)
    .flatMap((passed) => Array<boolean>(GROUP_TASKS).fill(passed))
    .map((passed, task) => ({
      task: `t${task}`,
      runs: [{ outcome: passed ? 'pass' : 'fail', solution: '', tokens: 1 }],
    }));
}

/** A tree whose entries go straight to the reducer, unsigned. Every version is scored and verified at once. */
class ScriptedTree {
  readonly harnesses = new Map<string, number>();
  readonly #landscape: Landscape;
  #state: TreeState | undefined;

  constructor(landscape: Landscape) {
    this.#landscape = landscape;
    const keys = { host: 'host', verifiers: [], recorders: [], authors: [] };
    const policy = defaultPolicy(sideOf(landscape, 0).length, 1, DEFAULT_BUDGET, 'signs');
    const about = { tree: 'search', title: '', bench: '', model: 'scripted', solo: false, keys };
    this.#append('owner', {
      type: 'TreeCreated',
      format: 2,
      engine: 2,
      runs: 1,
      policy,
      budget: DEFAULT_BUDGET,
      ...about,
    });
    this.add({ parent: 'root' }, 0);
  }

  get state(): TreeState {
    if (!this.#state) throw new Error('The tree has no entry.');
    return this.#state;
  }

  #append(pub: string, body: Message, facts?: Facts): void {
    const seq = (this.#state?.tip.seq ?? 0) + 1;
    const envelope = { body, pub, sig: String(seq), ver: 1 } as const;
    this.#state = reduce(this.#state, { seq, chain: '', consensusNanos: '0'.repeat(19), envelope }, facts);
  }

  add(move: Move, harness: number): void {
    const about = { tree: 'search', node: String(this.harnesses.size) };
    this.harnesses.set(about.node, harness);
    this.#append('author', { type: 'NodeSubmitted', ...about, ...move, bench: '', hyp: '' });
    const side = sideOf(this.#landscape, harness);
    const baseline = this.harnesses.get(named(this.state, about.node).baseline?.id ?? '');
    const numbers = {
      ...about,
      report: '',
      ...measure(side, baseline === undefined ? [] : sideOf(this.#landscape, baseline), termsOf(this.state.settings)),
    };
    const found = { ...scoreSide(side, this.state.settings), passesByTask: packPasses(side.map(passes)) };
    this.#append('host', { type: 'NodeChecked', outcome: 'ok', evidence: '', tapes: 0, ...numbers }, { found });
    const report = { ...numbers, parent: move.parent, envHash: '', mode: 'replay', clean: true } as const;
    for (const key of ['first', 'second']) this.#append(key, { type: 'VerificationSigned', ...report });
  }
}

/** Gives `MOST_ROUNDS` + 1 if the head never becomes the best harness. A merge counts as a round. */
function roundsToBest(landscape: Landscape, seed: number, headOnly: boolean): number {
  const tree = new ScriptedTree(landscape);
  const harnessOf = (id: string): number => tree.harnesses.get(id) ?? 0;
  const made: Move[] = [];
  let draws = 0;
  const random = (): number => Number.parseInt(sha256Hex(`${seed}/${draws++}`).slice(0, 8), 16) / 2 ** 32;
  const flip = (): number => 1 << Math.floor(random() * SETTINGS);

  function propose({ parent, merges }: Move): number {
    const ours = harnessOf(parent);
    if (merges === undefined) return ours ^ (random() < DOUBLE_FLIP_SHARE ? flip() | flip() : flip());
    const base = harnessOf(mergeBase(named(tree.state, parent), named(tree.state, merges)).id);
    return base ^ ((ours ^ base) | (harnessOf(merges) ^ base));
  }

  while (made.length <= MOST_ROUNDS) {
    const head = headOf(tree.state)?.id ?? '';
    if (harnessOf(head) === BEST) break;
    const move = chooseMove(headOnly ? NO_LEADS : frontierView(tree.state), head, made);
    made.push(move);
    tree.add(move, propose(move));
  }
  return made.length;
}

export async function search({ quick }: Run): Promise<Figure[]> {
  const seeds = Array.from({ length: quick ? 11 : 101 }, (_, seed) => seed);
  return Object.entries(LANDSCAPES).map(([name, landscape]) => {
    const [head = [], leads = []] = [true, false].map((headOnly) =>
      seeds.map((seed) => roundsToBest(landscape, seed, headOnly)),
    );
    const summary = (rounds: number[]): string =>
      `median ${median(rounds)}, and ${rounds.filter((count) => count > MOST_ROUNDS).length} not within ${MOST_ROUNDS}`;
    return {
      name: `Rounds with ${name}, against head-only (scripted)`,
      value: median(leads) / median(head),
      from: `${seeds.length} seeds. The search: ${summary(leads)}. Head-only: ${summary(head)}.`,
    };
  });
}
