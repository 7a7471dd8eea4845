import type { FC } from 'hono/jsx';
import type { TreeListing, TreeView } from '../../../../schema/views.ts';
import { grouped, percent, percentChange, plural, signedPoints } from '../../../../schema/words.ts';
import { averageOf, liftText } from '../../../../tree/views/change.ts';
import { modelName, refusedNote } from '../../../../tree/views/costs.ts';
import { headLabel, spending } from '../format.ts';
import { listLink, treeLink, versionLink } from '../links.ts';
import { Figure } from '../parts/layout.tsx';
import { AnchorLink } from '../parts/trust.tsx';
import { Words } from '../parts/versions.tsx';

export const TreeTitle: FC<{ tree: TreeListing }> = ({ tree }) => (
  <>
    <Words of={tree.title} /> <span class="model">× {modelName(tree)}</span>
  </>
);

/** The trees before this one, and the one after it. */
const Line: FC<{ tree: TreeView }> = ({ tree: { tree, earlier = [], successor } }) => {
  if (earlier.length === 0 && !successor) return null;
  return (
    <p id="line">
      {earlier.toReversed().map((name) => (
        <>
          <a href={treeLink(name)}>{name}</a> →{' '}
        </>
      ))}
      <b>{tree}</b>
      {successor && (
        <>
          {' '}
          → <a href={treeLink(successor.tree)}>{successor.tree}</a>, where the work goes on
        </>
      )}
    </p>
  );
};

export const TreeHeading: FC<{ tree: TreeView }> = ({ tree }) => (
  <header class="lead">
    <h1>
      <TreeTitle tree={tree} />
    </h1>
    <Line tree={tree} />
    <p class="quiet">
      {tree.sealed
        ? `${tree.tasks} public and ${plural(tree.sealed.tasks, 'sealed task')}`
        : plural(tree.tasks, 'task')}{' '}
      · {averageOf(tree)} of {plural(tree.runs, 'run')}, {tree.kind === 'command' ? 'as recorded' : 'in replay'} ·{' '}
      <span role="status">{plural(tree.seq, 'signed entry', 'signed entries')}</span>
      {tree.anchor && (
        <>
          {' '}
          · anchored to entry {tree.anchor.seq} by <AnchorLink anchor={tree.anchor} />
        </>
      )}
    </p>
  </header>
);

export const TreeFigures: FC<{ tree: TreeView; costChangeBp: number | undefined }> = ({ tree: view, costChangeBp }) => {
  const { tree, head, root, totals } = view;
  if (head?.scoreBp === undefined || root?.scoreBp === undefined) return null;
  const cost = spending(head);
  return (
    <dl class="figures">
      <Figure name={headLabel(view)} value={percent(head.scoreBp)}>
        at the head, <a href={versionLink(tree, head.number)}>{head.number}</a>
        {refusedNote(head)}
        {view.sealed?.scoreBp !== undefined && `, which scores ${percent(view.sealed.scoreBp)} on the sealed tasks`}
      </Figure>
      <Figure name="Lift" value={liftText(view)}>
        from {percent(root.scoreBp)} at <a href={versionLink(tree, root.number)}>the root</a>
        {refusedNote(root)}
        {view.sealed?.liftBp !== undefined && `, and ${signedPoints(view.sealed.liftBp)} on the sealed tasks`}
      </Figure>
      <Figure name="Cost of the head" value={cost.value} unit={cost.unit}>
        {costChangeBp !== undefined &&
          head.id !== root.id &&
          `${percentChange(costChangeBp)} on the root${averageOf(view) === 'median' ? ', over all runs' : ''}`}
      </Figure>
      <Figure name="Versions" value={grouped(totals.versions)}>
        {grouped(totals.accepted)} accepted,{' '}
        <a href={listLink(tree, { status: 'pending' })}>{grouped(totals.pending)} pending</a>
      </Figure>
    </dl>
  );
};
