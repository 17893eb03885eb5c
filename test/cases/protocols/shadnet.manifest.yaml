bbsc-packets:
  truth: "BBSC's own packets, on their three carriers."
  outcome: unknown
  messages:
    bbscmod && tcp.port == 20444: 10
    bbscmod && shadp2p.dst_vport == 65535: 3
    bbscmod && shadp2p.dst_vport == 3173: 1
  players: [Eve, Finn]
  scrubbed: [Finn]
bbsc-udp-relay-works:
  truth: A handshake and play through BBSC's UDP relay.
  outcome: played
  messages:
    shadp2p.src_vport == 16962: 0
    bbscrelay: 66
    shadp2p.dst_vport == 30 && !shadp2p.copy_of: 60
  players: [Eve, Finn]
  faults: []
  scrubbed: [Finn]
  scrubKeepsFaults: true
