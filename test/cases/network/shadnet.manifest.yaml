shad-one-household-works:
  truth: "Two players share a public address, their router loops UDP back, and they play."
  outcome: played
  faults: []
shad-one-household:
  truth: "The peer is announced at the player's own public address, and offers sent there get no answer."
  outcome: failed
  faults: [shadsig.no_nat_loopback]
  scrubKeepsFaults: true
