; What the demonstration records.
(define (fibonacci n)
  (if (< n 2) n (+ (fibonacci (- n 1)) (fibonacci (- n 2)))))

(define (hailstones n steps)
  (while (< 1 n)
    (set n (if (= (% n 2) 0) (/ n 2) (+ (* 3 n) 1)))
    (set steps (+ steps 1)))
  steps)

(print (fibonacci 33))
(set total 0)
(set i 1)
(while (< i 120000)
  (set total (+ total (hailstones i 0)))
  (set i (+ i 1)))
(print (/ total 120000.0))
