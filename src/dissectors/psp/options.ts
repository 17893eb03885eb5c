export const PSP_OPTIONS = [
  'adhocctl.product_code',
  'relay.open_type_name',
  'enet.mtu',
  'enet.channel_count',
  'matching.dialect',
  'matching.hello_interval',
  'matching.keepalive_interval',
];
