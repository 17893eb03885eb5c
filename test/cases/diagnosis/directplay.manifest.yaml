dplay-firewalled:
  truth: A connection to a DirectPlay host is unanswered.
dplay-goes-silent:
  truth: "After a pause the guest answers no ping, and is thrown out."
dplay-joined-no-player-yet:
  truth: A machine has joined and answers pings; its game has created no player yet.
  players: [short name, 192.0.2.7]
  faults: []
dplay-joiner-behind-nat:
  truth: "At the host: its connection back to the searcher is unanswered."
dplay-one-machine-stalled:
  truth: "The same, but no player list follows."
  firstFault: { says: join, names: ["127.0.0.1:2301"] }
dplay-one-machine:
  truth: Two copies of a game on one machine join.
  players: [Marisol, Tobiah]
  faults: []
dplay-peer-private-address:
  truth: "A third player is announced at a private address, which the joiner cannot reach."
dplay-search-directed-unanswered:
  truth: Searches sent to one host get no offer.
dplay-search-port-closed:
  truth: Each search draws ICMP port unreachable.
dplay-search-unanswered:
  truth: Broadcast searches get no offer.
dplay-two-behind-one-router:
  truth: "Two guests share an address, and the second join stalls."
  players: [Marisol, Tobiah, "198.51.100.201:2312"]
  firstFault: { says: join, names: ["198.51.100.201:2312"] }
  never: join of Tobiah
dplay-udp-blocked:
  truth: The join works over TCP; no datagram or ping is answered.
ipxwrapper-join-stalls:
  truth: The join stops. IPXWrapper does not use DirectPlay's ports.
ipxwrapper-search-unanswered:
  truth: Searches get no offer. IPXWrapper does not use DirectPlay's ports.
  never: "47624"
lag-spikes:
  truth: The guest pauses twice for about 3 s.
lotr2-peer-vanishes:
  truth: "In mid-game a segment is sent five times with no answer, then a reset."
