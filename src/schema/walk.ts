import type { Declare, Part } from '../core/field.js';

/** Reports every field that a part can put in its object. A field's own `members` are the caller's to walk. */
export function forEachField(part: Part, declare: Declare, messageType?: string): void {
  const walk = (inner: Part): void => forEachField(inner, declare, messageType);
  switch (part.node) {
    case 'member': {
      const { name, field, names, nameKey } = part;
      if (!part.isScratch) declare(name, field, messageType);
      if (names) declare(nameKey, { kind: 'text', names, choices: [...Object.values(names), 'UNKNOWN'] }, messageType);
      break;
    }
    case 'record':
      part.parts.forEach(walk);
      break;
    case 'views':
      part.members.forEach(walk);
      break;
    case 'when':
    case 'region':
      walk(part.body);
      break;
    case 'variants':
      for (const body of [...part.cases.values(), part.otherwise]) if (body) walk(body.root);
      break;
    case 'message':
      forEachField(part.body, declare, messageType ?? part.type);
      break;
    case 'declared':
      part.declare((name, traits, own) => declare(name, traits, messageType ?? own));
      break;
    default:
      part.node satisfies 'jump' | 'tally';
  }
}
