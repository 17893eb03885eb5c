dplay-firewalled:
  truth: A connection to a DirectPlay host is unanswered.
  outcome: failed
  faults: [dplay.joiner_unreachable]
  scrubKeepsFaults: true
dplay-goes-silent:
  truth: "After a pause the guest answers no ping, and is thrown out."
  outcome: failed
  faults: [dplay.peer_lost]
  firstFault: { says: 8 pings, names: [Tobiah] }
dplay-joined-no-player-yet:
  truth: A machine has joined and answers pings; its game has created no player yet.
  players: [short name, 192.0.2.7]
  faults: []
  outcome: unknown
dplay-joiner-behind-nat:
  truth: "At the host: its connection back to the searcher is unanswered."
  outcome: failed
  faults: [dplay.joiner_unreachable]
  firstFault: { says: "2300", who_must_act: [198.51.100.201] }
  never: the server
  scrubKeepsFaults: true
dplay-one-machine-stalled:
  truth: "The same, but no player list follows."
  firstFault: { says: join, names: ["127.0.0.1:2301"] }
  outcome: failed
  faults: [dplay.join_stalled]
dplay-one-machine:
  truth: Two copies of a game on one machine join.
  players: [Marisol, Tobiah]
  faults: []
  outcome: played
dplay-peer-private-address:
  truth: "A third player is announced at a private address, which the joiner cannot reach."
  outcome: failed
  faults: [dplay.private_announced]
  firstFault: { says: private, names: [Tobiah] }
  never: the server
dplay-search-directed-unanswered:
  truth: Searches sent to one host get no offer.
  outcome: failed
  faults: [dplay.search_unanswered]
  firstFault: { says: "47624" }
dplay-search-port-closed:
  truth: Each search draws ICMP port unreachable.
  outcome: failed
  faults: [dplay.search_port_closed]
  scrubKeepsFaults: true
dplay-search-unanswered:
  truth: Broadcast searches get no offer.
  outcome: failed
  faults: [dplay.search_unanswered]
dplay-two-behind-one-router:
  truth: "Two guests share an address, and the second join stalls."
  players: [Marisol, Tobiah, "198.51.100.201:2312"]
  firstFault: { says: join, names: ["198.51.100.201:2312"] }
  never: join of Tobiah
  outcome: failed
  faults: [dplay.join_stalled]
dplay-udp-blocked:
  truth: The join works over TCP; no datagram or ping is answered.
  outcome: failed
  faults: [dplay.udp_blocked]
  firstFault: { says: UDP, names: [Tobiah] }
ipxwrapper-join-stalls:
  truth: The join stops. IPXWrapper does not use DirectPlay's ports.
  outcome: failed
  faults: [dplay.join_stalled]
  never: 47624|2300
ipxwrapper-search-unanswered:
  truth: Searches get no offer. IPXWrapper does not use DirectPlay's ports.
  never: "47624"
  outcome: failed
  faults: [dplay.search_unanswered]
lag-spikes:
  truth: The guest pauses twice for about 3 s.
  outcome: played
  faults: [dplay.long_pauses]
  mentions: Tobiah paused
lotr2-peer-vanishes:
  truth: "In mid-game a segment is sent five times with no answer, then a reset."
  outcome: failed
  faults: [dplay.peer_lost]
  firstFault: { says: never acknowledged, names: [Brynhild] }
