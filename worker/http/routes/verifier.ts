import { onlyTree } from '../../../client/only-tree.ts';
import { PetriError } from '../../../schema/errors.ts';
import { VerifierRequest } from '../../../schema/requests.ts';
import { VerifierRun } from '../../../schema/views.ts';
import { PIECE, UNLIMITED } from '../../jobs/verify/budget.ts';
import { verifyNamed, verifyWaiting } from '../../jobs/verify/rounds.ts';
import { verifierOf } from '../../jobs/verify/upstream.ts';
import { type Route, route } from '../request/route.ts';

export const verifierRoutes: Route[] = [
  route(
    {
      name: 'runVerifier',
      method: 'post',
      path: '/v1/verifier/run',
      summary: "On a verifier's own worker: re-runs and signs one version of its upstream, or every one that waits",
      admin: true,
      body: VerifierRequest,
      response: VerifierRun,
    },
    async ({ platform, body: { tree, id } }) => {
      // A named version's answer is its result, so it cannot go on in the queue. If it is cut short, its work is saved.
      const verifier = await verifierOf(platform, id === undefined ? PIECE : UNLIMITED);
      if (!verifier)
        throw new PetriError('not-found', 'This route is off. A verifier sets PETRI_VERIFIER_KEY and PETRI_UPSTREAM.');
      if (id === undefined) return verifyWaiting(verifier, tree);
      return verifyNamed(verifier, tree ?? onlyTree(await verifier.upstream.trees()), id);
    },
  ),
];
