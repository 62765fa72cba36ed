; Cue 1 calls for arm 0, and cue 2 for arm 1.
; Cell 0 keeps each Sign for one step, so the cue is soon lost.
; Can you make it write only while the cell is empty?
(world tmaze) (memory {{ size }})
(main
  (SUB (Write Sign 0) 1))
