// Runs a command inside the test's own process, which spares it a start of Node.
import { vi } from 'vitest';

let outerEnv: NodeJS.ProcessEnv | undefined;

/** A process has one folder, one environment and one stdout, so it can run one command at a time. */
export const isBusy = () => outerEnv !== undefined;

/** The test's environment, even while a command has replaced it. */
export const testEnv = () => outerEnv ?? process.env;

function setEnv(env) {
  for (const name of Object.keys(process.env)) if (env[name] === undefined) delete process.env[name];
  for (const [name, value] of Object.entries(env)) if (value !== undefined) process.env[name] = value;
}

export async function runInProcess(args, { cwd, env }) {
  const outerFolder = process.cwd();
  process.chdir(cwd);
  outerEnv = { ...process.env };
  const output = { stdout: '', stderr: '' };
  const spies = ['stdout', 'stderr'].map((name) =>
    vi.spyOn(process[name], 'write').mockImplementation((text) => {
      output[name] += text;
      return true;
    }),
  );
  try {
    setEnv(env);
    const { Invocation } = await import('../../cli/program.ts');
    const code = await new Invocation().run(args.map(String));
    return { code, ...output };
  } finally {
    for (const spy of spies) spy.mockRestore();
    setEnv(outerEnv);
    outerEnv = undefined;
    process.chdir(outerFolder);
  }
}
