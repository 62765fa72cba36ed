(main
  (OR
    (IF-T-E
      (LESS (Read 1) 2)
      (IF-T-E
        (LESS (Read 1) 1)
        (IF-T-E
          (LESS (Read 0) 10)
          (IF-T-E
            (LESS (Read 0) 5)
            (IF-T-E
              (LESS (Read 0) 2)
              (IF-T-E (LESS (Read 0) 1) 0 0)
              (IF-T-E (LESS (Read 0) 3) 0 (IF-T-E (LESS (Read 0) 4) 14 0)))
            (IF-T-E
              (LESS (Read 0) 7)
              (IF-T-E (LESS (Read 0) 6) 0 0)
              (IF-T-E (LESS (Read 0) 8) 14 (IF-T-E (LESS (Read 0) 9) 0 14))))
          (IF-T-E
            (LESS (Read 0) 15)
            (IF-T-E
              (LESS (Read 0) 12)
              (IF-T-E (LESS (Read 0) 11) 0 0)
              (IF-T-E (LESS (Read 0) 13) 0 (IF-T-E (LESS (Read 0) 14) 0 7)))
            (IF-T-E
              (LESS (Read 0) 17)
              (IF-T-E (LESS (Read 0) 16) 0 14)
              (IF-T-E (LESS (Read 0) 18) 0 (IF-T-E (LESS (Read 0) 19) 14 0)))))
        (IF-T-E
          (LESS (Read 0) 10)
          (IF-T-E
            (LESS (Read 0) 5)
            (IF-T-E
              (LESS (Read 0) 2)
              (IF-T-E (LESS (Read 0) 1) 7 0)
              (IF-T-E (LESS (Read 0) 3) 0 (IF-T-E (LESS (Read 0) 4) 14 0)))
            (IF-T-E
              (LESS (Read 0) 7)
              (IF-T-E (LESS (Read 0) 6) 0 0)
              (IF-T-E (LESS (Read 0) 8) 14 (IF-T-E (LESS (Read 0) 9) 0 0))))
          (IF-T-E
            (LESS (Read 0) 15)
            (IF-T-E
              (LESS (Read 0) 12)
              (IF-T-E (LESS (Read 0) 11) 0 0)
              (IF-T-E (LESS (Read 0) 13) 7 (IF-T-E (LESS (Read 0) 14) 0 7)))
            (IF-T-E
              (LESS (Read 0) 17)
              (IF-T-E (LESS (Read 0) 16) 0 0)
              (IF-T-E (LESS (Read 0) 18) 7 (IF-T-E (LESS (Read 0) 19) 0 0))))))
      (IF-T-E
        (LESS (Read 1) 3)
        (IF-T-E
          (LESS (Read 0) 10)
          (IF-T-E
            (LESS (Read 0) 5)
            (IF-T-E
              (LESS (Read 0) 2)
              (IF-T-E (LESS (Read 0) 1) 0 0)
              (IF-T-E (LESS (Read 0) 3) 14 (IF-T-E (LESS (Read 0) 4) 0 7)))
            (IF-T-E
              (LESS (Read 0) 7)
              (IF-T-E (LESS (Read 0) 6) 0 0)
              (IF-T-E (LESS (Read 0) 8) 0 (IF-T-E (LESS (Read 0) 9) 7 0))))
          (IF-T-E
            (LESS (Read 0) 15)
            (IF-T-E
              (LESS (Read 0) 12)
              (IF-T-E (LESS (Read 0) 11) 0 0)
              (IF-T-E (LESS (Read 0) 13) 7 (IF-T-E (LESS (Read 0) 14) 0 0)))
            (IF-T-E
              (LESS (Read 0) 17)
              (IF-T-E (LESS (Read 0) 16) 0 0)
              (IF-T-E (LESS (Read 0) 18) 7 (IF-T-E (LESS (Read 0) 19) 0 14)))))
        (IF-T-E
          (LESS (Read 0) 10)
          (IF-T-E
            (LESS (Read 0) 5)
            (IF-T-E
              (LESS (Read 0) 2)
              (IF-T-E (LESS (Read 0) 1) 0 0)
              (IF-T-E (LESS (Read 0) 3) 14 (IF-T-E (LESS (Read 0) 4) 0 14)))
            (IF-T-E
              (LESS (Read 0) 7)
              (IF-T-E (LESS (Read 0) 6) 0 0)
              (IF-T-E (LESS (Read 0) 8) 14 (IF-T-E (LESS (Read 0) 9) 0 0))))
          (IF-T-E
            (LESS (Read 0) 15)
            (IF-T-E
              (LESS (Read 0) 12)
              (IF-T-E (LESS (Read 0) 11) 0 0)
              (IF-T-E (LESS (Read 0) 13) 7 (IF-T-E (LESS (Read 0) 14) 0 0)))
            (IF-T-E
              (LESS (Read 0) 17)
              (IF-T-E (LESS (Read 0) 16) 7 0)
              (IF-T-E (LESS (Read 0) 18) 0 (IF-T-E (LESS (Read 0) 19) 0 0)))))))
    (SUB
      0
      (IF-T-E
        (LESS (Read 0) 19)
        (Write (ADD (Read 0) 1) 0)
        (OR
          (Write 0 0)
          (IF-T-E (LESS (Read 1) 19) (Write (ADD (Read 1) 1) 1) (Write 0 1)))))))
