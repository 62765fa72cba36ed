(main
  (Write
    (ADD
      (SUB 8 LowerMiddle)
      (SUB
        (OR
          (SUB
            (OR
              (OR
                (IF-T-E
                  MiddleRight
                  (Read
                    (EQ
                      UpperRight
                      (SUB
                        (Read
                          (SUB
                            (IF-T-E MiddleRight UpperLeft UpperMiddle)
                            (Write (Read 17) (NOT UpperMiddle))))
                        (ADD
                          (NOT UpperMiddle)
                          (Write (Read 17) (NOT UpperMiddle))))))
                  UpperMiddle)
                (SUB
                  (LESS
                    (EQ UpperRight UpperLeft)
                    (ADD
                      (SUB 8 LowerMiddle)
                      (SUB
                        (ADD MiddleRight (SUB (LESS MiddleRight 4) UpperLeft))
                        (Write (Read 17) (NOT UpperMiddle)))))
                  UpperLeft))
              (IF-T-E
                (Read UpperLeft)
                (OR
                  UpperMiddle
                  (IF-T-E
                    (ADD
                      (ADD
                        LowerRight
                        (SUB
                          (IF-T-E
                            UpperRight
                            (OR MiddleLeft UpperLeft)
                            (EQ
                              UpperRight
                              (SUB
                                LowerMiddle
                                (ADD (SUB 8 LowerMiddle) (Read 17)))))
                          (Write (Read 17) (NOT UpperMiddle))))
                      (SUB
                        (ADD MiddleRight MiddleRight)
                        (IF-T-E MiddleRight LowerMiddle UpperMiddle)))
                    (Read UpperLeft)
                    (IF-T-E MiddleRight UpperLeft UpperMiddle)))
                (IF-T-E MiddleRight UpperLeft UpperMiddle)))
            (NOT LowerMiddle))
          (IF-T-E
            (ADD
              (LESS UpperRight MiddleLeft)
              (SUB
                (SUB
                  (Read (OR (SUB LowerMiddle UpperLeft) LowerLeft))
                  (OR
                    (ADD UpperRight (ADD 2 UpperRight))
                    (LESS MiddleRight (OR UpperRight LowerMiddle))))
                (Write (Read 17) (NOT UpperMiddle))))
            (OR
              UpperMiddle
              (IF-T-E
                (ADD
                  (ADD
                    (EQ
                      UpperRight
                      (SUB
                        LowerMiddle
                        (ADD (SUB 8 (NOT UpperMiddle)) (Read 17))))
                    (SUB
                      (IF-T-E
                        UpperRight
                        (OR (Write (Read 17) 7) UpperMiddle)
                        (EQ UpperRight MiddleRight))
                      (Write LowerMiddle (NOT UpperMiddle))))
                  (SUB
                    (ADD MiddleRight MiddleRight)
                    (IF-T-E MiddleRight LowerMiddle LowerLeft)))
                (Read UpperLeft)
                (IF-T-E MiddleRight UpperLeft UpperMiddle)))
            (IF-T-E MiddleRight UpperLeft UpperMiddle)))
        (NOT LowerMiddle)))
    (Write UpperMiddle UpperMiddle)))
