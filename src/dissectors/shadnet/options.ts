export const SHADNET_OPTIONS = [
  'shadnet.version',
  'shadnet.error_name',
  'shadnet.body.title_id',
  'shadnet.body.max_slots',
  'shadnet.body.sig_type',
  'shadnet.body.room_password_present',
  'shadp2p.framing',
  'shadsig.reason_name',
  'summon.map',
  'summon.summon_type_name',
  'summon.has_word',
  'summon.claim',
];
