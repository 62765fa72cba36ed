; It says the card in view, and after that the one before.
; So it can reverse two cards. For more, keep a pointer in
; a cell: raise it while Watching, and lower it after.
(world simon) (memory {{ size }})
(main
  (IF-T-E Watching
    (Write Card 0)
    (IF-T-E (Write 1 1) (Read 0) Card)))
