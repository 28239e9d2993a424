; What the demonstration times: other work than it recorded.
(define (is-prime n divisor)
  (while (if (< n (* divisor divisor)) 0 (% n divisor))
    (set divisor (+ divisor 1)))
  (< n (* divisor divisor)))

(define (choose n k)
  (if (= (* k (- n k)) 0) 1 (+ (choose (- n 1) (- k 1)) (choose (- n 1) k))))

(set primes 0)
(set n 2)
(while (< n 150000)
  (set primes (+ primes (is-prime n 2)))
  (set n (+ n 1)))
(print primes)
(print (choose 23 11))
