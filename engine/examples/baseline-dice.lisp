(main
  (IF-T-E
    (IF-T-E
      (EQ 18 UpperLeft)
      UpperMiddle
      (IF-T-E
        (IF-T-E
          (EQ UpperLeft (IF-T-E (EQ MiddleLeft 1) 7 1))
          MiddleLeft
          (IF-T-E
            (EQ
              LowerMiddle
              (IF-T-E
                UpperLeft
                6
                (IF-T-E
                  UpperMiddle
                  (IF-T-E UpperRight MiddleLeft 0)
                  (IF-T-E UpperLeft 7 (IF-T-E (EQ LowerLeft 1) 0 1)))))
            (IF-T-E 14 (EQ MiddleRight MiddleLeft) (EQ 16 7))
            (EQ UpperRight 2)))
        (IF-T-E
          (EQ UpperMiddle 1)
          (IF-T-E LowerLeft (IF-T-E 14 MiddleLeft 14) 0)
          (IF-T-E
            LowerMiddle
            (IF-T-E
              LowerLeft
              (IF-T-E (EQ LowerMiddle 3) LowerLeft UpperMiddle)
              1)
            11))
        (IF-T-E LowerLeft (EQ Random UpperRight) 0)))
    7
    (IF-T-E
      (IF-T-E
        (IF-T-E
          (IF-T-E
            UpperRight
            (IF-T-E 14 (IF-T-E UpperRight 1 0) LowerRight)
            (IF-T-E
              (EQ LowerLeft 16)
              LowerRight
              (IF-T-E
                0
                6
                (IF-T-E
                  (IF-T-E
                    (EQ UpperMiddle 7)
                    2
                    (IF-T-E
                      (IF-T-E
                        UpperMiddle
                        0
                        (EQ
                          MiddleRight
                          (IF-T-E
                            Random
                            (IF-T-E
                              (EQ UpperLeft 1)
                              (EQ LowerRight 2)
                              LowerRight)
                            MiddleRight)))
                      MiddleRight
                      (IF-T-E
                        (EQ Random 9)
                        (EQ UpperLeft (IF-T-E 7 0 0))
                        (EQ MiddleRight Random))))
                  UpperRight
                  (IF-T-E
                    (IF-T-E
                      LowerLeft
                      LowerLeft
                      (EQ 1 (IF-T-E UpperMiddle UpperLeft 12)))
                    UpperMiddle
                    (IF-T-E UpperLeft 14 Random))))))
          (IF-T-E
            (IF-T-E
              (EQ Random LowerLeft)
              (IF-T-E
                4
                4
                (IF-T-E 5 (EQ 14 (IF-T-E LowerLeft UpperMiddle 7)) LowerLeft))
              (EQ Random 14))
            (IF-T-E (EQ UpperMiddle 1) 14 LowerLeft)
            (IF-T-E
              MiddleLeft
              (IF-T-E
                (EQ MiddleRight 14)
                (IF-T-E MiddleLeft 1 (IF-T-E LowerMiddle 0 14))
                (IF-T-E
                  (IF-T-E
                    (EQ MiddleRight 13)
                    1
                    (IF-T-E
                      (IF-T-E
                        (EQ Random LowerMiddle)
                        (EQ MiddleRight UpperRight)
                        (EQ Random 13))
                      (IF-T-E UpperMiddle LowerMiddle 3)
                      (IF-T-E
                        (IF-T-E LowerLeft UpperRight MiddleRight)
                        UpperMiddle
                        2)))
                  0
                  (IF-T-E (IF-T-E LowerLeft LowerMiddle UpperLeft) 0 6)))
              (IF-T-E
                (EQ MiddleLeft 2)
                14
                (EQ 5 (IF-T-E (EQ UpperLeft 1) 7 Random)))))
          4)
        (IF-T-E (EQ 0 10) UpperMiddle (IF-T-E MiddleLeft 0 (EQ LowerRight 17)))
        Random)
      6
      (IF-T-E
        (EQ LowerRight 2)
        (IF-T-E LowerMiddle (IF-T-E (EQ LowerMiddle 2) UpperMiddle 5) 7)
        (IF-T-E
          (EQ LowerLeft 2)
          (IF-T-E
            (EQ UpperMiddle 17)
            14
            (IF-T-E UpperMiddle 0 (IF-T-E MiddleRight LowerLeft 14)))
          (IF-T-E
            (IF-T-E
              (IF-T-E
                (IF-T-E (IF-T-E (EQ Random 2) 0 Random) MiddleRight UpperRight)
                LowerRight
                (EQ
                  MiddleLeft
                  (IF-T-E
                    (IF-T-E (IF-T-E LowerMiddle 2 UpperLeft) 0 2)
                    LowerMiddle
                    4)))
              2
              (IF-T-E UpperLeft 0 UpperRight))
            14
            7))))))
