(main
  (ADD
    (IF-T-E
      UpperRight
      (IF-T-E
        (IF-T-E
          (IF-T-E UpperMiddle LowerLeft 19)
          (LESS LowerRight 18)
          (LESS
            (NOT
              (SUB
                (LESS UpperLeft (SUB (SUB UpperMiddle MiddleLeft) LowerRight))
                LowerLeft))
            UpperMiddle))
        (IF-T-E
          UpperMiddle
          (IF-T-E UpperMiddle LowerLeft 19)
          (OR UpperMiddle MiddleLeft))
        (IF-T-E MiddleRight 17 LowerMiddle))
      (ADD
        (IF-T-E MiddleRight 17 LowerMiddle)
        (IF-T-E
          (IF-T-E
            (IF-T-E MiddleRight 17 LowerMiddle)
            (ADD UpperMiddle 8)
            (IF-T-E
              (EQ
                (LESS LowerRight 18)
                (IF-T-E
                  (IF-T-E
                    (EQ
                      LowerLeft
                      (NOT
                        (IF-T-E
                          (IF-T-E
                            (EQ
                              LowerLeft
                              (NOT (SUB 1 (IF-T-E MiddleRight UpperRight 0))))
                            (IF-T-E
                              UpperRight
                              (OR UpperMiddle MiddleLeft)
                              (IF-T-E MiddleRight 17 LowerMiddle))
                            (LESS
                              (NOT (IF-T-E UpperMiddle LowerLeft 19))
                              UpperMiddle))
                          (SUB LowerRight UpperMiddle)
                          (IF-T-E MiddleRight 17 LowerMiddle))))
                    (IF-T-E UpperRight (OR UpperMiddle MiddleLeft) UpperMiddle)
                    (LESS (NOT (IF-T-E UpperMiddle LowerLeft 19)) UpperMiddle))
                  (SUB LowerRight UpperMiddle)
                  (IF-T-E MiddleRight 17 LowerMiddle)))
              UpperMiddle
              (SUB UpperLeft (EQ 8 (ADD UpperMiddle 8)))))
          (IF-T-E
            UpperRight
            (EQ
              (LESS LowerRight 18)
              (IF-T-E
                (IF-T-E
                  (EQ
                    LowerLeft
                    (NOT
                      (IF-T-E
                        (SUB UpperLeft LowerLeft)
                        (IF-T-E UpperMiddle LowerLeft 19)
                        LowerMiddle)))
                  (IF-T-E
                    UpperRight
                    (OR UpperMiddle MiddleLeft)
                    (IF-T-E MiddleRight 17 LowerMiddle))
                  (LESS (NOT (IF-T-E UpperMiddle LowerLeft 19)) UpperMiddle))
                (SUB LowerRight UpperMiddle)
                (IF-T-E MiddleRight 17 LowerMiddle)))
            (IF-T-E UpperMiddle LowerLeft 19))
          (ADD
            (IF-T-E LowerLeft 17 LowerMiddle)
            (EQ
              (IF-T-E
                (OR UpperMiddle MiddleLeft)
                LowerLeft
                (ADD
                  (ADD
                    UpperLeft
                    (EQ
                      (ADD 13 16)
                      (IF-T-E
                        (IF-T-E
                          (IF-T-E
                            MiddleRight
                            (IF-T-E (NOT LowerRight) UpperLeft MiddleLeft)
                            LowerMiddle)
                          (IF-T-E
                            (IF-T-E UpperMiddle (ADD 13 16) 19)
                            (OR UpperMiddle MiddleLeft)
                            18)
                          (LESS
                            (NOT (IF-T-E UpperMiddle LowerLeft 19))
                            UpperMiddle))
                        (IF-T-E
                          (IF-T-E MiddleRight 17 LowerMiddle)
                          (LESS MiddleRight (SUB LowerMiddle UpperMiddle))
                          (ADD (IF-T-E UpperMiddle LowerLeft 19) LowerRight))
                        (IF-T-E MiddleRight 17 LowerMiddle))))
                  (SUB UpperRight 17)))
              (IF-T-E MiddleRight 17 LowerMiddle))))))
    (IF-T-E
      (SUB LowerRight UpperMiddle)
      (IF-T-E UpperMiddle LowerLeft 19)
      MiddleRight)))
