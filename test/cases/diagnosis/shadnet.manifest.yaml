claim-without-placement:
  truth: A summon across maps carries no placement.
handshake-accept-missed:
  truth: The handshake's end was not captured; game datagrams pass both ways.
leaves-while-claim-repeats:
  truth: "The guest joins and plays, then leaves the room while the claim repeats."
room-without-peer-traffic:
  truth: "At a player: a room is joined, and no UDP follows."
shad-login-unanswered:
  truth: LOGIN has no reply for 60 s.
shad-stun-server-restart:
  truth: "One STUN reply, then 30 pings with none."
shadnet-version-mismatch:
  truth: The client closes straight after the greeting.
summon-one-packet-lost:
  truth: A healthy summon; the capture lost part of the delete.
