dosbox-ipx:
  truth: DirectPlay in DOSBox's IPX over UDP.
  messages: { ipx && dplay: 7 }
dplay-fragments-offset-zero:
  truth: A join in fragments whose offset field is 0.
dplay-reliable-join:
  truth: "A join inside the reliable protocol, as the specification allows."
