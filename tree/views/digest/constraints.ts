import type { Evidence } from '../../../schema/report.ts';
import { patchLimits } from '../../../schema/settings.ts';
import type { TreeState } from '../../rules/state.ts';
import { fewestGains } from '../../rules/statistics.ts';
import type { Version } from '../../rules/version.ts';
import { numberOf, scoreOf } from '../../rules/version.ts';
import { recorderNames, whyNoWin } from '../explain.ts';
import { plural } from '../words.ts';
import { lines, type Section } from './layout.ts';

function parentLines(state: TreeState, head: Version | undefined, evidence: Evidence | undefined): string[] {
  const score = scoreOf(head);
  if (!head || !score)
    return [`No version can be proposed until the root is scored (${head?.code ?? 'there is no root yet'}).`];
  const noWin = whyNoWin(state.settings.policy, state.tasks, score.candMedianBp, evidence?.failures?.length);
  return [
    `parent ${numberOf(head)} | ${score.candMedianBp}bp | ${head.found?.tokensPerTask} tok/task`,
    ...(noWin ? [`NO WIN ON SCORE IS POSSIBLE from the head: ${noWin}. Aim at cost with --metric tokens.`] : []),
  ];
}

function spareRepeats(state: TreeState, head: Version | undefined, evidence: Evidence | undefined): string[] {
  if (!evidence?.repeats) return [];
  const { held, used } = evidence.repeats;
  const later = state.tapes.length - (head?.check?.tapes ?? 0);
  const since = later > 0 ? ` ${plural(later, 'later tape')} may hold more.` : '';
  return [
    `The tape holds at least ${plural(held, 'reply', 'replies')} to each task's first request in each run. The head draws up to ${used}: ${plural(Math.max(0, held - used), 'spare repeat')}.${since}`,
  ];
}

export function constraints(state: TreeState, head: Version | undefined, evidence: Evidence | undefined): Section {
  const { policy, budget } = state.settings;
  const patch = patchLimits(policy);
  const gains = fewestGains(policy.maxPBp);
  const signTest =
    gains > 0 ? ` and a sign test at p ≤ ${policy.maxPBp / 10_000} (such as ${gains} tasks gained, none lost)` : '';
  return {
    fixed: lines(
      '## 8. CONSTRAINTS FOR THE NEXT VERSION',
      ...parentLines(state, head, evidence),
      `A win needs +${policy.marginBp}bp${signTest}. With metric tokens: ${policy.tokenMarginBp / 100}% fewer tokens and no loss.`,
      ...(state.format.comparesWith === 'baseline'
        ? ['A version is measured against its nearest ancestor that wins. Undoing a failure gains nothing.']
        : []),
      `Change at most ${patch.files} files and ${patch.lines} lines, adding at most ${Math.floor(patch.addedBytes / 1024)} KB. Strict TypeScript. Import only ./sibling.js. harness/contract.ts is frozen.`,
      `A task gets ${budget.calls} calls, ${budget.tokens} tokens and ${budget.sandboxRuns} sandbox runs.`,
      'Scored at once: a change that sends only requests already on tape (parsing, checking, choosing, drawing again).',
      ...spareRepeats(state, head, evidence),
      `Any new request (prompt, repair turn, setting) is NOT_SCORED until a recorder records it: ${recorderNames(state)}.`,
      'A SATURATED area needs whyNotUntested. An exhausted motif needs contradicts.',
    ),
  };
}
