bbsc-packets:
  truth: "BBSC's own packets, on their three carriers."
bbsc-udp-relay-works:
  truth: A handshake and play through BBSC's UDP relay.
