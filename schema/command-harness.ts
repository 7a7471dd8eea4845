// A command harness: a folder with a `harness.json`, which names a shell command or a preset agent.
import { z } from 'zod';
import { type Entry, Script } from './command-task.ts';
import { ModelId, Text } from './fields.ts';

export const MANIFEST = 'harness.json';

export const AgentName = z.enum(['claude-code', 'codex', 'opencode', 'mini-swe-agent', 'aider']);

/** A range or a tag would let the agent change while its trials are kept. */
const Version = z.string().regex(/^\d+\.\d+\.\d+[\w.+-]*$/, 'must be one exact version, such as 1.2.3');

/** Petri sets these, and a harness that set them would have no way to a model. */
const RESERVED = /^(PETRI_\w*|(OPENAI|ANTHROPIC)_(BASE_URL|API_BASE|API_KEY))$/;

const Variables = z.record(z.string(), Text).superRefine((variables, context) => {
  for (const name of Object.keys(variables)) {
    if (RESERVED.test(name)) context.addIssue({ code: 'custom', message: `Petri sets ${name}, so leave it out` });
    if (!/^[a-z_]\w*$/i.test(name)) context.addIssue({ code: 'custom', message: `${name} is no variable's name` });
  }
});

const shared = {
  setup: Script.optional().describe("Runs once in the harness's folder, with the network"),
  model: ModelId.optional().describe('The model, unless --model names another'),
  env: Variables.optional(),
  timeoutSeconds: z.int().min(1).max(86_400).optional(),
  maxCalls: z.int().min(1).optional().describe('The most model calls of one trial'),
  maxTokens: z.int().min(1).optional().describe('The most tokens of one trial'),
};

export const RunManifest = z.strictObject({ run: Script, ...shared });

export const PresetManifest = z.strictObject({
  agent: AgentName,
  version: Version.optional(),
  args: z.array(Text).optional().describe("More words for the agent's command line"),
  ...shared,
});

export type AgentName = z.infer<typeof AgentName>;
export type PresetManifest = z.infer<typeof PresetManifest>;
export type HarnessManifest = z.infer<typeof RunManifest> | PresetManifest;

export interface CommandHarness {
  /** As the user named it, for messages. It is no part of what the harness is. */
  label: string;
  manifest: HarnessManifest;
  /** The folder's other files. */
  entries: Entry[];
  /** The content id of `entries`. */
  filesId: string;
}
