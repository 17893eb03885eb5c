claim-without-placement:
  truth: A summon across maps carries no placement.
  outcome: played
  faults: [summon.no_placement]
  players: [Marisol, Tobiah]
handshake-accept-missed:
  truth: The handshake's end was not captured; game datagrams pass both ways.
  outcome: played
  faults: []
leaves-while-claim-repeats:
  truth: "The guest joins and plays, then leaves the room while the claim repeats."
  outcome: played
  faults: [summon.claim_outlives_room]
room-without-peer-traffic:
  truth: "At a player: a room is joined, and no UDP follows."
  outcome: unknown
  faults: []
  mentions: no handshake or other UDP
shad-login-unanswered:
  truth: LOGIN has no reply for 60 s.
  outcome: failed
  faults: [shadnet.login_unanswered]
shad-stun-server-restart:
  truth: "One STUN reply, then 30 pings with none."
  outcome: failed
  faults: [shadstun.stopped]
shadnet-version-mismatch:
  truth: The client closes straight after the greeting.
  outcome: failed
  faults: [shadnet.version_mismatch]
summon-one-packet-lost:
  truth: A healthy summon; the capture lost part of the delete.
  outcome: unknown
  faults: []
