// What a program gives to `compare`, and gets back. `--json` and the MCP tool give the same result.

/**
 * The options of `petri compare`.
 * @example const options: CompareOptions = { tasks: 'data.csv', model: 'openai:gpt-5-mini', maxUsd: 2 };
 */
export interface CompareOptions {
  /** A folder of tasks, or a CSV, TSV, JSON Lines, JSON or Parquet file. By default, the tree's public tasks. */
  tasks?: string;
  /** The model's id, with the prefix `openai:` for OpenAI's protocol. In a list, `ROLE=ID` names a role's model. */
  model?: string | string[];
  /** Another model for B alone. */
  modelB?: string | string[];
  /** The most runs of a task. Default 8. */
  runs?: number;
  /** A file's column of inputs. Default `input`. */
  input?: string;
  /** Its column of expected values. Default `expected`. */
  expected?: string;
  /** By default `json` if every expected value is a JSON object, or else `exact`. */
  scorer?: 'exact' | 'contains' | 'regex' | 'number' | 'json' | 'judge';
  /** The judge's model. */
  judge?: string;
  /** The path of the judge's instructions. */
  rubric?: string;
  /** Uses no kept reply, and shares none between the sides. */
  fresh?: boolean;
  /** The cap over all calls. Default 2,000,000, unless `maxUsd` is given. */
  maxTokens?: number;
  maxUsd?: number;
  /** Dollars for a million input and output tokens, as `--price` takes them: `3,15` or `MODEL=3,15`. */
  price?: string | string[];
  /** How many calls at a time, and how many trials of a command. Default 8 calls, and a trial a core from 2 to 8. */
  concurrency?: number;
  /** Names that a server may give for the model, besides the first that it gave. */
  allowServed?: string[];
  /** The path of an HTML report to write. */
  report?: string;
  /** The folder in which to write each trial as ATIF. */
  trajectories?: string;
  /** The tree whose versions the sides name, and its server. By default, the local ledger's. */
  tree?: string;
  url?: string;
  /** Hears the estimate, before anything is paid, and any warning. */
  onNote?(message: string): void;
  /** Hears how many of a round's trials are done. Rounds count from 1. */
  onProgress?(done: number, total: number, round: number): void;
}

/**
 * How one side did.
 * @example const { score, tokens }: SideResult = (await compare('a.md', 'b.md', { tasks: 'data.csv' })).b;
 */
export interface SideResult {
  label: string;
  /** For a command, the models that it called. */
  model: string;
  /** From 0 to 1: the mean over tasks of the mean over runs. */
  score: number;
  /** What all its trials used, whether this call or an earlier one paid for them. A judge's use is not counted. */
  tokens: number;
  /** The same in dollars. Absent when a model has no price. */
  costUsd?: number;
  /** How many trials scored 0 through a refusal, a crash or an answer that was empty or cut off. */
  faults: number;
}

/**
 * Whether B is better, and by how much.
 * @example const { verdict, interval }: CompareResult = await compare('root', 'head');
 */
export interface CompareResult {
  /** About B. `same` means that the interval lies within 5 points of zero. */
  verdict: 'better' | 'worse' | 'same' | 'undecided';
  /** The answer in words, as the command prints it first. */
  summary: string;
  a: SideResult;
  b: SideResult;
  /** B's score less A's. */
  change: number;
  /** The change's 95% interval. */
  interval: [number, number];
  p: number;
  /** When undecided: about how many tasks like these would decide it. */
  tasksNeeded?: number;
  /** `change` is in what a task costs, as a part of A's. */
  cost: { verdict: 'cheaper' | 'dearer' | 'same' | 'undecided'; basis: 'money' | 'tokens'; change: number };
  /** Whether both sides sent the same requests in every trial. */
  sameRequests: boolean;
  tasks: number;
  trials: number;
  /** How many replies this call paid for, a judge's among them. */
  calls: number;
  /** Each run's score, from 0 to 1. */
  results: { taskId: string; a: number[]; b: number[] }[];
}
