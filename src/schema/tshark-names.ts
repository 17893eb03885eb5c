/** tshark's fields that playshark lacks, each with the nearest thing. The first pattern that fits is used. */
const NEAREST: readonly (readonly [RegExp, string])[] = [
  [/^(frame\.time_delta_displayed|(tcp|udp)\.time_delta)$/, 'frame.time_delta, or -t dd'],
  [/^(_ws\.col\.(cls_|abs_)?time|(tcp|udp)\.time_relative)$/, 'frame.time_relative'],
  [/^frame\.time_(utc|local)$/, 'frame.time'],
  [/^(frame\.comment|pkt_comment)/, 'info'],
  [/^_ws\.col\.(length|packet_length)$/, 'frame.len'],
  [/^_ws\.(malformed|expert\.)/, 'expert.severity == error, or expert.id'],
  [/^tcp\.analysis\.(\w+_rtt|bytes_in_flight)$/, 'playshark stats FILE'],
  [/^tcp\.analysis\.(duplicate_ack|ack_lost_segment|rto)/, 'tcp.analysis.retransmission or tcp.analysis.lost_segment'],
  [/^tcp\.(window_size|analysis\.window_)/, 'tcp.window_size_value or tcp.analysis.zero_window'],
  [/^tcp\.(flags\.(str|res|ns)|connection|completeness)/, 'tcp.flags'],
  [/^tcp\.flags\.rst$/, 'tcp.flags.reset'],
  [/^tcp\.flags\.psh$/, 'tcp.flags.push'],
  [/^tcp\.nxtseq$/, 'tcp.seq with tcp.len'],
  [/^tcp\.(segment|reassembled|data$)/, 'tcp.payload, or playshark follow FILE'],
  [/^(tcp|udp|ip|icmp)\.checksum/, "expert, which has the games' own bad checksums"],
  [/^ip(v6)?\.(src_|dst_)?host$/, 'ip.addr, ip.src or ip.dst'],
  [/^ip(v6)?\.(flags|frag|reassembled)/, 'ip.flags.mf or ip.frag_offset'],
  [/^(ip\.version|eth\.type|ipv6\.nxt|(vlan|llc|ppp|pppoes)(\.|$))/, 'frame.protocols'],
  [/^(sll|wlan|radiotap)(\.|$)/, 'frame.protocols, or eth.addr in an Ethernet capture'],
  [/^data\.(len|text)$/, 'data.data, or len(data.data) in a filter'],
  [/^http\.request\.method$/, 'http.method'],
  [/^http\.request\.(full_)?uri/, 'http.path'],
  [/^http\.request$/, 'http.method'],
  [/^http\.response(\.code)?$/, 'http.status'],
  [
    /^http\.(host|user_agent|content_type|content_length|cookie|authorization|server)$/,
    'http.headers.NAME, as in http.headers.host',
  ],
  [/^(http\.file_data|json(\.|$))/, 'http.body'],
  [/^(dns|arp|tls|ssl|dhcp|quic)(\.|$)/, 'playshark diagnose FILE, which reports failed look-ups and encrypted flows'],
];

export const nearestToTsharks = (name: string): string | undefined =>
  NEAREST.find(([pattern]) => pattern.test(name.toLowerCase()))?.[1];
