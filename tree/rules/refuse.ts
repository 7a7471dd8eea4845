import { type ErrorCode, PetriError } from '../../schema/errors.ts';
import type { TreeState } from './state.ts';
import type { Version } from './version.ts';

export function refuse(code: ErrorCode, message: string): never {
  throw new PetriError(code, message);
}

export function named(state: TreeState, id: string): Version {
  return state.byId.get(id) ?? refuse('not-found', `Tree ${state.settings.tree} has no version ${id}.`);
}

export function need(holds: boolean, message: string): void {
  if (!holds) refuse('refused', message);
}
