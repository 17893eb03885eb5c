import { isZero } from '../../../core/bytes.js';
import type { Message, Range } from '../../../core/message.js';
import { base64Source } from '../../common/base64.js';
import { NAME_AT, NAME_SIZE, OTHER_NAME_AT, SIGN_SIZE, SIGN_VERSION, type Sign, signLayout } from './sign.js';
import { SUMMON } from './summon-fields.js';

const SECOND_NAME_AT = 0x7d;

/** The online id at `at`, if the bytes there are one, padded with NULs. */
function nameAt(sign: Buffer, at: number, paddedTo = NAME_SIZE): string | undefined {
  const field = sign.subarray(at, at + NAME_SIZE);
  const length = field.includes(0) ? field.indexOf(0) : NAME_SIZE;
  const name = field.toString('utf8', 0, length);
  return /^[\p{L}\p{N}_-]{3,}$/u.test(name) && isZero(field, length, paddedTo) ? name : undefined;
}

/** The original notes put the name at 0x44. The sign's second copy of it decides, where both offsets hold text. */
function settleNameOffset(message: Message, sign: Sign, range: Range): void {
  const { bytes: raw } = range.source;
  // A name at 0x44 would end in the first four bytes of `created`, which need not be zero.
  const [here, there] = [nameAt(raw, NAME_AT), nameAt(raw, OTHER_NAME_AT, NAME_SIZE - 4)];
  const copies = [nameAt(raw, SECOND_NAME_AT), nameAt(raw, SECOND_NAME_AT + 4)];
  const fitsThere = there !== undefined && (here === undefined || (copies.includes(there) && !copies.includes(here)));
  if (here !== undefined && !fitsThere) sign.name_offset = NAME_AT;
  if (!fitsThere) return;
  sign.name_offset = OTHER_NAME_AT;
  sign.online_id_at_0x44 = there;
  message.trace(
    sign,
    'online_id_at_0x44',
    { kind: 'text', privacy: 'name' },
    range.source,
    OTHER_NAME_AT,
    OTHER_NAME_AT + NAME_SIZE,
    there,
  );
  message.addExpert(
    SUMMON.experts.name_offset,
    `the bytes fit a name at 0x44 ("${there}"), as the original notes have it, and not at 0x40`,
    'sign',
  );
}

/** Decodes `SummonData`, whose base64 lies in `range`. */
export function readSign(
  message: Message,
  range: Range,
  base64: string,
  version: unknown,
): { data_length?: number; sign?: Sign } {
  const source = base64Source('SummonData', range, base64);
  const data_length = source?.bytes.length;
  if (version !== SIGN_VERSION) return { data_length };
  if (!source || data_length !== SIGN_SIZE) {
    const problem = source ? `has ${data_length} bytes, not ${SIGN_SIZE}` : 'is not base64';
    message.addExpert(SUMMON.experts.bad_sign, `SummonData ${problem}, so the game skips this sign`, 'data_length');
    return { data_length };
  }
  const sign = {} as Sign;
  signLayout.fill(message.cursorOver(source), sign);
  settleNameOffset(message, sign, { source, start: 0, end: SIGN_SIZE });
  message.remark("the sign's layout is from a disassembly report; no sign made by the game has confirmed it");
  return { data_length, sign };
}
