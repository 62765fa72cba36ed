; Tit for tat: it defects (1) if they just did, or else
; cooperates (0). Some opponents never strike back.
; Can you find out which, and remember?
(world dilemma) (memory {{ size }})
(main
  (EQ Theirs 2))
