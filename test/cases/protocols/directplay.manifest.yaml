dosbox-ipx:
  truth: DirectPlay in DOSBox's IPX over UDP.
  messages: { ipx && dplay: 7 }
dplay-fragments-offset-zero:
  truth: A join in fragments whose offset field is 0.
  players: [Marisol, Tobiah]
  faults: []
dplay-reliable-join:
  truth: "A join inside the reliable protocol, as the specification allows."
  messages: { "udp && dplay.reliable.flags && dplay.command": 3 }
  secrets: [hadouken]
