// The sample tree of commands. Its trials run in the sandbox as any recorder's do, so it needs `withScriptedModel`.
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { COMMAND_PROPOSALS, COMMAND_SETTINGS } from '../../fixtures/command-tree.ts';
import { shellTaskFiles } from '../../fixtures/shell-tasks.ts';
import { DEFAULT_CONCURRENCY } from '../../model/model.ts';
import { PetriError } from '../../schema/errors.ts';
import type { TreeTask } from '../../schema/tree-task.ts';
import { writeFolder } from '../files/folders.ts';
import { TaskFiles } from '../init/command-tasks.ts';
import { readTreeTasks } from '../init/inputs.ts';
import { recordCommand } from '../live/command-recording.ts';
import { liveModel } from '../live/spending.ts';
import { Workshop } from '../trials/workshop.ts';
import type { SampleTreePlan } from './sample.ts';
import { SCRIPTED_MODEL, shellAgent } from './shell-demo.ts';

/** Reads and tries the tasks as `petri init` does. So a machine with no sandbox is told before any tree is made. */
async function checkedTasks(files: TaskFiles): Promise<TreeTask[]> {
  const scratch = mkdtempSync(join(tmpdir(), 'petri-demo-'));
  const dir = join(scratch, 'tasks');
  try {
    await writeFolder(dir, shellTaskFiles());
    return await files.checked(await readTreeTasks(dir, { files }), new Workshop([dir]));
  } catch (error) {
    if (!(error instanceof PetriError && error.code === 'environment')) throw error;
    const others = 'No tree was made. `petri demo` and `petri demo --agent` need no sandbox for commands.';
    throw new PetriError('environment', `${error.message}\n${others}`);
  } finally {
    rmSync(scratch, { recursive: true, force: true });
  }
}

export async function commandSample(): Promise<SampleTreePlan> {
  const files = new TaskFiles();
  const tasks = await checkedTasks(files);
  const plan = { ...COMMAND_SETTINGS, model: SCRIPTED_MODEL, commands: true as const, tasks, files: files.objects };
  const live = await liveModel({ concurrency: DEFAULT_CONCURRENCY }, plan);
  return {
    plan,
    root: async () => shellAgent('harness'),
    proposals: COMMAND_PROPOSALS,
    record: (recorder, { harness }, label) =>
      recordCommand({ ...recorder, live, source: 'sample' }, { files: [...harness], label, reuses: false }),
  };
}
