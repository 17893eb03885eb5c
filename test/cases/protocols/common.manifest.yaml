vpn-outside:
  truth: "A VPN, seen from outside."
  faults: []
  mentions: ZeroTier
