import { ANSWER_FILE } from '../../../schema/derived.ts';
import type { Evidence } from '../../../schema/report.ts';
import { patchLimits } from '../../../schema/settings.ts';
import type { HarnessKind } from '../../../schema/views.ts';
import { percent, plural, points } from '../../../schema/words.ts';
import { looksLeft } from '../../rules/sealed.ts';
import type { TreeState } from '../../rules/state.ts';
import { inRounds } from '../../rules/terms.ts';
import type { Version } from '../../rules/version.ts';
import { numberOf, scoreOf } from '../../rules/version.ts';
import { budgetText, dollars, modelLines, refusedText, savingText } from '../costs.ts';
import { recorderNames } from '../explain.ts';
import { fewestPublicGains, powerOf, publicPowerText, whyNoWin } from '../power.ts';
import { kindOf } from '../views.ts';
import { lines, type Section } from './layout.ts';

function parentLines(state: TreeState, head: Version | undefined, evidence: Evidence | undefined): string[] {
  const score = scoreOf(head);
  if (!head || !score)
    return [`No version can be proposed until the root is scored (${head?.code ?? 'there is no root yet'}).`];
  const improvable = evidence?.failures?.length;
  const noWin = whyNoWin(state.settings, improvable, score.candMedianBp);
  const { tokensPerTask, costPerTask, refusedCalls } = head.found ?? {};
  const facts = [
    `parent ${numberOf(head)} | ${percent(score.candMedianBp)} | ${tokensPerTask} tok/task`,
    ...(costPerTask === undefined ? [] : [`${dollars(costPerTask)}/task`]),
    ...(refusedCalls ? [refusedText(refusedCalls)] : []),
  ];
  return [
    facts.join(' | '),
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

const importRule = (engine: number): string =>
  engine === 1
    ? 'Import only ./sibling.js.'
    : 'Import only files under harness/, subfolders too: ./name.js for code, or a .md, .txt or .json file.';

function winLines({ settings, sealed, tasks }: TreeState): string[] {
  const { policy } = settings;
  const saving = savingText(policy.tokenMarginBp, settings);
  const gains = fewestPublicGains(settings);
  if (!sealed && inRounds(settings)) {
    return [
      `A win needs a gain that is beyond chance at p ≤ ${policy.maxPBp / 10_000} (such as ${gains} tasks gained, none lost). With metric tokens: ${saving}, beyond chance, and a score shown to be within ${points(policy.marginBp)} of the best head's.`,
      publicPowerText(settings, tasks, settings.runs),
    ];
  }
  if (!sealed) {
    const signTest =
      gains > 0 ? ` and a sign test at p ≤ ${policy.maxPBp / 10_000} (such as ${gains} tasks gained, none lost)` : '';
    return [`A win needs a gain of ${points(policy.marginBp)}${signTest}. With metric tokens: ${saving} and no loss.`];
  }
  const { smallestGainBp } = powerOf({ ...settings, sealed: sealed.set });
  const needed = smallestGainBp
    ? `That takes a gain of roughly ${points(smallestGainBp)}`
    : 'They are so few that it must gain on nearly all';
  return [
    'FITTING THE PUBLIC TASKS GAINS NOTHING: answers, lucky replies and rules for one task fail on the sealed tasks. Change what helps on any task.',
    `A candidate ${inRounds(settings) ? 'gains on the public tasks, at p ≤ 0.4' : 'gains one public task in a mean run'}. With metric tokens: ${saving}, and at most ${points(policy.marginBp)} lost.`,
    `It wins only by beating the head in a look at the sealed tasks, so build on the head. ${needed}.`,
    looksLeft(sealed) > 0
      ? `Looks left: ${looksLeft(sealed)}. The owner or a recorder chooses which candidates get one.`
      : 'NO LOOKS ARE LEFT, so no new version can win in this tree.',
  ];
}

const NO_QUOTES =
  "A version that quotes one of the tree's tasks is blocked as an answer-leak, so write your own examples.";

const ANSWERS: Record<HarnessKind, string> = {
  prompt: "The input is the user's turn, and the model's reply is the answer.",
  wasm: `The input is task.prompt, and the answer is the solution's file ${ANSWER_FILE}.`,
  command: "The input is on stdin, and the answer is the command's stdout.",
};

function textLines({ settings: { textTasks, judge }, tasks }: TreeState, kind: HarnessKind): string[] {
  if (!textTasks) return [];
  const which = textTasks === tasks ? 'The tasks are' : `${textTasks} of the tasks ${textTasks === 1 ? 'is' : 'are'}`;
  return [
    `${which} text, and a scorer may give an answer part of the score. ${ANSWERS[kind]}`,
    ...(judge
      ? [`The judge ${judge} grades answers. A new answer is NOT_SCORED until a recorder records its grade.`]
      : []),
  ];
}

/** What a version may be, and how it comes by a score. */
function harnessLines(state: TreeState, head: Version | undefined, evidence: Evidence | undefined): string[] {
  const { policy, budget, engine, models, textTasks } = state.settings;
  const kind = kindOf(state);
  const patch = patchLimits(policy);
  const added = `${Math.floor(patch.addedBytes / 1024)} KB`;
  const prose = engine < 3 ? '' : ' A .md or .txt file counts only by how much it grows.';
  const limits = `Change at most ${plural(patch.files, 'file')} and ${plural(patch.lines, 'line')}, adding at most ${added}.${prose}`;
  const means = [
    `A task gets ${budgetText({ budget, kind })}.`,
    ...modelLines(state.settings),
    ...textLines(state, kind),
  ];
  if (kind === 'command') {
    return [
      `${limits} A version is a command: harness/harness.json says what runs, and its other files, such as AGENTS.md, go with it.`,
      ...means,
      `Only the owner and listed authors may submit. Every version is NOT_SCORED until a recorder runs its trials: ${recorderNames(state)}.`,
      "A win must also hold on each counted verifier's own numbers, or it is NOT_REPRODUCED.",
    ];
  }
  if (kind === 'prompt') {
    return [
      `A version is one text file, which is sent as the system prompt. Keep its name. You may rewrite it whole, and it may grow by ${added}.`,
      NO_QUOTES,
      ...means,
      `Every new prompt is NOT_SCORED until a recorder records its replies: ${recorderNames(state)}.`,
    ];
  }
  return [
    `${limits} Strict TypeScript. ${importRule(engine)} harness/contract.ts is frozen.`,
    ...means,
    ...(textTasks ? [NO_QUOTES] : []),
    ...(models ? ["A request or a chat chooses a role with `model: 'ROLE'`. Without one it gets the default."] : []),
    'Scored at once: a change that sends only requests already on tape (parsing, checking, choosing, drawing again).',
    ...spareRepeats(state, head, evidence),
    `Any new request (prompt, repair turn, setting) is NOT_SCORED until a recorder records it: ${recorderNames(state)}.`,
  ];
}

export function constraints(state: TreeState, head: Version | undefined, evidence: Evidence | undefined): Section {
  return {
    fixed: lines(
      '## 8. CONSTRAINTS FOR THE NEXT VERSION',
      ...parentLines(state, head, evidence),
      ...winLines(state),
      ...(state.format.comparesWith === 'baseline'
        ? ['A version is measured against its nearest ancestor that wins. Undoing a failure gains nothing.']
        : []),
      ...harnessLines(state, head, evidence),
      'A SATURATED area needs whyNotUntested. An exhausted motif needs contradicts.',
    ),
  };
}
