; 0 to 6 is forward, 7 to 13 left, and 14 to 19 right.
; Cell 0 flips at each box, so it pushes and turns by turns.
(main
  (IF-T-E (EQ UpperMiddle 2)
    14
    (IF-T-E (EQ UpperMiddle 1)
      (IF-T-E (Write (NOT (Read 0)) 0) 7 0)
      0)))
