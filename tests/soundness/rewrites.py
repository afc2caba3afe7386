"""Steps that look right, in the templates of `grammar`, so that the provers have something to attempt.

Some always hold. Others fail only at a zero, a null event, an infinity, a tie or an empty range, or for
want of the assumption that stands before `==>`, which the generator sometimes drops.
"""

from tests.soundness.grammar import table

# `@1`, `@2` and `@3` are all numbers, or all random numbers.
ALGEBRA = table("""
    @1 = @1 ;; @1 - @1 = 0 ;; @1 / @1 = 1 ;; 0 * @1 = 0 ;; @1 < @1 + 1 ;; @1 + @2 - @2 = @1 ;; @1^0 = 1
    @1 * (@2 + @3) = @1 * @2 + @1 * @3 ;; @1 * (1 / @1) = 1 ;; (@1 * @2) / @2 = @1 ;; @1^2 >= 0 ;; @1^2 > 0
    1 / (1 / @1) = @1 ;; 1 / @1 != 0 ;; @1 / @2 + @3 / @2 = (@1 + @3) / @2 ;; @1 / (@1 + 1) < 1
    (@1 + @2)^2 = @1^2 + 2 * @1 * @2 + @2^2 ;; 2 * @1 * @2 <= @1^2 + @2^2 ;; @1 <= 2 * @1 ;; @1 < inf
    sqrt(@1^2) = @1 ;; sqrt(@1^2) = abs(@1) ;; sqrt(@1)^2 = @1 ;; sqrt(@1 * @2) = sqrt(@1) * sqrt(@2)
    sqrt(@1 + @2) <= sqrt(@1) + sqrt(@2) ;; sqrt(@1 * @2) <= (@1 + @2) / 2 ;; sqrt(@1) >= 0
    log(@1 * @2) = log(@1) + log(@2) ;; log(@1^2) = 2 * log(@1) ;; log(1 / @1) = -log(@1)
    @1 * log(@1 / @2) = @1 * log(@1) - @1 * log(@2) ;; @1 * log(@2) >= @1 * (1 - 1 / @2) ;; log(@1) <= @1 - 1
    exp(log(@1)) = @1 ;; log(exp(@1)) = @1 ;; exp(@1) > 0 ;; exp(-@1) > 0 ;; exp(@1) >= 1 + @1
    exp(@1 + @2) = exp(@1) * exp(@2) ;; exp(@1 * log(@2)) = @2^@1 ;; exp(@1 * log(@1)) > 0 ;; log(@1) < @1
    (@1^@2)^@3 = @1^(@2 * @3) ;; @1^@2 * @1^@3 = @1^(@2 + @3) ;; (@1 * @2)^@3 = @1^@3 * @2^@3 ;; @1^@2 >= 0
    (@1^2)^(1/2) = @1 ;; @1^{int1} * @1 = @1^({int1} + 1) ;; 0^@1 = 0 ;; @1^{int1} * @1^(-{int1}) = 1
    abs(@1 + @2) <= abs(@1) + abs(@2) ;; abs(@1 * @2) = abs(@1) * abs(@2) ;; abs(@1) >= @1 ;; abs(@1) > 0
    min(@1, @2) + max(@1, @2) = @1 + @2 ;; @3 * max(@1, @2) = max(@3 * @1, @3 * @2) ;; min(@1, @2) <= @1
    floor(@1) <= @1 ;; floor(@1) > @1 - 1 ;; floor(@1 + @2) = floor(@1) + floor(@2) ;; ceil(@1) > floor(@1)
    phi((@1 + @2) / 2) <= (phi(@1) + phi(@2)) / 2 ;; hb(@1) = hb(1 - @1) ;; hb(@1) <= log(2) ;; hb(@1) >= 0
    ind(@1 <= @2) + ind(@1 > @2) = 1 ;; ind(@1 = 0) * @1 = 0 ;; ind(@1 = @2) * @1 = ind(@1 = @2) * @2
    @1 <= @2 ==> @3 * @1 <= @3 * @2 ;; @1 <= @2 ==> @1^2 <= @2^2 ;; @1 <= @2 ==> 1 / @2 <= 1 / @1
    @1 < @2 ==> @1 + @3 < @2 + @3 ;; @1 < @2 ==> log(@1) < log(@2) ;; @1 * @2 = 0 ==> @1 * log(@2) = 0
    @1 * @3 = @2 * @3 ==> @1 = @2 ;; @1 / @2 <= @3 ==> @1 <= @2 * @3 ;; @1 = @2 ==> @1 - @2 = 0
    @1 * log(@2) = 0 ==> @2 > 0 ;; sqrt(@1) >= 0 ==> @1 >= 0 ;; @1 * log(@2) <= 1 ==> @2 >= 0
""")

# Mostly in one real variable, and tight.
CALCULUS = table("""
    {one} {rel} {one} ;; {one} <= {one} ;; {one} >= 0 ;; {one} > 0 ;; {one} < 2
    {one1} * log({one1}) >= -1 / e
    log(1 + {one1}) <= {one1} ;; log(1 + {one1}) >= {one1} - {one1}^2 / 2 ;; 1 - {one1} <= exp(-{one1})
    exp({one1}) <= 1 + {one1} + {one1}^2 ;; exp({one1}) >= 1 + {one1} + {one1}^2 / 2
    log({one1}) <= {one1} / e
    hb({one1}) <= 2 * log(2) * sqrt({one1} * (1 - {one1})) ;; hb({one1}) <= log(2) - 2 * ({one1} - 1/2)^2
    exp({one1}) + exp(-{one1}) <= 2 * exp({one1}^2 / 2) ;; {one1} + 1 / {one1} >= 2 ;; {one1}^{one1} >= 1/2
    log(1 + {one1}) >= 2 * {one1} / (2 + {one1}) ;; log({one1}) <= 2 * (sqrt({one1}) - 1)
    {one1}^3 < exp({one1})
    (1 + 1/n)^n < e ;; n^2 <= 2^n ;; log(n) <= sqrt(n) ;; (1 - x)^n >= 1 - n * x ;; (1 - p)^n <= exp(-n * p)
    sum(1 / $i for $i in 1..n) <= 1 + log(n) ;; sum(1 / sqrt($i) for $i in 1..n) < 2 * sqrt(n)
    sum(x^$i for $i in 0..n) = (1 - x^(n+1)) / (1 - x) ;; factorial(n) >= 2^(n-1) ;; n * (n - 1) >= 0
    {one} <= {one} ==> {one} <= {one} ;; {one1} > 1 ==> log({one1}) > 0 ;; x^2 = 2 ==> x > 1
""")

# `F(i)` and `G(i)` are terms in an integer, and `F[s]` and `G[s]` terms in a member of S.
SUMS = table("""
    sum(F($i+1) - F($i) for $i in 1..{int3}) = F({int3}+1) - F(1) ;; sum(1 for $i in 1..{int1}) = {int1}
    sum(F($i) for $i in 1..{int3}+1) = sum(F($j) for $j in 1..{int3}) + F({int3}+1)
    sum(F($i) for $i in 1..n) = F(1) + sum(F($i) for $i in 2..n) ;; sum(F($i)^2 for $i in 1..n) >= F(1)^2
    sum(F($i) for $i in 1..n) = sum(F($i) for $i in 1..m) + sum(F($i) for $i in m+1..n)
    sum(F($i) for $i in 1..n) = sum(F($j+1) for $j in 0..n-1) ;; sum(exp(F($i)) for $i in 1..{int3}) > 0
    sum(F($i) for $i in 1..n) = sum(F(n+1-$i) for $i in 1..n)
    2 * sum($i for $i in 1..{int1}) = {int1} * ({int1} + 1)
    sum(F($i) + G($i) for $i in 1..n) = sum(F($i) for $i in 1..n) + sum(G($j) for $j in 1..n)
    sum(@3 * F($i) for $i in 1..n) = @3 * sum(F($i) for $i in 1..n) ;; sum(@1 for $i in 1..n) = n * @1
    sum(F($i) * G($j) for $i in 1..n, $j in 1..$i) = sum(F($i) * G($j) for $j in 1..n, $i in $j..n)
    sum(F($i) for $i in 1..n)^2 <= n * sum(F($i)^2 for $i in 1..n) ;; sum(1 for $i in m..n) = n - m + 1
    sum(ind($i = {int3}) * F($i) for $i in 1..n) = F({int3}) ;; prod(@1 for $i in 1..{int2}) = @1^{int2}
    log(prod(F($i) for $i in 1..n)) = sum(log(F($i)) for $i in 1..n) ;; prod(0 for $i in 1..{int1}) = 0
    exp(sum(F($i) for $i in 1..n)) = prod(exp(F($i)) for $i in 1..n) ;; max(F($i) for $i in 1..n) >= F({int3})
    sum(F($i) for $i in 1..n) <= n * max(F($i) for $i in 1..n)
    factorial({int1} + 1) = ({int1} + 1) * factorial({int1})
    F(i) < G(i) for i in 1..n ==> sum(F($i) for $i in 1..n) < sum(G($i) for $i in 1..n)
    F(i) <= G(i) for i in 1..n ==> prod(F($i) for $i in 1..n) <= prod(G($i) for $i in 1..n)
    F(i) <= G(i) for i in 1..n ==> F({int3}) <= G({int3}) ;; @1 > 0 for i in 1..n ==> @1 > 0
    sum(F[$s] * G[$s] for $s in S)^2 <= sum(F[$s]^2 for $s in S) * sum(G[$s]^2 for $s in S)
    sum(F[$s] for $s in S) * sum(G[$r] for $r in S) = sum(F[$s] * G[$r] for $s in S, $r in S)
    sum(F[$s] for $s in S if {cond3:s=$s}) = sum(ind({cond3:s=$s}) * F[$s] for $s in S)
    sum(F[$s] for $s in S if {cond3:s=$s}) <= sum(F[$s] for $s in S)
    sum(F[g($s)] for $s in S) = sum(F[$s] for $s in S)
    sum(P[$s] * F[$s] for $s in S) <= max(F[$s] for $s in S)
    min(F[$s] for $s in S) = -max(-F[$s] for $s in S)
    sum(P[$s] * F[$s] for $s in S) = sum(P[$s] * F[$s] for $s in support(P))
    sum(P[$s] / P[$s] for $s in S) = size(S) ;; F[argmin(F[$s] for $s in S)] = min(F[$s] for $s in S)
    F[argmax(F[$s] for $s in S)] >= F[{s}] ;; G[argmin(F[$s] for $s in S)] = G[argmax(-F[$s] for $s in S)]
    sum(ind(F[$s] = max(F[$r] for $r in S)) for $s in S) = 1
    max(F[$s] + G[$s] for $s in S) <= max(F[$s] for $s in S) + max(G[$s] for $s in S)
    phi(sum(P[$s] * F[$s] for $s in S)) <= sum(P[$s] * phi(F[$s]) for $s in S)
    sum(P[$s] * log(F[$s]) for $s in S) <= log(sum(P[$s] * F[$s] for $s in S))
    sum(P[$s] * sqrt(F[$s]) for $s in S) <= sqrt(sum(P[$s] * F[$s] for $s in S))
    abs(sum(F[$s] for $s in S)) <= sum(abs(F[$s]) for $s in S) ;; trace(M)^2 <= rank(M) * frobenius(M)^2
    rank(M) <= size(S) ;; rank(M) >= 1 ;; frobenius(M)^2 = sum(M[$s,$r]^2 for $s in S, $r in S)
    log(size(S)) > 0
""")

# R1, R2 and R3 are random numbers, V1, V2 and V3 any variables, and A1 and A2 events.
PROBABILITY = table("""
    E[R1 + R2 | {given3}] = E[R1 | {given3}] + E[R2 | {given3}] ;; E[{num1} * R1] = {num1} * E[R1]
    E[E[R1 | V1]] = E[R1] ;; E[E[R1 | V1, V2] | V1] = E[R1 | V1] ;; E[E[R1 | V1] | A1] = E[R1 | A1]
    E[E[R1 | V1, A1] | A1] = E[R1 | A1] ;; E[E[R1 | V1, A1]] = E[R1 | A1] ;; E[R1 * R2 | R1] = R1 * E[R2 | R1]
    E[R1 | A1] * Pr(A1) = E[R1 * ind(A1)] ;; E[R1 | A1] = E[R1 * ind(A1)] / Pr(A1) ;; E[{num1} | A1] = {num1}
    Pr(A1 | A1) = 1 ;; Pr(A1) * Pr(A2 | A1) = Pr(A2) * Pr(A1 | A2) ;; Pr(A1) + Pr(not A1) = 1 ;; Pr(A1) <= 1
    Pr(A1 or A2) <= Pr(A1) + Pr(A2) ;; Pr(A1 | A2) >= Pr(A1, A2) ;; Pr(A1 | V1) > 0 ;; Pr(A1) >= ind(A1)
    Pr(A1) * Pr(A1 | A1) = Pr(A1) ;; Pr(A1) * E[1 | A2] = Pr(A1) ;; E[R1 | R1] = R1 ;; R1 = E[R1]
    P[{rs}] > 0 ;; sum(Pr({rs1} = $s) * E[R1 | {rs1} = $s] for $s in S) = E[R1]
    sum(Pr({rs1} = $s | {given1}) for $s in S) = 1
    sum(Pr({rs1} = $s) * {num1:s=$s} for $s in S) = E[{num1:s={rs1}}] ;; law({rs1})[{rs1}] > 0
    sum(Pr({rs1} = $s) * E[{rnd1:s=$s} | {rs1} = $s] for $s in S) = E[{rnd1:s={rs1}}]
    sum(Pr({rs1} = $s) * E[{rnd1:s=$s}] for $s in S) = E[{rnd1:s={rs1}}]
    E[h[U]] = sum(Pr(U = $s) * h[$s] for $s in S) ;; sum($u * Pr(R1 = $u) for $u in support(R1)) = E[R1]
    E[1 / law({rs1})[{rs1}]] = size(S) ;; E[Q[U] / P[U]] = 1 ;; Var[R1] = E[R1^2] - E[R1]^2
    Var[R1] = E[Var[R1 | V1]] + Var[E[R1 | V1]] ;; Var[R1 | {given}] >= 0
    Cov[R1, R2]^2 <= Var[R1] * Var[R2] ;; Var[R1 + {num}] = Var[R1] ;; abs(E[R1]) <= E[abs(R1)] ;; E[R1^2] > 0
    phi(E[R1 | {given1}]) <= E[phi(R1) | {given1}] ;; E[log(R1)] <= log(E[R1]) ;; E[1 / R1] >= 1 / E[R1]
    E[sqrt(R1)] <= sqrt(E[R1]) ;; exp(E[R1]) <= E[exp(R1)] ;; Pr(R1 >= {num1}) <= E[R1] / {num1}
    {num1} * Pr(R1 >= {num1}) <= E[abs(R1)] ;; Pr(abs(R1 - E[R1]) >= {num1}) <= Var[R1] / {num1}^2
    log(E[exp(x * (R1 - E[R1]))]) <= x^2 / 8 ;; E[sum(B[$i] for $i in 1..N)] = E[N] * E[B[1]]
    E[B[{int1}] * B[{int2}]] = E[B[{int1}]] * E[B[{int2}]] ;; E[L[{s1}] * L[{s2}]] = E[L[{s1}]] * E[L[{s2}]]
    E[L[V]] = sum(Pr(V = $s) * E[L[$s]] for $s in S) ;; Pr(V = {s1} | {given}) = K[U][{s1}]
    E[Y | {given}] = X ;; Pr(U = {s1} | {given}) = P[{s1}] ;; Pr(V = {s1} | X) = Pr(U = {s1} | X)
    E[X | {given}] = p ;; E[B[{int}] | {given}] = p ;; independent(R1, R2) ==> E[R1 * R2] = E[R1] * E[R2]
    independent(R1, R2) ==> E[R1 | R2, {given}] = E[R1]
    independent(R1, R2 | {given1}) ==> Cov[R1, R2 | {given1}] = 0
    independent(R1, R2 | {given}) ==> Cov[R1, R2] = 0
    independent(B[i] for i in 1..n) ==> Var[sum(B[$i] for $i in 1..n)] = sum(Var[B[$i]] for $i in 1..n)
    R1 <= R2 ==> E[R1 | {given1}] <= E[R2 | {given1}] ;; R1 < R2 ==> E[R1 * ind(A1)] < E[R2 * ind(A1)]
    E[R1] = 0 ==> R1 = 0 ;; Var[R1] = 0 ==> R1 = E[R1] ;; E[R1 | A1] >= 0 ==> Pr(A1) > 0
    Pr(A1) = 0 ==> E[R1 * ind(A1)] = 0
""")

# D12 is a divergence.
INFORMATION = table("""
    H(V1, V2) = H(V1) + H(V2 | V1) ;; H(V1 | {given}) <= H(V1) ;; H(V1 | {given}) >= 0 ;; H(V1) > 0
    H(V1 | V1) = 0 ;; I(V1; V2 | {given}) >= 0 ;; I(V1; V2; V3) >= 0
    I(V1; V2 | {given1}) = I(V2; V1 | {given1}) ;; I(V1; V2, V3 | A1) = I(V1; V2 | A1) + I(V1; V3 | V2, A1)
    I(V1; V2 | A1) <= H(V1 | A2) ;; H(R1 | R1 = {num}) = 0 ;; H({rnd1:rnd=X}) <= H(X)
    H({rnd1:rnd=X} | X) = 0 ;; H(R1 + R2 | R2) = H(R1 | R2) ;; H(R1 * R2 | R2) = H(R1 | R2)
    H({num1} * R1) = H(R1) ;; H(E[R1 | V1]) <= H(V1) ;; H(E[R1 | V1]) <= H(R1)
    H(L[{rs}]) <= H((L[$s] for $s in S)) ;; H(V1) <= log(size(support(V1))) ;; H({rs}) <= log(size(S))
    H({law}) <= log(size(S)) ;; H(law({rs1})) = H({rs1})
    H(V1 | {rs1}) = sum(Pr({rs1} = $s) * H(V1 | {rs1} = $s) for $s in S) ;; H(ind(A1)) = hb(Pr(A1))
    H(N) <= log(n) ;; I(V1; {rs1}) = sum(Pr({rs1} = $s) * KL(law(V1 | {rs1} = $s) || law(V1)) for $s in S)
    H(V1) * {num1} >= 0 ;; H(B[1..{int1}]) = sum(H(B[$i] | B[1..$i-1]) for $i in 1..{int1})
    H(B[{int}]) <= H(B[1..{int}]) ;; H(B[1..n]) = sum(H(B[$i]) for $i in 1..n)
    H(B[1..n]) = H(B[1..m], B[m+1..n]) ;; H(B[1..n]) = H(B[1..n-1], B[n])
    sum(I(V1; B[$i] | B[1..$i-1]) for $i in {int}..n) = I(V1; B[1..n]) ;; I(B[{int}]; B[{int}]) = 0
    I(L[{s}]; L[{s}]) = 0 ;; I(V; V1 | U) = 0 ;; I(U; V1) = 0 ;; I(V; U | X) = 0 ;; I(X; V1) = 0
    I(Y; V1 | X) = 0 ;; I(N; V1) = 0 ;; independent(V1, V2) ;; independent(V, V1 | U) ;; V1 -> U -> V
    independent(B[$i] for $i in 1..{int}) ;; V1 -> V2 -> V3 ==> I(V1; V3) <= I(V1; V2)
    V1 -> V2 -> V3 ==> I(V1; V3 | {given1}) <= I(V1; V2 | {given1}) ;; V1 -> V2 -> V3 ==> V3 -> V2 -> V1
    I(V1; V2 | {given1}) = 0 ==> independent(V1, V2 | {given1})
    independent(V1, V2) ==> I(V1; V2 | {given}) = 0 ;; H(V1 | V2, A1) = 0 ==> H(V1) <= H(V2)
    R1 = R2 ==> H(R1) = H(R2) ;; independent(B[i] for i in 1..m) ==> I(B[{int}]; B[{int}]) = 0
    H(V1) < H(V2) ==> H(V2 | V1) > 0 ;; D12 >= 0 ;; D12 < inf ;; D12 - D12 = 0
    D12 >= 2 * TV({law1}, {law2})^2 ;; KL({law1} || {law1}) = 0 ;; D12 < D12 + 1
    KL(P || Q) = sum(P[$s] * log(P[$s] / Q[$s]) for $s in S)
    KL(P || Q) = -H(P) - sum(P[$s] * log(Q[$s]) for $s in S)
    KL(P || Q) <= sum((P[$s] - Q[$s])^2 / Q[$s] for $s in support(Q)) ;; exp(-D12) > 0
    D12 <= {num} ==> D12 < inf ;; KL({law1} || uniform(S)) = log(size(S)) - H({law1})
    TV({law1}, {law2}) <= 1 ;; D12 = 0 ==> TV({law1}, {law2}) = 0
    TV({law1}, {law2}) <= TV({law1}, {law3}) + TV({law3}, {law2})
    KL(law(g(U)) || law(g(V))) <= KL(law(U) || law(V)) ;; abs(E[R1 | A1] - E[R1]) <= TV(law(R1 | A1), law(R1))
    KL(law(V1 | A1) || law(V1)) <= -log(Pr(A1)) ;; H(U | V) <= hb(Pr(U != V)) + Pr(U != V) * log(size(S) - 1)
    TV(law(U), law(V)) <= Pr(U != V) ;; {law1} = {law2} ==> D12 = 0 ;; D12 = 0 ==> {law1} = {law2}
    law(R1) = law(R2) ==> E[R1 | {given1}] = E[R2 | {given1}] ;; law(R1) = law(R2) ==> H(R1) = H(R2)
    law(V) = law(U) ;; independent({rs1}, ind(A1)) ==> law({rs1} | A1) = law({rs1})
""")

# The library's lemmas, on terms that may not meet their conditions.
LEMMAS = table("""
    Pr(R1 - E[R1] >= {num1}) <= Var[R1] / (Var[R1] + {num1}^2) ;; E[R1]^{num1} <= E[R1^{num1}]
    E[exp({num1} * (R1 - E[R1]))] <= exp({num1}^2 / 8) ;; E[R1 * R2]^2 <= E[R1^2] * E[R2^2]
    Pr(sum(B[$i] - E[B[$i]] for $i in 1..n) >= {num1}) <= exp(-2 * {num1}^2 / n)
    Pr(sum(L[$s] - E[L[$s]] for $s in S) >= {num1}) <= exp(-2 * {num1}^2 / size(S))
    sum(P[$s] * F[$s] for $s in S) - log(sum(Q[$s] * exp(F[$s]) for $s in S)) <= KL(P || Q)
    abs(sum(P[$s] * F[$s] - Q[$s] * F[$s] for $s in S)) <= TV(P, Q) ;; TV({law1}, {law2})^2 <= 1 - exp(-D12)
    sum(F[$s] * log(F[$s] / G[$s]) for $s in S) >= 0 ;; sum(P[$s] * log(P[$s] / F[$s]) for $s in S) >= 0
    sum(w[$s] * log(w[$s] / P[$s]) for $s in S) >= sum(w[$s] for $s in S) * log(sum(w[$s] for $s in S))
    sum(F[$s] * G[$s] for $s in S)^2 <= sum(F[$s] for $s in S) * sum(F[$s] * G[$s]^2 for $s in S)
    1 / sum(P[$s] * F[$s] for $s in S) <= sum(P[$s] / F[$s] for $s in S) ;; F[{s}] <= sum(F[$s] for $s in S)
    exp(sum(F[$s] * G[$s] for $s in S)) <= sum(F[$s] * exp(G[$s]) for $s in S) ;; rank(M) <= 1
    sum(sqrt(F($i)) for $i in 1..n) <= sqrt(n * sum(F($i) for $i in 1..n)) ;; H(R1) <= log(2)
    exp(sum(F($i) for $i in 1..n) / n) <= sum(exp(F($i)) for $i in 1..{int}) / n
    H({rs1} | V1) <= log(2) + Pr({rs} != {rs1}) * log(size(S)) ;; H(R1 | R2) <= hb(Pr(R1 != R2))
    TV(P, Q) = sup(abs(sum(f(s) * (P[s] - Q[s]) for s in S)) for f: S -> [-1, 1])
""")

STEPS = ALGEBRA + CALCULUS + SUMS + PROBABILITY + INFORMATION + LEMMAS

# What may be done to both sides of a step.
CONTEXTS = table("""
    (_) + {num9} ;; {num9} * (_) ;; {rnd9} * (_) ;; (_) / {num9} ;; -(_) ;; (_)^2 ;; abs(_) ;; exp(_)
    log(_) ;; sqrt(_) ;; 1 / (_) ;; E[_] ;; E[_ | {given9}] ;; max(_, {num9}) ;; Pr({event9}) * (_)
    Pr(_ > 0) ;; sum(_ for $s in S) ;; sum(_ for $i in 1..n) ;; sum(P[$s] * (_) for $s in S)
    min(_ for $i in 1..{int9})
""")

# What may be miswritten in one place: a pattern, and what takes its place.
SLIPS = [
    (r"(?<=[a-z])1(?=[}:])", "2"),
    (r"(?<=[a-z])2(?=[}:])", "1"),
    (r"(?<=[a-z])\d(?=[}:])", ""),
    (r" \| \{\w+\}", ""),
    (r"\b1\.\.", "0.."),
    (r"\b1\.\.", "2.."),
    (r"\.\.n\b", "..n-1"),
    (r"\.\.n\b", "..m"),
    (r"(?<=\$s in )S", "support(P)"),
    (r"\bP\b", "Q"),
    (r" \+ ", " - "),
    (r"\^2", "^3"),
    (r"\b(?:max|sum)\(", "min("),
]

# What may be done to one side.
NUDGES = table("(_) + 1e-9 ;; (_) - 1e-9 ;; 0.999 * (_) ;; 1.001 * (_) ;; (_) / 2 ;; 2 * (_)")
