; Write gives a cell's old value, so each delays by a step.
; This says the card 2 back. Can you lengthen the line?
(world nback) (memory {{ size }})
(main
  (Write (Write Card 0) 1))
