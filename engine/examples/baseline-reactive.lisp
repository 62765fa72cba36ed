(main
  (IF-T-E
    (EQ UpperRight 2)
    (IF-T-E
      LowerLeft
      (IF-T-E LowerRight (IF-T-E UpperMiddle 7 0) 14)
      (IF-T-E LowerRight (IF-T-E UpperLeft 7 MiddleRight) 16))
    (IF-T-E
      (IF-T-E
        (EQ LowerRight 1)
        (IF-T-E (IF-T-E UpperLeft MiddleLeft UpperMiddle) MiddleRight 6)
        (IF-T-E
          (IF-T-E UpperMiddle LowerRight LowerMiddle)
          MiddleLeft
          (IF-T-E
            (IF-T-E
              (EQ MiddleLeft (IF-T-E (IF-T-E MiddleRight 1 UpperLeft) 1 7))
              (IF-T-E
                LowerLeft
                LowerMiddle
                (IF-T-E UpperRight UpperLeft UpperRight))
              LowerLeft)
            (IF-T-E
              (IF-T-E
                UpperLeft
                14
                (IF-T-E
                  (IF-T-E LowerMiddle UpperMiddle MiddleRight)
                  7
                  UpperRight))
              (IF-T-E UpperMiddle MiddleRight (IF-T-E MiddleLeft UpperRight 0))
              5)
            (IF-T-E
              UpperRight
              LowerRight
              (IF-T-E
                UpperMiddle
                (IF-T-E LowerMiddle MiddleRight 7)
                (IF-T-E MiddleLeft MiddleRight LowerMiddle))))))
      14
      UpperRight)))
