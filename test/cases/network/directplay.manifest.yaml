dosbox-registration-late:
  truth: "The first registrations are lost; a later one is answered, and a search gets its offer."
  messages: { ipx.type == REGISTER: 3, ipx.type == REGISTERED: 1, dplay: 2 }
  faults: []
  outcome: unknown
dosbox-registration-unanswered:
  truth: Registrations with a DOSBox IPX server get no answer.
  messages: { ipx.type == REGISTER: 4, ipx.type == REGISTERED: 0 }
  outcome: failed
  faults: [ipx.server_unanswered]
ipx-frame-types-differ:
  truth: Two machines use different Ethernet frame types for IPX; the searcher keeps searching despite the offers.
  messages: { 'ipx.frame_type == "802.3"': 9, 'ipx.frame_type == "802.2"': 9 }
  outcome: failed
  faults: [ipx.frame_types_differ]
ipx-one-frame-type:
  truth: "A search and its offer in native IPX, in one frame type."
  never: (differ|mismatch).*fram|fram.*(differ|mismatch)
  outcome: unknown
  faults: []
lan-join-beside-vpn:
  truth: "A search, a join and play on the LAN, while the same machine runs ZeroTier."
  faults: []
  outcome: played
search-on-wrong-adapter:
  truth: "Searches are broadcast on the physical LAN, unanswered, while the same machine runs ZeroTier."
  proved: []
  outcome: failed
  faults: [dplay.search_wrong_adapter]
