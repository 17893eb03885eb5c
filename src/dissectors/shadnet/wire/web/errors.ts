import { either, matching, NUMBER, OBJECT, oneOf, vocabulary } from '../../../common/http/vocabulary.js';

/** An error's text can quote what was sent, so it is shown only if it has no word that the servers' own messages lack. */
const ERROR_TEXT = oneOf(`a access account advertisement allowed already an and authorization bad be bearer body by
  cannot claim data delete denied does endpoint error exist exists expired failed for forbidden found friendStatus full
  header id implemented in internal invalid invitation is json malformed many member method missing must no not of only or
  ownership parameter permitted query removal remove request requests required resource search server session
  string such summon the to token too type unauthorized unknown unsupported user value`);

const OAUTH_ERROR = oneOf(`invalid_request invalid_client invalid_grant invalid_token invalid_scope unauthorized_client
  unsupported_grant_type access_denied`);

/** The members that any of the services may answer with. */
export const ERROR_MEMBERS = vocabulary(
  ['.error', either(OBJECT, ERROR_TEXT, OAUTH_ERROR)],
  ['error.code .ResKind', NUMBER],
  ['error.message .Error .error_description', ERROR_TEXT],
  ['MessageId', matching(/^[A-Z][A-Za-z]{1,48}(Request|Response)$/)],
);
