// Runs a checked-out harness in the engine that scored it, for `petri/harness` and for a standalone folder.
import { z } from 'zod';
import type { Evaluator } from '../../../bench/evaluate/evaluator.ts';
import { repliesFor } from '../../../bench/evaluate/recorder.ts';
import { solveAll } from '../../../bench/evaluate/solve.ts';
import { answerIn } from '../../../bench/evaluate/text-task.ts';
import { totalOf } from '../../../model/cap.ts';
import { type Environment, requireEndpoints, requireProvider, variableOf } from '../../../model/endpoint.ts';
import { LiveModel } from '../../../model/model.ts';
import { connect } from '../../../model/send.ts';
import type { Sandbox } from '../../../sandbox/api.ts';
import { engineNumbered, NEWEST_ENGINE } from '../../../sandbox/engines.ts';
import { ANSWER_FILE } from '../../../schema/derived.ts';
import { PetriError } from '../../../schema/errors.ts';
import { parseShape } from '../../../schema/parse.ts';
import {
  DEFAULT_BUDGET,
  DEFAULT_MODEL,
  defaultPolicy,
  modelFor,
  modelsOf,
  SAMPLE_MODEL,
} from '../../../schema/settings.ts';
import { HarnessSettings, readHarnessSettings } from '../../files/checkout.ts';
import { readHarness } from '../../files/folders.ts';
import type { Harness, HarnessOptions } from './api.ts';
import { poseTask } from './task.ts';

const Run = z.int().min(1).default(1);

async function settingsOf(folder: string, { model, roles = {}, budget }: HarnessOptions): Promise<HarnessSettings> {
  const tree: HarnessSettings = (await readHarnessSettings(folder)) ?? {
    engine: NEWEST_ENGINE,
    model: DEFAULT_MODEL,
    budget: DEFAULT_BUDGET,
  };
  const models = new Map(tree.models?.map((named) => [named.role, named.model]));
  for (const [role, options] of Object.entries(roles)) {
    const id = options.model ?? models.get(role);
    if (id === undefined) throw new PetriError('bad-input', `The tree has no role ${role}. Give it a \`model\`.`);
    models.set(role, id);
  }
  const limits = Object.entries(budget ?? {}).filter(([, limit]) => limit !== undefined);
  const chosen = {
    // No provider serves the sample trees' model.
    model: model ?? (tree.model === SAMPLE_MODEL ? DEFAULT_MODEL : tree.model),
    models: models.size > 0 ? [...models].map(([role, id]) => ({ role, model: id })) : undefined,
    budget: { ...tree.budget, ...Object.fromEntries(limits) },
  };
  return parseShape(HarnessSettings, { ...tree, ...chosen }, 'The harness with its options');
}

/** An option stands for its variable. */
function environmentOf(settings: HarnessSettings, options: HarnessOptions): Environment {
  const env = { ...process.env };
  for (const [role, { apiKey, baseUrl }] of [[undefined, options] as const, ...Object.entries(options.roles ?? {})]) {
    const model = modelFor(settings, role);
    if (apiKey !== undefined) env[variableOf(model, 'API_KEY', role)] = apiKey;
    if (baseUrl !== undefined) env[variableOf(model, 'BASE_URL', role)] = baseUrl;
  }
  return env;
}

export async function loadInto(sandbox: Sandbox, folder: string, options: HarnessOptions): Promise<Harness> {
  const files = await readHarness(folder);
  const tree = await settingsOf(folder, options);
  engineNumbered(tree.engine, `The harness in ${folder}`);
  for (const model of modelsOf(tree)) requireProvider(model);
  const env = environmentOf(tree, options);
  requireEndpoints(tree, env);
  const live = new LiveModel(connect(env));
  const policy = defaultPolicy(1, 1, tree.budget);

  return {
    async solve(task) {
      const posed = poseTask(task, tree);
      const runs = parseShape(Run, task.run, "The task's run");
      const evaluator: Evaluator = {
        sandbox,
        settings: { ...tree, tree: tree.seed ?? 'live', format: undefined, runs, policy },
        replies: async () => [],
      };
      const { source } = repliesFor(evaluator, live);
      const { attempts, replies } = await solveAll(
        { ...evaluator, replies: source },
        files,
        posed,
        [{ run: runs - 1 }],
        policy.fuel,
      );
      const result = attempts[0]?.solve;
      if (result?.end !== 'solved') {
        const why = result?.end === 'failed' ? result.error : 'It ran out of fuel.';
        throw new PetriError('refused', `The harness gave no solution. ${why}`);
      }
      const { inputTokens, outputTokens } = totalOf(replies);
      const answer = posed.entry === ANSWER_FILE && { answer: answerIn(result.files) };
      return { ...answer, files: result.files, notes: result.notes, calls: replies.length, inputTokens, outputTokens };
    },
  };
}
