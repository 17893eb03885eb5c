export const DIRECTPLAY_OPTIONS = [
  'dplay.version_name',
  'dplay.game',
  'dplay.result_name',
  'dplay.session.game',
  'dplay.session.flags',
  'dplay.session.max_players',
  'ipx.frame_type',
];
