import { UsageError } from '../core/errors.js';
import { didYouMean } from '../core/suggest.js';
import { listed, spoken } from '../core/text.js';
import type { RegisteredField } from '../schema/registry.js';
import { Setup } from '../tasks/setup.js';
import { EXIT } from './exit.js';
import type { CaptureOptions } from './options.js';
import { Output, paletteFor } from './terminal.js';

const LONGEST_ALIGNED_NAME = 44;
/** With the type's column. */
const NARROWEST_MEANING = 50;

const typeOf = ({ kinds, isList }: RegisteredField): string => `${[...kinds].join('|')}${isList ? '[]' : ''}`;

function meaningOf({ path, meaning, choices, messageTypes, isSecret }: RegisteredField): string {
  const values = choices.size > 0 ? `: ${listed([...choices], 6).replace(' and ', ' or ')}` : '';
  const where = messageTypes.size > 0 ? ` (in ${listed([...messageTypes], 3)})` : '';
  return `${meaning || spoken(path.slice(path.lastIndexOf('.') + 1))}${values}${where}${isSecret ? ' [masked]' : ''}`;
}

export async function fields(
  key: string | undefined,
  options: CaptureOptions & { readonly format: string },
): Promise<number> {
  const { registry } = await Setup.from(options);
  if (key !== undefined && !registry.keys.includes(key)) {
    throw new UsageError(
      `there is no protocol "${key}"${didYouMean(key, registry.keys) || `; choose from ${listed(registry.protocolKeys, 99)}`}`,
    );
  }
  const keys = key === undefined ? registry.keys : [key];
  const output = new Output();
  if (options.format === 'json') {
    const described = keys
      .flatMap((each) => [...registry.fieldsOf(each).values()])
      .map((field) => ({
        name: field.path,
        type: typeOf(field),
        meaning: meaningOf(field),
        values: [...field.choices],
        messages: [...field.messageTypes],
      }));
    output.json({ fields: described });
  } else {
    const palette = await paletteFor(options.color);
    for (const each of keys) {
      const registered = [...registry.fieldsOf(each).values()];
      const width = Math.min(LONGEST_ALIGNED_NAME, Math.max(...registered.map(({ path }) => path.length)));
      const title = registry.protocol(each)?.title;
      if (title) output.write(`${key === undefined ? '\n' : ''}${palette.strong(`${title} (${each})`)}\n`);
      for (const field of registered)
        output.prose(
          // Three columns would leave the meaning no room, so it goes underneath.
          width + NARROWEST_MEANING > (palette.columns ?? Number.POSITIVE_INFINITY)
            ? `${palette.name(field.path)}  ${palette.faint(typeOf(field))}\n    ${meaningOf(field)}\n`
            : `${palette.name(field.path.padEnd(width))}  ${typeOf(field).padEnd(9)}  ${meaningOf(field)}\n`,
        );
    }
  }
  await output.drain();
  return EXIT.ok;
}
