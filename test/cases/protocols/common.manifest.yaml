vpn-outside:
  truth: "A VPN, seen from outside."
  faults: []
  outcome: unknown
  mentions: ZeroTier
