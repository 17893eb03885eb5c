import type { Field } from '../../core/field.js';
import { bytes, type Count } from '../../schema/scalars.js';

/** Undecoded bytes among a message's fields. They are shown and blanked as a payload is, but `infer` does not study them. */
export const gameBytes = (size: Count): Field<string> => ({ ...bytes(size), privacy: 'payload' });
