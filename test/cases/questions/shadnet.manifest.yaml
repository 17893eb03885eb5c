stun-2_5s:
  truth: Pings every 2.5 s.
stun-two-timers:
  truth: "Two timers of 5 s, 2 s apart."
stun-wrong-address:
  truth: 9 of 10 replies name another address.
vports-little-endian-destination-first:
  truth: "The game ports are little-endian, destination first."
