(main
  (OR
    (Write
      (IF-T-E
        (IF-T-E
          (LESS (Read 0) 5)
          7
          (OR
            (IF-T-E
              (IF-T-E
                (EQ (Read 0) 5)
                (OR
                  (IF-T-E
                    (EQ (Read 1) 6)
                    MiddleRight
                    (Write
                      MiddleLeft
                      (SUB
                        LowerRight
                        (Write
                          (IF-T-E
                            (IF-T-E UpperMiddle (EQ UpperMiddle 2) UpperLeft)
                            (OR
                              (Write
                                2
                                (IF-T-E MiddleRight (Write UpperLeft 3) 3))
                              (SUB 7 (Write 18 0)))
                            UpperLeft)
                          MiddleRight))))
                  (Write LowerMiddle 2))
                UpperLeft)
              (LESS (Read MiddleRight) 6)
              (IF-T-E
                (Read UpperMiddle)
                (SUB 3 (Read 1))
                (IF-T-E (Read 2) (Write 0 2) (IF-T-E 2 5 7))))
            (SUB LowerRight (Write (SUB 7 (Write (SUB (Read 1) (Read 2)) 1)) 0))))
        (IF-T-E
          (IF-T-E
            (IF-T-E UpperLeft (EQ (Read MiddleLeft) 2) 0)
            LowerLeft
            (Read 0))
          (IF-T-E
            (EQ LowerMiddle 2)
            (IF-T-E (EQ MiddleLeft 1) 18 0)
            (IF-T-E
              (OR
                (SUB
                  LowerMiddle
                  (Write
                    (IF-T-E
                      (Read 2)
                      (IF-T-E
                        (EQ MiddleRight 1)
                        (SUB
                          UpperLeft
                          (IF-T-E
                            (Write
                              UpperLeft
                              (IF-T-E
                                (OR
                                  (EQ UpperLeft (IF-T-E LowerRight 6 2))
                                  (SUB 0 (Write (ADD 3 MiddleRight) 3)))
                                14
                                UpperRight))
                            (Read 0)
                            UpperRight))
                        (IF-T-E
                          LowerRight
                          LowerRight
                          (IF-T-E
                            (EQ LowerLeft 1)
                            MiddleRight
                            (OR
                              7
                              (IF-T-E
                                LowerMiddle
                                1
                                (Write UpperLeft UpperMiddle))))))
                      (SUB
                        0
                        (Write
                          (OR
                            14
                            (IF-T-E
                              LowerRight
                              (Write UpperRight (Read 6))
                              (Write 0 UpperRight)))
                          UpperMiddle)))
                    0))
                (Read 0))
              0
              (OR 14 (Write 3 3))))
          (OR
            (OR
              (SUB
                UpperMiddle
                (Write
                  (IF-T-E
                    (EQ MiddleLeft 2)
                    14
                    (IF-T-E
                      (IF-T-E
                        (IF-T-E
                          (OR
                            MiddleLeft
                            (IF-T-E
                              (LESS (Read 2) 4)
                              (IF-T-E
                                UpperLeft
                                (SUB
                                  14
                                  (OR
                                    (Write LowerLeft UpperRight)
                                    (Write (OR UpperLeft (Write 7 2)) LowerLeft)))
                                MiddleRight)
                              (Write
                                LowerMiddle
                                (IF-T-E
                                  UpperMiddle
                                  (Write UpperRight 3)
                                  LowerRight))))
                          (Read 1)
                          (IF-T-E
                            (IF-T-E
                              (LESS
                                (Read 1)
                                (IF-T-E (Read LowerMiddle) UpperLeft 2))
                              MiddleRight
                              5)
                            0
                            7))
                        (SUB 7 (Write UpperRight 0))
                        LowerMiddle)
                      7
                      (IF-T-E
                        (IF-T-E
                          (OR
                            (Write
                              (IF-T-E MiddleRight 14 UpperMiddle)
                              MiddleRight)
                            (Read MiddleRight))
                          (IF-T-E (Read 2) LowerLeft 5)
                          LowerLeft)
                        (Write 7 UpperMiddle)
                        LowerRight)))
                  2))
              (Read 2))
            (Write
              (OR
                (Read 3)
                (SUB
                  LowerLeft
                  (IF-T-E
                    (EQ UpperRight 1)
                    (IF-T-E
                      (Read 3)
                      LowerMiddle
                      (Write UpperLeft (Read LowerMiddle)))
                    (Write 11 1))))
              (OR
                (IF-T-E
                  (OR (SUB UpperLeft (Write (LESS (Read 0) 2) 2)) (Write 7 2))
                  2
                  (IF-T-E
                    (IF-T-E
                      (IF-T-E UpperMiddle MiddleRight UpperRight)
                      0
                      (Read 3))
                    MiddleRight
                    7))
                (Write (SUB 12 (Write MiddleLeft 2)) 2)))))
        (OR
          (OR
            (SUB
              UpperRight
              (Write
                (IF-T-E
                  (IF-T-E
                    (Read MiddleRight)
                    7
                    (OR
                      (IF-T-E LowerMiddle UpperRight (Read 2))
                      (SUB 1 (IF-T-E MiddleLeft (Read 2) UpperMiddle))))
                  UpperRight
                  (IF-T-E (Read 3) 2 MiddleRight))
                0))
            (Read 0))
          (SUB
            MiddleRight
            (IF-T-E
              MiddleLeft
              2
              (IF-T-E
                UpperLeft
                (IF-T-E
                  LowerLeft
                  2
                  (Write
                    (IF-T-E (LESS (Read UpperLeft) 5) UpperLeft LowerLeft)
                    (Read 2)))
                (Write UpperLeft 3))))))
      0)
    (Read 0)))
