import type { FC } from 'hono/jsx';
import type { HarnessKind, TreeView } from '../../../../schema/views.ts';
import { plural } from '../../../../schema/words.ts';
import { budgetText, modelLines, modelName } from '../../../../tree/views/costs.ts';
import type { Languages } from '../../../db/trees.ts';
import { barsOf, LANGUAGES } from '../format.ts';
import { treeLink } from '../links.ts';
import { Fact, Section } from '../parts/layout.tsx';
import { Hash } from '../parts/trust.tsx';
import { Words } from '../parts/versions.tsx';

const SHOWN_ITEMS = 6;

const TASK_KINDS: Record<Languages[number][0], string> = {
  javascript: `in ${LANGUAGES.javascript}`,
  typescript: `in ${LANGUAGES.typescript}`,
  python: `in ${LANGUAGES.python}`,
  text: 'answered in text',
  command: 'tested by a command',
};

const HARNESSES: Record<HarnessKind, string> = {
  wasm: 'TypeScript, which the host runs in its sandbox',
  prompt: 'A system prompt, which the host runs on recorded replies',
  command:
    'A command, which a recorder runs on their own machine. The host checks only its patch, hashes and arithmetic.',
};

const rest = (items: readonly unknown[]): string =>
  items.length > SHOWN_ITEMS ? `and ${items.length - SHOWN_ITEMS} more` : '';

export const Models: FC<{ tree: TreeView }> = ({ tree }) => {
  const lines = modelLines(tree);
  const served = tree.served ?? [];
  return (
    <Fact name={tree.models ? 'Models' : 'Model'}>
      {(lines.length > 0 ? lines : [modelName(tree)]).map((line) => (
        <p>{line}</p>
      ))}
      {served.slice(0, SHOWN_ITEMS).map(({ model, name }) => (
        <p class="quiet">
          {model} was served as <Words of={name} />
        </p>
      ))}
      {rest(served)}
      {tree.judge && <p>judge: {tree.judge}</p>}
    </Fact>
  );
};

const Keys: FC<{ name: string; keys: string[]; otherwise: string }> = ({ name, keys, otherwise }) => (
  <Fact name={name}>
    {keys.length === 0 && otherwise}
    {keys.slice(0, SHOWN_ITEMS).map((key) => (
      <>
        <Hash of={key} />{' '}
      </>
    ))}
    {rest(keys)}
  </Fact>
);

export const Setup: FC<{ tree: TreeView; languages: Languages }> = ({ tree, languages }) => {
  const { keys, predecessor, successor, sealed } = tree;
  const bars = barsOf(tree);
  const commands = tree.kind === 'command';
  return (
    <div class="pair">
      <Section id="setup" title="How it measures">
        <dl class="facts card">
          <Fact name={sealed ? 'Public tasks' : 'Tasks'}>
            {languages.map(([language, tasks]) => `${tasks} ${TASK_KINDS[language]}`).join(', ')}, each in{' '}
            {plural(tree.runs, 'run')}
          </Fact>
          <Fact name="Harness">{HARNESSES[tree.kind ?? 'wasm']}</Fact>
          <Models tree={tree} />
          <Fact name="Budget">Each task gets {budgetText(tree)}.</Fact>
          <Fact name="A win on accuracy">{bars.score}</Fact>
          <Fact name="A win on cost">{bars.tokens}</Fact>
        </dl>
      </Section>
      <Section id="ledger" title="Its ledger">
        <dl class="facts card">
          <Fact name="Format">
            Format {tree.format}, {commands ? 'with patches checked' : 'scored'} by engine {tree.engine}
          </Fact>
          <Fact name="Predecessor">
            {predecessor && (
              <>
                It carries on from <a href={treeLink(predecessor.tree)}>{predecessor.tree}</a>.
              </>
            )}
          </Fact>
          <Fact name="Successor">
            {successor && (
              <>
                The work goes on in <a href={treeLink(successor.tree)}>{successor.tree}</a>.
              </>
            )}
          </Fact>
          <Fact name="Owner">
            <Hash of={tree.owner} />, since {tree.createdAt.slice(0, 10)}
          </Fact>
          <Keys name="Authors" keys={keys.authors} otherwise={commands ? 'The owner alone' : 'Any key'} />
          <Keys
            name="Verifiers"
            keys={keys.verifiers}
            otherwise={commands ? 'None is listed, so no report counts' : "Any key but the author's and the host's"}
          />
          <Keys name="Recorders" keys={keys.recorders} otherwise="The owner alone" />
        </dl>
      </Section>
    </div>
  );
};
