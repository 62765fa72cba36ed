; It takes actions 0 and 1 by turns, and ignores its senses.
(world {{ name }}) (memory {{ size }})
(main (Write (NOT (Read 0)) 0))
