import type { Privacy } from '../../core/field.js';
import type { Service } from './services.js';

const KNOWN_SECRETS = /^(SessionId|SummonWord|AuthorizationCode|RecoveryCode)$/;
const SECRET_ANYWHERE = /passw|secret|token/i;
/** For the account service and for strangers, whose member names are not known. */
const PERHAPS_SECRET = /pass|code|token|secret|key/i;
const NAMES = /^(onlineIds?|npId|username|PlatformAccountId|name|firstName|lastName|displayName)$/;
const FREE_TEXT = /^(aboutMe|avatarUrl|gameStatus|sessionName|sessionStatus)$/;

const isUnknownService = (service: Service | undefined): boolean => service === undefined || service === 'bbsc';

const isSecretName = (name: string, service: Service | undefined): boolean =>
  KNOWN_SECRETS.test(name) || (isUnknownService(service) ? PERHAPS_SECRET : SECRET_ANYWHERE).test(name);

export const isSecretHeader = (name: string): boolean =>
  /authorization|cookie|token|secret|passw|api-?key|session/.test(name);

/** Whether text that could not be parsed names a secret, as a JSON member, a form field, a part or an element. */
export function mentionsSecret(text: string, service: Service | undefined): boolean {
  for (const [, member, part, element] of text.matchAll(
    /\b([\w-]{1,64})\\?["']?\s{0,8}[:=](?:"([\w-]{1,64})")?|<(\w{1,64})>/g,
  )) {
    const name = member === 'name' ? (part ?? '') : (member ?? element ?? '');
    if (isSecretName(name, service) || /^authorization$/i.test(name)) return true;
  }
  return false;
}

/** Why a JSON member or a form field should not be published. */
export function privacyOf(name: string, text: string | undefined, service: Service | undefined): Privacy | undefined {
  // A string may itself be JSON, or a URL with a query.
  if (
    isSecretName(name, service) ||
    (text !== undefined && text.length > 8 && /[:=]/.test(text) && mentionsSecret(text, 'webapi'))
  )
    return 'secret';
  if (text === undefined) return undefined;
  if (/e-?mail/i.test(name)) return 'email';
  return NAMES.test(name) ? 'name' : FREE_TEXT.test(name) ? 'chat' : undefined;
}
