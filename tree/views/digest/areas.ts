import type { Area } from '../../../schema/fields.ts';
import type { AreaView, TreeView } from '../../../schema/views.ts';
import type { Group } from '../../rules/groups.ts';
import type { TreeState } from '../../rules/state.ts';
import { numberOf } from '../../rules/version.ts';
import { changeText } from '../change.ts';
import { outcomeOf } from '../explain.ts';
import { columns, lines, type Row, rowsOf, type Section } from './layout.ts';

/** What each area is, and what to try there in code and in a prompt or an agent's instructions. */
const AREA_GUIDE: Record<Area, [is: string, inCode?: string, inProse?: string]> = {
  prompt: ['What the model is told.', 'wording, order, an example', 'wording, order, an example'],
  retrieval: ['What context it is given.', 'starter files, signatures', 'facts that it lacks, where to look'],
  recovery: ['What follows a bad reply.', 'a repair turn, a redraw', 'what to do when stuck or unsure'],
  loop: ['The order of calls and parsing.', 'another code block, a vote', 'the order of work, the form of the answer'],
  decoding: ["Each call's settings.", 'maxTokens, effort, stop sequences'],
  budget: ['How calls and tokens are spent.', 'stopping early', 'fewer words, stopping early'],
  verification: ['Checks before returning.', 'ctx.sandbox.run on the examples', 'asking it to check its work'],
  decomposition: ['Splitting a task.', 'plan, then write', 'plan, then act'],
  memory: ['State within one task (none crosses tasks).', 'reusing drafts', 'keeping notes'],
  other: ['Whatever fits nowhere else.'],
};

export function areaGuide(area: Area, { kind = 'wasm' }: Pick<TreeView, 'kind'>): string {
  const [is, inCode, inProse] = AREA_GUIDE[area];
  const idea = kind === 'wasm' ? inCode : inProse;
  return idea ? `${is} Try: ${idea}.` : is;
}

export function areaMap(state: TreeState, areas: AreaView[]): Section {
  const widths = [13, 5, 4, 4, 5, 4, 4, 5, 4, 18];
  const rows = areas.map(
    ({
      area,
      versions,
      accepted,
      rejected,
      undecided = 0,
      pending,
      contested,
      blocked,
      withdrawn,
      best,
      verdict,
      earlier,
    }): Row => {
      const top = best ? `${changeText(best)} ${best.number}` : '-';
      const version = best && state.byId.get(best.id);
      return {
        text: columns(widths, [
          area,
          versions,
          accepted,
          rejected - undecided,
          undecided,
          pending,
          contested,
          blocked,
          withdrawn,
          top,
          earlier ? `${verdict} (earlier trees: won ${earlier.wins} of ${earlier.tried})` : verdict,
        ]),
        names: version ? [version] : [],
      };
    },
  );
  const heading = columns(widths, [
    'area',
    'tried',
    'acc',
    'rej',
    'undec',
    'pend',
    'cont',
    'block',
    'wdrn',
    'best',
    'verdict',
  ]);
  return { fixed: [...lines('## 2. AREA MAP (the root is in no area, and a repeat wins nothing)', heading), ...rows] };
}

const SHOWN_VERSIONS = 4;

function motifRow({ versions, wins }: Group): Row {
  const latest = versions.slice(0, SHOWN_VERSIONS).reverse();
  const { area, motif } = latest[0]?.about ?? {};
  const history = latest.map((version) => {
    const repeat = version.repeatOf ? ', a repeat' : version.onlyUndoes ? ', only undoes its parent' : '';
    const elsewhere = version.about?.diffArea ? `, but its diff is ${version.about.diffArea}` : '';
    return `${numberOf(version)} ${outcomeOf(version)} (${version.code}${repeat}${elsewhere})`;
  });
  const earlier = versions.length > latest.length ? `${versions.length - latest.length} earlier, ` : '';
  return {
    text: `${area} / ${motif}: won ${wins} of ${versions.length}: ${earlier}${history.join(', ')}`,
    names: latest,
  };
}

export function areaDetail({ tally }: TreeState): Section {
  const motifs = tally.motifs.ranked;
  const heading = '## 3. AREA DETAIL (each known motif, latest first; reuse one if it fits)';
  return { fixed: lines(heading, ...(motifs.length ? [] : ['none'])), optional: rowsOf(motifs, 'motifs', motifRow) };
}

export function neverTried(areas: AreaView[], tree: TreeView): Section {
  const rows = areas
    .filter(({ verdict }) => verdict === 'NEVER TRIED')
    .map(({ area }) => columns([13], [area, areaGuide(area, tree)]));
  return { fixed: lines('## 4. NEVER TRIED', ...(rows.length ? rows : ['none'])) };
}

export function exhausted({ tally }: TreeState): Section {
  const spent = tally.exhausted;
  return {
    fixed: lines('## 6. EXHAUSTED (do not propose again without `contradicts`)', ...(spent.length ? [] : ['none'])),
    optional: rowsOf(spent, 'motifs', motifRow),
  };
}
