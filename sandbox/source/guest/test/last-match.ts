// `RegExp.$1` and its kin. Under Node they show any code's last match, which could hold a test's expected value. Here
// each file sees only its own, and a run in which no file names them keeps QuickJS's own, faster, `exec`.
import { framesOf } from '../world/errors.ts';

const { exec } = RegExp.prototype;
const lastMatches = new Map<string | undefined, RegExpExecArray>();
let readers: string[] = [];
let isLooking = false;

/** The file whose code is running. Reading the stack takes matches of its own, which are not recorded. */
function caller(): string | undefined {
  isLooking = true;
  const [frame] = framesOf(new Error());
  isLooking = false;
  return frame?.slice(0, frame.lastIndexOf(':'));
}

const recording = {
  exec(this: RegExp, text: string): RegExpExecArray | null {
    const match = exec.call(this, text);
    const file = match && !isLooking ? caller() : undefined;
    if (match && file !== undefined && readers.includes(file)) lastMatches.set(file, Object.assign([...match], match));
    return match;
  },
};

export const LAST_MATCH_ROOTS: unknown[] = [exec, recording];

const VIEWS: Record<string, (match: RegExpExecArray) => string | undefined> = {
  'input $_': ({ input }) => input,
  'lastMatch $&': (match) => match[0],
  'lastParen $+': (match) => match.slice(1).at(-1),
  'leftContext $`': ({ input, index }) => input.slice(0, index),
  "rightContext $'": (match) => match.input.slice(match.index + match[0].length),
};
for (let group = 1; group <= 9; group++) VIEWS[`$${group}`] = (match) => match[group];

export function installLastMatch(): void {
  for (const [names, view] of Object.entries(VIEWS)) {
    const get = (): string => {
      const match = lastMatches.get(caller());
      return (match && view(match)) ?? '';
    };
    for (const name of names.split(' ')) Object.defineProperty(RegExp, name, { get });
  }
}

/** Takes the files' names, one to a line, and then shuts the prototype for good. */
export function recordMatchesOf(files: string): void {
  if (files) {
    readers = files.split('\n');
    RegExp.prototype.exec = recording.exec;
  }
  Object.freeze(RegExp.prototype);
}
