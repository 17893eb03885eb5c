bt:
  truth: BitTorrent peers on 27312 and 27313.
  faults: []
  messages: { "": 0 }
http-ordinary:
  truth: "Ordinary web traffic on port 80, with 28 secrets."
  faults: []
  messages: { "": 0 }
  hidden:
    [
      LEAK01,
      LEAK02,
      LEAK03,
      LEAK04,
      LEAK05,
      LEAK06,
      LEAK07,
      LEAK08,
      LEAK09,
      LEAK10,
      LEAK11,
      LEAK12,
      LEAK13,
      LEAK14,
      LEAK15,
      LEAK16,
      LEAK17,
      LEAK18,
      LEAK19,
      LEAK20,
      LEAK21,
      LEAK22,
      LEAK23,
      LEAK24,
      LEAK25,
      LEAK26,
      LEAK27,
      LEAK28,
    ]
http-v1-other-app:
  truth: Another program's API under /v1/.
  faults: []
  messages: { "": 0 }
  scrubbed: [Osric Penhallow, MOIRA-DESKTOP, hunter2pwd, Dr Ashgrove]
https-from-port-2350:
  truth: HTTPS from an ephemeral port that DirectPlay also uses.
  faults: []
  messages: { "": 0 }
not-enet:
  truth: Another game's ten-byte keep-alives.
  messages: { "": 0, enet: 0 }
router-status:
  truth: A router's /status page.
  faults: []
  messages: { "": 0 }
  scrubbed: [moira.quill]
unrelated-web-request:
  truth: "Another program's web request, beside a healthy PSP session."
  faults: []
  messages: { http: 0 }
