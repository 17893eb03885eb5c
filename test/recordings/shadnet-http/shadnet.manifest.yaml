bbsc-expect-continue:
  truth: "A sign-up on a constructed server, with 100 Continue."
  outcome: unknown
  records: [bbsc]
  faults: []
  secrets: [g4Xo-tonitrus-Vb62, "598564"]
bbsc-signup:
  truth: "A sign-up on a constructed server, in every framing of HTTP."
  outcome: unknown
  bundled: http-bbsc-signup
  records: [bbsc]
  faults: []
  secrets: [Tq8-vexed-Lumen-41"ß\z, w9Kd!pale-Rmx0-73Jn, "756594", "389361"]
fault-bad-placement:
  truth: The host sends five kinds of bad placement.
  outcome: unknown
  records: [summon]
  faults: [summon.bad_placement]
  secrets: [b537074d-3ad9-445e-888e-e5bb37bef4f0, e09f622d-ab03-44fb-80d5-bf1f8a8531e6]
fault-bad-requests:
  truth: "Two requests that the broker rejects, and a sign that is too short."
  outcome: failed
  records: [summon]
  faults: [summon.bad_sign, summon.rejected]
  secrets: [32d0429a-c7b3-4495-88c7-273ca2d739a8, c277b6f8-cf42-42a2-898c-2d8e080a5e5a]
fault-bbsc-refused:
  truth: A constructed account server refuses five requests.
  outcome: failed
  records: [bbsc]
  faults: [bbsc.refused]
  secrets: [m2Jy-whirligig-Qc58, p6Hs-vermin-Dk90xW, "591737", "097316"]
fault-claim-conflict:
  truth: Two hosts claim one sign.
  outcome: failed
  records: [summon]
  faults: [summon.claim_conflict]
  secrets:
    [30c349ee-d73e-436a-8cb9-90128b62ab60, 96ef2d96-9779-4f98-a1d2-ebf3f87d9107, 97cfd7d0-f17e-4b3b-bc41-50b5bf6b7244]
fault-claim-undelivered:
  truth: The guest stops after advertising.
  outcome: failed
  records: [summon]
  faults: [summon.claim_undelivered]
  secrets: [1565fe8d-0718-42c9-986a-a4079b8feb2f, 3815598d-0360-44d9-82ec-b2b9b028f09e]
fault-claim-wrong-map:
  truth: The guest walks into another map after the claim.
  outcome: failed
  records: [summon]
  faults: [summon.claim_undelivered]
  secrets: [55a376fd-163a-4d7f-8710-b49c48be90b2, 415a10f2-4ead-41fc-b74a-5148d8a7f849]
fault-prepare-stalled:
  truth: "The guest gets the placement, and never advertises again."
  outcome: failed
  records: [summon]
  faults: [summon.prepare_stalled]
  secrets: [3c731a76-e809-476d-985b-75417bdff3bc, dc4f808a-5da5-4c6f-8501-b22604b00fba]
fault-search-level:
  truth: The guest's level is one beyond the host's range.
  outcome: failed
  records: [summon]
  faults: [summon.search_empty]
  secrets: [2d442f4e-e552-43ab-ba9e-35aa1a8b2772, d3c711e3-3686-4719-a787-0b526df65724]
fault-search-other-map:
  truth: "The players are on different maps, and the server is not seamless."
  outcome: failed
  records: [summon]
  faults: [summon.search_empty]
  secrets: [5eb3503b-7410-43bc-a8be-24aa77f80491, 55ee1993-c88a-4966-8830-25c7b3b60716]
fault-search-word:
  truth: The matchmaking passwords differ in the case of one letter.
  outcome: failed
  bundled: http-fault-search-word
  records: [summon]
  faults: [summon.search_empty]
  secrets: [e121d680-e113-4fa9-90ec-faa9cee053c3, Hn3bYq8s, 75497037-1638-482f-b966-c995a9b8eaea, Hn3bYq8S]
fault-sign-expired:
  truth: The host claims a sign that was not refreshed in time.
  outcome: failed
  records: [summon]
  faults: [summon.sign_expired]
  secrets: [01a5826f-ccde-408b-9d7a-d29f03cba72c, 8055f810-0b9b-4a08-a0a8-4542b09420fb]
fault-stale-claim:
  truth: The server hands out the claim of a finished summon.
  outcome: failed
  records: [summon]
  faults: [summon.stale_claim]
  secrets:
    [c6b01263-9883-4429-a285-ac44007fc634, b9c1b933-dccd-4223-81e8-6155708602ae, aacdd8ec-bc33-43d3-9f2e-27d12936baee]
summon-cross-map-travel:
  truth: "A summon across maps, in which the guest travels and advertises again."
  outcome: unknown
  records: [summon]
  faults: []
  secrets: [907349a9-42c8-4003-8b4e-98c941981500, Zr4tLw9c, 2b47d2eb-9241-4a34-9400-7f8f3209f479]
summon-cross-map:
  truth: "A summon across maps, in BBSC's way."
  outcome: unknown
  bundled: http-summon-cross-map
  records: [summon]
  faults: []
  secrets: [04a95731-4b29-41f6-9038-a4f424f7c0f4, 863bd69d-680c-482f-a5be-fe87eeeb0ed2]
summon-joined-before-delivery:
  truth: "The claimed guest deletes its sign before a delivery, as after joining."
  outcome: unknown
  records: [summon]
  faults: []
  secrets:
    [
      476f0b5c-3a66-401e-9485-343216379a6c,
      d1c01d90-cf09-4e3c-ae03-63322f33554b,
      63f096d7-3418-431f-ac4c-9ef974ff12ee,
      cffbc2ff-1841-4d57-9109-667f5a7934f9,
    ]
summon-same-map:
  truth: "A summon on one map, with a matchmaking password."
  outcome: unknown
  records: [summon]
  faults: []
  secrets: [8be3dd10-f0f4-4e64-8366-92061510ee06, q7Vx2mKp, b41371b0-5c06-417a-9151-ef74b95dc5f5]
fault-webapi-errors:
  truth: "The web API answers 401, 401, 403, 400 and 404."
  outcome: unknown
  records: [http]
  faults: [http.unauthorized, http.error_status]
  secrets: [sjlJexBIyGLQEuwR, xK29fQ7pLm4Zt8Rw]
fromsoft-game-server:
  truth: A constructed game server on port 20443.
  outcome: unknown
  records: [http]
  faults: []
  secrets: [2624e0cf-c8be-4923-aed7-54d851a9c162, v3.LLGESIBUAPMYTNQX]
fromsoft-login:
  truth: The game logs in to the bootstrap server.
  outcome: unknown
  records: [http]
  faults: []
  secrets: [v3.7APKKA7N3QNCPJVF, 6a803a74-1b5b-4279-9a6f-2d70746fe068]
webapi:
  truth: "Web API requests, pipelined, chunked and split."
  outcome: unknown
  records: [http]
  faults: []
  secrets: [wnq8LWbDsxnuPp3s, sa0W7MVcgOmiKZiJ]
