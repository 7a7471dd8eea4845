// The scored versions that stand out. A score is never replaced, so each version is weighed once, when it gets one.
import { sum } from '../../stats/statistics.ts';
import { better, scoreBpOf, spentBy } from './tally.ts';
import type { Version } from './version.ts';

/** With noisy runs nearly every version is best on some task, so only those with the most passes are kept. */
const MOST_SPECIALISTS = 16;

export interface Specialist {
  version: Version;
  /** The runs that it passed of each task. */
  passes: number[];
  total: number;
}

/** One digit for each task. A tree has at most 25 runs. */
export const packPasses = (passes: readonly number[]): string => passes.map((count) => count.toString(36)).join('');

const beats = (a: Version, b: Version): boolean =>
  scoreBpOf(a) >= scoreBpOf(b) && spentBy(a) <= spentBy(b) && better(a, b) > 0;
const covers = (a: Specialist, b: Specialist): boolean => a.passes.every((count, i) => count >= (b.passes[i] ?? 0));

export class Standouts {
  /** Those that no other beats on both score and cost, the best score first. */
  frontier: Version[] = [];
  /** Those that are best on some task, and that no other beats or first matched on every task. The most passes come first. */
  specialists: Specialist[] = [];

  add(version: Version): void {
    if (!version.found) return;
    if (!this.frontier.some((other) => beats(other, version))) {
      const kept = this.frontier.filter((other) => !beats(version, other));
      this.frontier = [...kept, version].sort((a, b) => scoreBpOf(b) - scoreBpOf(a));
    }
    // A host that was upgraded has no such facts for the entries that it stored before.
    const passes = [...(version.found.passesByTask ?? '')].map((digit) => Number.parseInt(digit, 36));
    if (passes.length > 0) this.#addSpecialist({ version, passes, total: sum(passes) });
  }

  #addSpecialist(added: Specialist): void {
    if (this.specialists.some((other) => covers(other, added))) return;
    const all = [...this.specialists.filter((other) => !covers(added, other)), added].sort((a, b) => b.total - a.total);
    const best = added.passes.map((_, task) => Math.max(1, ...all.map(({ passes }) => passes[task] ?? 0)));
    this.specialists = all
      .filter(({ passes }) => passes.some((count, task) => count === best[task]))
      .slice(0, MOST_SPECIALISTS);
  }
}
