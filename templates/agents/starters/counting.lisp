; Cell 0 counts the cards of kind 0, and that is its answer.
; Can you give each kind a cell, and read the queried one?
(world counting) (memory {{ size }})
(main
  (OR
    (Write (ADD (Read 0) (EQ Card 0)) 0)
    (Read 0)))
