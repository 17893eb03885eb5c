accounts-scores:
  truth: "Every account, friend and score command, and a blob with a header planted in it."
  outcome: unknown
  records: [shadnet]
  faults: []
  secrets:
    [
      Gz9sOkjWPam9opD2,
      Jv4%wheel-Qqo-19,
      Kx8#raku-Yo77-Qz,
      RK-91bd-Ty4c-Hh8e,
      Tq5-0ldToken-Zx81,
      nwaes6cbFS0bvw35,
      yR3BY850ZrTxvxqa,
      合言葉ゐゑ-Zq93!v,
    ]
coop-guest-probe:
  truth: The guest probe joins and completes the handshake; no game traffic follows.
  outcome: unknown
  records: [shadnet, shadp2p, shadstun, shadsig]
  faults: []
  secrets: [Hq2@lantern-Vv05, Yb6^sickle-Qj310, cHhPXwXhqCE0dfSU]
coop-lossy:
  truth: Two play while 12% of the packets are dropped.
  outcome: played
  bundled: shadnet-coop-lossy
  records: [shadnet, shadp2p, shadstun, shadsig]
  faults: [tcp.packet_loss]
  secrets: [DmcbOryOctqEmrsS, Mö9ndlicht#Qu4rz, Uq4k8QKW3bS5Cn3W, zq7!Vex-plum-Kettle]
coop-old-command-ids:
  truth: "Two play on upstream 0.0.10, with its matchmaking ids."
  outcome: played
  records: [shadnet, shadp2p, shadstun, shadsig]
  faults: []
  secrets: [Mö9ndlicht#Qu4rz, SmRSDKBvHtaT3WJB, n3l8UlUS1QJiHqEL, zq7!Vex-plum-Kettle]
coop-ps4-framing:
  truth: "Two play in the ps4 framing, which is constructed on both sides."
  outcome: played
  records: [shadnet, shadp2p, shadstun, shadsig]
  faults: []
  secrets: [8UIPSB1eYP1cYEi5, CwEcVT4qp858s7hm, Mö9ndlicht#Qu4rz, zq7!Vex-plum-Kettle]
coop-three-players:
  truth: "Three play in a mesh, and one crashes in the room."
  outcome: failed
  bundled: shadnet-coop-three-players
  records: [shadnet, shadp2p, shadstun, shadsig]
  faults: [shadnet.dropped_in_room]
  secrets:
    [
      03taJWMFWQbJZRAy,
      5V1XDgSlj6uwKldm,
      Mö9ndlicht#Qu4rz,
      Zq4vJx9K,
      sjaqGUPVkWCfIc6U,
      wX3$oboe-Tundra88,
      zq7!Vex-plum-Kettle,
    ]
fault-already-logged-in:
  truth: One account logs in from two addresses.
  outcome: failed
  records: [shadnet, shadp2p, shadstun]
  faults: [shadnet.already_logged_in]
  secrets: [gItyxPV9PDC0gNR2, zq7!Vex-plum-Kettle]
fault-bad-requests:
  truth: "Several refused requests, and then one that the server cannot parse."
  outcome: failed
  records: [shadnet]
  faults: [shadnet.malformed_request]
  secrets: [uql79PLSoTBD5yWS, zq7!Vex-plum-Kettle]
fault-handshake-unanswered:
  truth: "UDP between the players is dropped, while STUN works."
  outcome: failed
  bundled: shadnet-fault-handshake-unanswered
  records: [shadnet, shadp2p, shadstun, shadsig]
  faults: [shadsig.handshake_unanswered]
  secrets: [6jfHywe0M3ypZock, 7aDM36XLnSU3EoTd, Mö9ndlicht#Qu4rz, zq7!Vex-plum-Kettle]
fault-peer-silent:
  truth: "A player stops all UDP during play, and stays in the room."
  outcome: failed
  records: [shadnet, shadp2p, shadstun, shadsig]
  faults: [shadp2p.peer_silent]
  secrets: [MiNcz2NlENfK3stP, Mö9ndlicht#Qu4rz, rrOAzUmLn2yxztB1, zq7!Vex-plum-Kettle]
fault-room-full:
  truth: Three players want two slots.
  outcome: failed
  bundled: shadnet-fault-room-full
  records: [shadnet, shadp2p, shadstun, shadsig]
  faults: [shadnet.room_full]
  secrets:
    [0z0nKiZqE8Xnkn4w, Mö9ndlicht#Qu4rz, qvrVZbQeBZQSXQ8E, w6locICBhGHZAgq4, wX3$oboe-Tundra88, zq7!Vex-plum-Kettle]
fault-stun-unanswered:
  truth: The server's firewall drops UDP 31314.
  outcome: failed
  records: [shadnet, shadp2p, shadstun]
  faults: [shadstun.unanswered]
  secrets: [7Jo7NO1maJPZNQRq, Mö9ndlicht#Qu4rz, o3tXfYmKIsZWbYeb, zq7!Vex-plum-Kettle]
fault-wrong-password:
  truth: A password is mistyped twice.
  outcome: failed
  bundled: shadnet-fault-wrong-password
  records: [shadnet]
  faults: [shadnet.login_failed]
  secrets: [Zq7!vex-PLUM-0Kettle, zq7!Vex-plum-kettle]
midstream-off-port:
  truth: "The capture starts inside a request, on ports 40777 and 40778."
  outcome: played
  records: [shadnet, shadp2p, shadstun, shadsig]
  faults: []
sample-client:
  truth: "The server's own sample client registers, logs in, and uses friends and scores."
  outcome: unknown
  records: [shadnet]
  faults: []
  secrets: [Pw!8vq-Zither-41, RK-7f3a-Jq9x-Lm2v, Ünï9#qxz-Waffle]
