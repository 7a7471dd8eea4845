import type { Area } from '../../../schema/fields.ts';
import type { AreaView } from '../../../schema/views.ts';
import type { Group } from '../../rules/groups.ts';
import type { TreeState } from '../../rules/state.ts';
import { numberOf } from '../../rules/version.ts';
import { changeText } from '../change.ts';
import { columns, lines, type Row, rowsOf, type Section } from './layout.ts';

export const AREA_GUIDE: Record<Area, string> = {
  prompt: 'What the model is told. Try: wording, order, an example.',
  retrieval: 'What context it is given. Try: starter files, signatures.',
  recovery: 'What follows a bad reply. Try: a repair turn, a redraw.',
  loop: 'The order of calls and parsing. Try: another code block, a vote.',
  decoding: "Each call's settings. Try: maxTokens, effort, stop sequences.",
  budget: 'How calls and tokens are spent. Try: stopping early.',
  verification: 'Checks before returning. Try: ctx.sandbox.run on the examples.',
  decomposition: 'Splitting a task. Try: plan, then write.',
  memory: 'State within one task (none crosses tasks). Try: reusing drafts.',
  other: 'Whatever fits nowhere else.',
};

export function areaMap(state: TreeState, areas: AreaView[]): Section {
  const widths = [13, 5, 4, 4, 4, 4, 5, 4, 18];
  const rows = areas.map(
    ({ area, versions, accepted, rejected, pending, contested, blocked, withdrawn, best, verdict, earlier }): Row => {
      const top = best ? `${changeText(best)} ${best.number}` : '-';
      const version = best && state.byId.get(best.id);
      return {
        text: columns(widths, [
          area,
          versions,
          accepted,
          rejected,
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
  const heading = columns(widths, ['area', 'tried', 'acc', 'rej', 'pend', 'cont', 'block', 'wdrn', 'best', 'verdict']);
  return { fixed: [...lines('## 2. AREA MAP (the root is in no area, and a repeat wins nothing)', heading), ...rows] };
}

const SHOWN_VERSIONS = 4;

function motifRow({ versions, wins }: Group): Row {
  const latest = versions.slice(0, SHOWN_VERSIONS).reverse();
  const { area, motif } = latest[0]?.about ?? {};
  const history = latest.map((version) => {
    const repeat = version.repeatOf ? ', a repeat' : version.onlyUndoes ? ', only undoes its parent' : '';
    const elsewhere = version.about?.diffArea ? `, but its diff is ${version.about.diffArea}` : '';
    return `${numberOf(version)} ${version.status} (${version.code}${repeat}${elsewhere})`;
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

export function neverTried(areas: AreaView[]): Section {
  const rows = areas
    .filter(({ verdict }) => verdict === 'NEVER TRIED')
    .map(({ area }) => columns([13], [area, AREA_GUIDE[area]]));
  return { fixed: lines('## 4. NEVER TRIED', ...(rows.length ? rows : ['none'])) };
}

export function exhausted({ tally }: TreeState): Section {
  const spent = tally.exhausted;
  return {
    fixed: lines('## 6. EXHAUSTED (do not propose again without `contradicts`)', ...(spent.length ? [] : ['none'])),
    optional: rowsOf(spent, 'motifs', motifRow),
  };
}
