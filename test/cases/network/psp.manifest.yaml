carrier-nat:
  truth: "The recording player has an address in 100.64/10 towards a public server, and hears nothing from the peer. Forwarding ports is unlikely to help."
  proved: []
  outcome: failed
healthy-beside-failed-lookups:
  truth: "A healthy session, beside another program's failed look-ups and unanswered ARP."
  faults: []
  never: DNS|resolv|\bARP\b
  hidden: [thistledown]
  outcome: played
host-announced-private:
  truth: A server on the internet announces the host at a private address; the guest's datagrams to it get no answer.
  outcome: failed
  firstFault: { says: "private|(LAN|local)( network)? address", names: [Corwin] }
host-private-reachable:
  truth: "The server is reached at a public address and the host is announced at a private one, on the guest's own LAN. They play."
  faults: []
  outcome: played
shared-range-vpn-healthy:
  truth: "Both players have addresses in 100.64/10, as on Tailscale, and play."
  faults: []
  never: carrier|CGN
  outcome: played
