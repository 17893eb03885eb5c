crosslink:
  truth: Two product codes that the server takes for one game.
  faults: []
  players: [Alice, Bob]
  outcome: played
fault-firewall:
  truth: Alice's firewall drops all but TCP 27312.
  firstFault: { says: firewall, names: [Alice] }
  outcome: failed
  faults: [matching.join_unanswered]
  never: forward
fault-guest-killed:
  truth: Bob's emulator is killed; the others play on.
  outcome: failed
  firstFault: { id: adhocctl.player_vanished, says: "(Alice and Carol|Carol and Alice) played on", names: [Bob] }
  scrubKeepsFaults: true
fault-guest-unplugged:
  truth: "Bob's link is cut. He had been playing, so no port needs forwarding."
  outcome: failed
  faults: [pdp.contact_lost]
  firstFault: { who_must_act: [Bob] }
  never: forward
fault-host-killed:
  truth: "Alice's emulator, and so the server, is killed."
  outcome: failed
  faults: [adhocctl.player_vanished]
  firstFault: { says: server, names: [Alice] }
  never: Bob leaves
fault-localhost-any:
  truth: "The same, with the datagrams that Bob sends to himself."
  outcome: failed
  firstFault: { says: '127\.0\.0\.1|localhost|loopback', names: [Alice] }
fault-localhost:
  truth: Alice is announced at 127.0.0.1.
  outcome: failed
  firstFault: { says: '127\.0\.0\.1|localhost|loopback', names: [Alice] }
fault-mixed:
  truth: "Alice has the relay on, and Bob off."
  firstFault: { says: relay, names: [Bob] }
  outcome: failed
fault-no-relay:
  truth: "Bob has the relay on, and the built-in server has none: he must turn it off."
  outcome: failed
  firstFault: { id: relay.unavailable, says: to No, names: [Bob], once: true }
  never: forward
fault-offset:
  truth: Bob's port offset is 5000.
  firstFault: { says: offset, names: [Alice, Bob], once: true }
  outcome: failed
fault-one-address:
  truth: Two instances log in from one address.
  firstFault: { says: address, names: [Bob] }
  scrubKeepsFaults: true
  outcome: failed
fault-rejoin-ignored:
  truth: "Alice refuses Bob, and ignores his second JOIN."
  outcome: failed
  firstFault: { id: matching.join_ignored, names: [Bob], who_must_act: [Alice] }
fault-relay-off:
  truth: "Bob has the relay off, on a server that gives out ids."
  outcome: failed
  firstFault: { says: "relay", names: [Bob] }
fault-relay-offset:
  truth: "The same, through the relay."
  firstFault: { says: offset, names: [Alice, Bob], once: true }
  outcome: failed
fault-relay-same-mac:
  truth: "The same through the relay, at Alice: her login and her sockets are closed again and again."
  outcome: failed
  firstFault: { says: "MAC", names: [Alice], once: true }
fault-same-mac:
  truth: Bob has Alice's MAC.
  outcome: failed
  firstFault: { says: "MAC", names: [Alice, Bob], once: true }
  players: [Alice, Bob]
  never: '\b(\w{3,}) and \1\b'
fault-tcp-blocked:
  truth: Alice's firewall drops TCP 14000.
  outcome: failed
  firstFault: { says: TCP port 14000, who_must_act: [Alice] }
  scrubKeepsFaults: true
gamemode-midstream:
  truth: "147 game datagrams on UDP 41000, and no login."
  faults: []
gamemode-relay:
  truth: The same through the relay.
  faults: []
  outcome: played
gamemode:
  truth: Two play in game mode.
  faults: []
  outcome: played
host-quits:
  truth: "Alice quits during play, and her server says that it shuts down."
  outcome: played
  faults: []
  mentions: shutting down
kick:
  truth: "Alice removes Bob on purpose, and stays."
  faults: []
  mentions: Alice removed Bob
  never: Alice (leaves|closes) the lobby
one-machine:
  truth: Two instances on one machine play.
  faults: []
  players: [Alice, Bob]
  outcome: played
p2p-guest:
  truth: Three play.
  faults: []
  players: [Bob, Alice, Carol]
  outcome: played
p2p-host:
  truth: Three play. The refused connection is the emulator looking for a running server.
  faults: []
  players: [Alice, Bob, Carol]
  scrubKeepsFaults: true
  outcome: played
  never: refus
port-rewritten:
  truth: "Bob's lobby port is rewritten, and the session works."
  outcome: played
  faults: []
relay-guest:
  truth: "The same, at Bob."
  faults: []
  players: [Bob, Alice, Carol]
  outcome: played
relay-server:
  truth: Three play through the relay.
  faults: []
  players: [Alice, Bob, Carol]
  outcome: played
two-player:
  truth: "A lobby for two, with an empty group name."
  faults: []
  outcome: played
