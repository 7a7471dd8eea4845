import { z } from 'zod';
import { line, Text } from '../../schema/fields.ts';
import { LIMITS } from '../../schema/limits.ts';
import { parseJson, parseShape } from '../../schema/parse.ts';
import { Task, TaskFormat } from '../../schema/task.ts';
import { Identifier, optional, WrittenId } from './fields.ts';
import { isStray, staysInside } from './paths.ts';

export const FILE_NAMES = {
  module: { test: 'test.mjs', entry: 'solution.mjs' },
  script: { test: 'test.js', entry: 'solution.js' },
} as const;

const Entry = line(1, 200)
  .transform((path) => path.replace(/^\.\//, ''))
  .refine(
    (path) => staysInside(path) && !isStray(path) && /\.[cm]?js$/.test(path) && !/^test\.m?js$/.test(path),
    'must be a .js or .mjs path inside the task folder, other than the test',
  );

const Manifest = z
  .object({
    id: WrittenId,
    title: line(1, 200),
    exports: z.array(Identifier).min(1, 'must name at least one symbol'),
    signatures: z.union([z.array(Text), z.record(z.string(), Text)], 'must be a list, or a map from name to signature'),
    entry: optional(Entry),
    format: optional(TaskFormat.extract(['module', 'script'])),
    constraints: optional(z.array(Text)),
    fuel: optional(Task.shape.fuel),
  })
  .transform(({ id, title, exports: names, signatures, entry, format = 'module', constraints, fuel }, context) => {
    const problem = (field: string, message: string): void =>
      context.addIssue({ code: 'custom', path: [field], message });
    if (new Set(names).size < names.length) problem('exports', 'names a symbol twice');
    if (Object.keys(signatures).length > names.length) problem('signatures', 'has more entries than exports');

    const byName = new Map(
      Array.isArray(signatures) ? names.map((name, i) => [name, signatures[i]]) : Object.entries(signatures),
    );
    const exports = names.map((name) => {
      const signature = byName.get(name);
      if (signature === undefined) problem('signatures', `has none for ${name}`);
      return { name, signature: signature ?? '' };
    });
    return {
      id,
      title,
      format,
      entry: entry ?? FILE_NAMES[format].entry,
      exports,
      constraints: constraints ?? [],
      fuel: fuel ?? LIMITS.testFuel,
    };
  });

/** A `task.json`, with its defaults filled in. */
export function parseManifest(text: string, name: string): z.infer<typeof Manifest> {
  return parseShape(Manifest, parseJson(text, name), name);
}
