// A small shell agent and its scripted model on loopback, and the folder that `petri demo --compare` writes with them.
import { once } from 'node:events';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { z } from 'zod';
import { ADVICE, scriptedReply, shellTaskFiles } from '../../fixtures/shell-tasks.ts';
import { PetriError } from '../../schema/errors.ts';
import type { SourceFile } from '../../schema/fields.ts';
import { writeFolder } from '../files/folders.ts';
import { packagePath } from '../files/package.ts';

export const DEMO_FOLDER = 'petri-demo';
export const SCRIPTED_MODEL = 'openai:scripted';

const README = `# The demo of \`petri compare\`

\`a\` and \`b\` are one small agent, in bash and curl. They differ in one line of \`AGENTS.md\`.
Each folder of \`tasks\` is a script with a bug, a prompt, a test and a reference solution.
\`report.html\` shows what each side changed, task by task.

The demo's model is a script, and no real model. It reads the buggy file and writes a hasty fix.
It runs \`check.sh\` only if a sentence of \`AGENTS.md\` says to run the checks, and corrects its fix only if one fails.
Take that sentence out of \`b/AGENTS.md\`, or add one to \`a/AGENTS.md\`, and run \`petri demo --compare\` again from the folder above.

With a key, the same folders work on a real model:

    petri compare a b --tasks tasks --model openai:NAME
    petri run b --tasks tasks --model openai:NAME
`;

/** The agent's files under `folder`, with `advice` at the end of its AGENTS.md. */
export function shellAgent(folder: string, advice = ''): SourceFile[] {
  const example = packagePath('examples/shell-agent');
  return readdirSync(example).map((name) => ({
    path: `${folder}/${name}`,
    contents: readFileSync(join(example, name), 'utf8') + (name === 'AGENTS.md' ? advice : ''),
  }));
}

/** A folder that is there already is left as it is, since it is the user's to change. Says whether it wrote one. */
export async function writeDemo(dir: string): Promise<boolean> {
  if (existsSync(dir)) {
    if (['a', 'b', 'tasks'].every((part) => existsSync(join(dir, part)))) return false;
    throw new PetriError(
      'conflict',
      `${dir} is there already, and lacks a, b or tasks. Move it away, and run this again.`,
    );
  }
  await writeFolder(dir, [
    { path: 'README.md', contents: README },
    ...shellAgent('a'),
    ...shellAgent('b', `${ADVICE}\n`),
    ...shellTaskFiles().map((file) => ({ ...file, path: `tasks/${file.path}` })),
  ]);
  return true;
}

const Asked = z.object({ messages: z.array(z.object({ role: z.string(), content: z.string() })) });

function completion(body: string): object {
  const content = scriptedReply(Asked.parse(JSON.parse(body)).messages);
  return {
    model: 'scripted',
    choices: [{ index: 0, message: { role: 'assistant', content }, finish_reason: 'stop' }],
    usage: { prompt_tokens: Math.ceil(body.length / 4), completion_tokens: Math.ceil(content.length / 4) },
  };
}

/** Trials are kept by their server, so the demo keeps to one port while that is free. */
const USUAL_PORT = 28_735;

/** During `work` the scripted model is the only server that this process knows, and none of the user's keys is set. */
export async function withScriptedModel<T>(work: (url: string) => Promise<T>): Promise<T> {
  const server = createServer(async (request, response) => {
    const [status, body] = await text(request)
      .then((asked) => [200, completion(asked)] as const)
      .catch(
        () => [400, { error: { message: 'The scripted model takes only chat messages of plain text.' } }] as const,
      );
    response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(body));
  });
  const listen = (port: number): Promise<unknown> => once(server.listen(port, '127.0.0.1'), 'listening');
  await listen(USUAL_PORT).catch(() => listen(0));
  const url = `http://127.0.0.1:${z.object({ port: z.int() }).parse(server.address()).port}`;
  const isOfModels = (name: string): boolean => /^(OPENAI|ANTHROPIC)_/.test(name);
  const use = (variables: NodeJS.ProcessEnv): void => {
    for (const name of Object.keys(process.env).filter(isOfModels)) delete process.env[name];
    Object.assign(process.env, variables);
  };
  const usual = Object.fromEntries(Object.entries(process.env).filter(([name]) => isOfModels(name)));
  use({ OPENAI_BASE_URL: `${url}/v1`, ANTHROPIC_BASE_URL: url });
  try {
    return await work(`${url}/v1`);
  } finally {
    use(usual);
    server.close().closeAllConnections();
  }
}
