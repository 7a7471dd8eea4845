// The built-in harness of a prompt file, which it sends as the system prompt. `compare` calls this as it is, and a
// tree's engine runs a copy in its sandbox, so both make the same requests.
import type { ModelReply, Solution, SourceFile, TaskView } from '../../harness/contract.ts';
import { buildRequest } from '../../harness/prompt.ts';
import { extractProgram } from '../../harness/recovery.ts';
import { ANSWER_FILE, languageOf } from '../../schema/derived.ts';
import type { Task } from '../../schema/task.ts';
import { oneLine } from '../../schema/text.ts';
import { withoutThinking } from './replies.ts';

export interface PromptRequest {
  system?: string;
  messages: { role: 'user'; content: string }[];
}

/** The model gave no answer, which is the prompt's fault. */
export class Refused extends Error {}

/** A code task, as a request for its entry file shows it. */
export function viewOf(
  task: Pick<Task, 'id' | 'prompt' | 'constraints' | 'format' | 'entry' | 'exports' | 'starter' | 'solutionFiles'>,
): TaskView {
  const { id: taskId, prompt, constraints, format, entry: entryFile } = task;
  return {
    ...{ taskId, prompt, constraints, format, language: languageOf(task), feedback: 0, entryFile },
    solutionFiles: [...new Set([entryFile, ...(task.solutionFiles ?? [])])],
    starterFiles: task.starter,
    exportedSymbols: task.exports,
  };
}

/** A text task is asked as it is. A code task is asked as the baseline harness asks it, but all in the user's turn. */
export function requestFor(system: string, view: TaskView): PromptRequest {
  const turnOf = ({ messages, system: rules } = buildRequest(view)): string =>
    [...messages.map(({ content }) => content), rules].join('\n\n');
  return {
    ...(system.trim() !== '' && { system }),
    messages: [{ role: 'user', content: view.entryFile === ANSWER_FILE ? view.prompt : turnOf() }],
  };
}

/** Asks once for each file. A later file's request shows the earlier ones in place of their stubs. */
export async function solveWithPrompt(
  system: string,
  task: TaskView,
  complete: (request: PromptRequest) => Promise<Pick<ModelReply, 'text' | 'stopReason'>>,
): Promise<Solution> {
  const files: SourceFile[] = [];
  for (const entryFile of task.solutionFiles) {
    const stubs = task.starterFiles.filter(({ path }) => !files.some((file) => file.path === path));
    const exportedSymbols = entryFile === task.entryFile ? task.exportedSymbols : [];
    const view = { ...task, entryFile, exportedSymbols, starterFiles: [...files, ...stubs] };
    const { text, stopReason } = await complete(requestFor(system, view));
    if (stopReason === 'refusal')
      throw new Refused(
        `The model or its content filter refused to answer${text.trim() ? `: ${oneLine(text, 200)}` : '.'}`,
      );
    files.push({
      path: entryFile,
      contents: entryFile === ANSWER_FILE ? withoutThinking(text) : extractProgram(text, view),
    });
  }
  return { files };
}
