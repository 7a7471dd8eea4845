// An agent on the AI SDK, written as it would be with no Petri: the SDK finds its server and its key by itself.
import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { openai } from '@ai-sdk/openai';
import { generateText, stepCountIs, tool } from 'ai';
import { z } from 'zod';

const bash = tool({
  description: 'Runs a shell command.',
  inputSchema: z.object({ command: z.string() }),
  execute: ({ command }) => spawnSync('bash', ['-c', command], { encoding: 'utf8' }).output.join(''),
});

const { text } = await generateText({
  // It speaks Responses, unless the model's name asks for chat completions.
  model: (process.env.PETRI_MODEL.includes('chat') ? openai.chat : openai)(process.env.PETRI_MODEL),
  system: readFileSync(new URL('AGENTS.md', import.meta.url), 'utf8'),
  prompt: readFileSync(0, 'utf8'),
  tools: { bash },
  stopWhen: stepCountIs(50),
});
console.log(text);
