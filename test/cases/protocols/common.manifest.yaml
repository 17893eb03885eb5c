vpn-outside:
  truth: "A VPN, seen from outside."
