// The agents that a `harness.json` can name. Each is its maker's own program: a preset says only how to install it,
// how to point it at the proxy, and where it reads its instructions, skills and settings.
import { HOME } from '../../sandbox/command/api.ts';
import type { AgentName, PresetManifest } from '../../schema/command-harness.ts';
import type { Entry } from '../../schema/command-task.ts';
import { shellWord } from '../../schema/words.ts';

/** What a preset's command is written from. */
interface Start {
  /** The folder that it was installed in. */
  home: string;
  /** The model as its server names it, and whose protocol that server speaks. */
  model: { name: string; provider: Provider } | undefined;
  /** The proxy, as the sandbox sees it. */
  url: string;
  /** The manifest's `args`, quoted. */
  args: string;
  /** The paths of its instructions and then of its skills, for an agent that looks for neither. */
  reading: string[];
  has(path: string): boolean;
}

export type Provider = 'anthropic' | 'openai';

interface Preset {
  version: string;
  install(version: string): string;
  /** Set when it speaks one protocol alone. Such an agent has a model of its own to fall back on. */
  provider?: Provider;
  /** Whether its stdout is an answer, and not a log. */
  answers: boolean;
  instructions: string;
  skills: string;
  /** Files that it reads somewhere else than at their path in the working folder. */
  moves: Record<string, string>;
  /** What it writes in the working folder for its own use. */
  scratch?: RegExp;
  start(start: Start): { run: string; env?: Record<string, string | undefined> };
}

/** With no install scripts, nothing of the agent runs while there is a network. */
const npm = (name: string) => (version: string) =>
  `npm install --prefix . --cache /tmp/npm --ignore-scripts --no-audit --no-fund ${name}@${version}`;

const pip = (name: string) => (version: string) =>
  `python3 -m venv . && bin/pip install --no-cache-dir --quiet ${name}==${version}`;

/** Runs the first program that matches. npm installs one for each kind of processor that might be this one. */
const native = (pattern: string): string => `set -- ${pattern}; exec "$1"`;

/** Both Python agents call through LiteLLM, which takes a provider before the name and would fetch its prices. */
const liteLlm = ({ model }: Start): string => shellWord(`${model?.provider}/${model?.name}`);
const LITELLM_OFFLINE = { LITELLM_LOCAL_MODEL_COST_MAP: 'True' };

function opencodeSettings({ model, url }: Start): string {
  const { name = '', provider = 'openai' } = model ?? {};
  // Under the maker's own name a model gets the protocol and the limits that opencode knows for it.
  const id = provider === 'anthropic' || /^(gpt-(?!oss)|o\d)/.test(name) ? provider : 'petri';
  const server = {
    ...(id === 'petri' && { npm: '@ai-sdk/openai-compatible' }),
    options: { baseURL: `${url}/v1`, apiKey: `{env:${provider.toUpperCase()}_API_KEY}` },
    models: { [name]: {} },
  };
  const chosen = `${id}/${name}`;
  return JSON.stringify({ provider: { [id]: server }, model: chosen, small_model: chosen, snapshot: false });
}

export const PRESETS: Record<AgentName, Preset> = {
  'claude-code': {
    version: '2.1.358',
    install: npm('@anthropic-ai/claude-code'),
    provider: 'anthropic',
    answers: true,
    instructions: 'CLAUDE.md',
    skills: '.claude/skills',
    moves: { 'settings.json': '.claude/settings.json' },
    start: ({ home, model, args }) => ({
      run: `${native(`${home}/node_modules/@anthropic-ai/claude-code-linux-*/claude`)} -p --dangerously-skip-permissions --disallowed-tools=WebSearch,WebFetch ${args}`,
      env: {
        CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
        // In a container it may be root, and otherwise refuses to skip its questions then.
        IS_SANDBOX: '1',
        ANTHROPIC_MODEL: model?.name,
        ANTHROPIC_DEFAULT_HAIKU_MODEL: model?.name,
        ANTHROPIC_DEFAULT_SONNET_MODEL: model?.name,
        ANTHROPIC_DEFAULT_OPUS_MODEL: model?.name,
      },
    }),
  },
  codex: {
    version: '0.177.3',
    install: npm('@openai/codex'),
    provider: 'openai',
    answers: true,
    instructions: 'AGENTS.md',
    skills: '.agents/skills',
    moves: { 'config.toml': `${HOME}/.codex/config.toml`, '.codex/config.toml': `${HOME}/.codex/config.toml` },
    start: ({ home, model, url, args }) => ({
      run: [
        `exec ${home}/node_modules/.bin/codex exec --dangerously-bypass-approvals-and-sandbox --skip-git-repo-check`,
        `-c web_search=disabled -c model_provider=petri`,
        `-c "model_providers.petri={name='petri',base_url='${url}/v1',env_key='OPENAI_API_KEY',wire_api='responses'}"`,
        ...(model ? [`-m ${shellWord(model.name)}`] : []),
        `${args} -`,
      ].join(' '),
    }),
  },
  opencode: {
    version: '1.19.5',
    install: npm('opencode-ai'),
    answers: true,
    instructions: 'AGENTS.md',
    skills: '.agents/skills',
    moves: {},
    scratch:
      /^(opencode\.jsonc?$|\.git\/opencode$|\.opencode\/(node_modules|package(-lock)?\.json$|bun\.lock$|\.gitignore$))/,
    start: (start) => ({
      // With a title given, it makes no call to ask for one.
      run: `${native(`${start.home}/node_modules/opencode-linux-*/bin/opencode`)} run --title trial ${start.args}`,
      env: {
        OPENCODE_CONFIG_CONTENT: opencodeSettings(start),
        OPENCODE_PERMISSION: '{"*":"allow","question":"deny","webfetch":"deny","websearch":"deny"}',
        OPENCODE_DISABLE_MODELS_FETCH: '1',
        OPENCODE_DISABLE_AUTOUPDATE: '1',
      },
    }),
  },
  'mini-swe-agent': {
    version: '2.4.6',
    install: pip('mini-swe-agent'),
    answers: false,
    instructions: 'AGENTS.md',
    skills: '.agents/skills',
    moves: { 'mini.yaml': `${HOME}/settings.yaml` },
    start: (start) => ({
      run: [
        `exec ${start.home}/bin/mini -m ${liteLlm(start)} -y --exit-immediately -l 0`,
        ...(start.has('mini.yaml') ? [`-c mini.yaml -c ${HOME}/settings.yaml`] : []),
        `-t "$(for file in ${start.reading.map(shellWord).join(' ')}; do cat "$file"; echo; done; cat)"`,
        start.args,
      ].join(' '),
      env: { ...LITELLM_OFFLINE, MSWEA_CONFIGURED: 'true', MSWEA_COST_TRACKING: 'ignore_errors' },
    }),
  },
  aider: {
    version: '0.86.2',
    install: pip('aider-chat'),
    answers: false,
    instructions: 'AGENTS.md',
    skills: '.agents/skills',
    moves: {},
    scratch: /^\.aider\.(chat|input|llm|tags)\./,
    start: (start) => ({
      run: [
        // It learns of a repository's files from git alone.
        `[ -e .git ] || { trap 'rm -rf .git' EXIT; git init -q && git add -A && git -c user.name=petri -c user.email=petri@localhost commit -q --allow-empty -m Start; }`,
        [
          `${start.home}/bin/aider --model ${liteLlm(start)} --weak-model ${liteLlm(start)} --message-file "$PETRI_PROMPT"`,
          '--yes-always --no-pretty --no-auto-commits --no-gitignore --no-detect-urls --no-show-model-warnings',
          '--no-check-update --no-show-release-notes --no-analytics',
          ...start.reading.map((path) => `--read ${shellWord(path)}`),
          `${start.args} </dev/null`,
        ].join(' '),
      ].join('\n'),
      env: { ...LITELLM_OFFLINE, ANTHROPIC_API_BASE: start.url },
    }),
  },
};

const INSTRUCTIONS = ['AGENTS.md', 'CLAUDE.md'];
const SKILLS = /^(\.(claude|agents|codex|opencode)\/)?skills(?=\/)/;

/** What some agent reads by itself. It takes the place of the repository's own file, and no other file does. */
export const AGENT_FILE =
  /(^|\/)(AGENTS|CLAUDE)\.md$|^(\.(claude|agents|codex|opencode)|skills)(\/|$)|^(\.mcp\.json|opencode\.jsonc?|\.aider\.[\w.]+)$/;

/** Words that must be in some request, or else the agent did not read the file. */
export interface Mark {
  path: string;
  words: string;
}

/** Agents cut long instructions short, and drop comments, front matter and the lines that import other files. */
function longestLine(text: string): string {
  const prose = text.slice(0, 16_000).replace(/^\ufeff?---\r?\n.*?\n---|<!--.*?(-->|$)/gs, '');
  const lines = prose.split(/[\r\n]/).map((line) => line.trim());
  return lines.reduce((longest, line) => (line.length > longest.length && !/^@\S+$/.test(line) ? line : longest), '');
}

function marksOf(written: string, { path, text }: Entry & { kind: 'text' }, { instructions }: Preset): Mark[] {
  if (INSTRUCTIONS.includes(path) || path === instructions) return [{ path: written, words: longestLine(text) }];
  const folder = /\/skills\/([^/]+)\/SKILL\.md$/.exec(path)?.[1];
  if (!folder || /^disable-model-invocation: *true/m.test(text)) return [];
  return [{ path: written, words: /^name: *["']?([\w-]+)/m.exec(text)?.[1] ?? folder }];
}

/** Links give way to copies, since a link would lead nowhere once its file has moved. */
function withoutLinks(entries: readonly Entry[]): Entry[] {
  return entries.flatMap((entry) => {
    if (entry.kind !== 'link') return entry;
    const from = new URL(entry.path.split('/').map(encodeURIComponent).join('/'), 'file:///');
    const { pathname } = new URL(entry.target.split('/').map(encodeURIComponent).join('/'), from);
    const target = decodeURIComponent(pathname).replace(/^\/|\/$/g, '');
    return entries
      .filter(({ kind, path }) => kind !== 'link' && `${path}/`.startsWith(`${target}/`))
      .map((linked) => ({ ...linked, path: entry.path + linked.path.slice(target.length) }));
  });
}

export interface Launch {
  /** The layer that the agent is installed in. It holds no file of the harness, so an edit installs nothing. */
  install: { workdir: string; setup: string };
  run: string;
  env: Record<string, string>;
  /** The folder's files, where the agent reads them. */
  placed: Entry[];
  marks: Mark[];
}

export function launchOf(
  { agent, version, args = [] }: PresetManifest,
  entries: readonly Entry[],
  { model, url }: Pick<Start, 'model' | 'url'>,
): Launch {
  const preset = PRESETS[agent];
  const files = withoutLinks(entries);
  const has = (path: string): boolean => files.some((file) => file.path === path);
  const placeOf = (path: string): string => {
    const own = path.replace(/(?<=^|\/)(AGENTS|CLAUDE)\.md$/, preset.instructions);
    if (own !== path) return has(own) ? path : own;
    return Object.hasOwn(preset.moves, path) ? (preset.moves[path] ?? path) : path.replace(SKILLS, preset.skills);
  };
  const placed = new Map<string, Entry>();
  const marks: Mark[] = [];
  for (const file of files) {
    const entry = { ...file, path: placeOf(file.path) };
    placed.set(entry.path, entry);
    // A CLAUDE.md beside an AGENTS.md is for Claude Code alone.
    const isAnothers = entry.path === 'CLAUDE.md' && preset.instructions !== entry.path;
    if (entry.kind === 'text' && !isAnothers) marks.push(...marksOf(file.path, entry, preset));
  }
  const paths = [...placed.keys()];
  const reading = [
    ...paths.filter((path) => path === preset.instructions),
    ...paths.filter((path) => SKILLS.test(path) && path.endsWith('/SKILL.md')),
  ];
  const home = `/agents/${agent}`;
  const { run, env = {} } = preset.start({ home, model, url, args: args.map(shellWord).join(' '), reading, has });
  return {
    install: { workdir: home, setup: preset.install(version ?? preset.version) },
    run,
    env: Object.fromEntries(Object.entries(env).flatMap(([name, value]) => (value ? [[name, value]] : []))),
    placed: [...placed.values()],
    marks,
  };
}
