dosbox-ipx:
  truth: DirectPlay in DOSBox's IPX over UDP.
  messages: { ipx && dplay: 7 }
  outcome: failed
  faults: [dplay.join_stalled]
dplay-fragments-offset-zero:
  truth: A join in fragments whose offset field is 0.
  players: [Marisol, Tobiah]
  faults: []
  outcome: unknown
dplay-reliable-join:
  truth: "A join inside the reliable protocol, as the specification allows."
  messages: { "udp && dplay.reliable.flags && dplay.command": 3 }
  secrets: [hadouken]
  outcome: unknown
  faults: []
