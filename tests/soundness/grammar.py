"""Templates for random expressions and declarations, over the whole notation.

`{num}` is a hole for an expression of that sort. Holes with the same digit, as in `{num1}`, get the same
text. `{num1:int=$i}` may use `$i` wherever an `int` fits. `$s`, `$i` and `$u` are bound variables.

num   a number            rnd    a random number     var    any random variable or tuple
int   an integer          ri     a random integer    law    a distribution on S
s, t  members of S, T     rs     a random member of S
one   a function of x
cond  a fixed condition   event  a random one        given  what follows a bar: variables, or events
"""


def table(text):
    """Alternatives, one to a line or parted by double semicolons."""
    return [each.strip() for line in text.strip().splitlines() for each in line.split(";;")]


# Some bound names hide declared ones of the same sort.
BOUND = {"s": "sra", "r": "rsa", "t": ["t", "t'"], "i": "iijn", "j": "jkim", "u": "uvx"}

# Each name's possible declarations, which use only the names before it.
DECLARATIONS = {
    "S": ["set S"] * 8 + table("set S = {0, 1} ;; set S = {0, 1} ;; set S = {0} ;; set S = {2, 0, 1}"),
    "T": table("set T"),
    "n": table("integer n >= 1 ;; integer n >= 0 ;; integer n >= 0 ;; integer n ;; integer n in 1..3"),
    "m": table("""
        integer m >= 0 ;; integer m in 0..n ;; integer m > 1 ;; integer m in [-1, 2]
        integer m in {0, 2}"""),
    "x": table("real x ;; real x ;; real x >= 0 ;; real x > 0 ;; real x in [0, 1] ;; real x in [-1, 1)"),
    "y": table("real y ;; real y in [0, inf) ;; real y in (0, 1] ;; real y in [x, inf) ;; real y <= 0"),
    "p": ["real p in [0, 1]"] * 3 + table("real p in (0, 1) ;; real p in [0, 1/2] ;; real p in {0, 1/2, 1}"),
    "w": table("real w[s] for s in S ;; real w[s] in [0, 1] for s in S ;; function w: S -> (0, inf)"),
    "a": table("let a = argmin(0 for s in S) ;; let a = argmax(w[s] for s in S)"),
    "z": table("""
        real z[i] for i in 1..n ;; real z[i] >= 0 for i in 0..n ;; real z[i] > 0 for i in 1..n+1
        real z[i] in [0, i] for i in 0..n if i != 2 ;; let z[i] = {one} * i for i in 1..m"""),
    "g": table("function g: S -> S"),
    "k": table("function k: S -> T"),
    "c": table("function c: S × T -> [0, 1] ;; real c[s,t] for s in S, t in T"),
    "phi": table("convex function phi on (-inf, inf) ;; concave function phi on [0, inf)"),
    "P": table("distribution P on S"),
    "Q": table(
        "distribution Q on S ;; distribution Q on S ;; distribution Q[s] = p*P[s] + (1-p)/size(S) for s in S"
    ),
    "K": table("distribution K[s] on S for s in S"),
    "R": table("distribution R[s] on T for s in S"),
    "U": table("random U in S ;; random U in S ;; random U ~ P ;; random U ~ uniform(S)"),
    "X": table("random X ;; random X ;; random X in [0, 1] ;; random X > 0 ;; random X ~ bernoulli(p)"),
    "V": table("""
        random V in S ;; random V in S ;; random V ~ K[U] ;; random V ~ law(U) ;; random V ~ law(U | X)
        let V = g(U) ;; random V ~ {law} ;; random V ~ uniform(support(U))"""),
    "W": table("random W in T ;; random W ~ R[U] ;; let W = k(U)"),
    "Y": table("random Y ;; random Y ;; random Y >= 0 ;; random Y ~ bernoulli(X) ;; random Y in {0, 1}"),
    "Z": table("""
        random Z ;; random Z ;; random Z ;; random Z in [-1, 1] ;; let Z = {rnd} ;; let Z = {rnd}
        random Z in [x, 1) ;; random Z ~ law(X | Y) ;; random Z ~ law({rnd} | {event})"""),
    "N": table("random N in 1..n ;; random N ~ uniform(1..n) ;; random N in {0, 1, 2}"),
    "L": table("""
        random L[s] for s in S ;; random L[s] in [0, 1] for s in S
        random L[s] ~ bernoulli(P[s]) for s in S"""),
    "B": [
        *table("random B[i] for i in 1..n ;; random B[i] for i in 1..n ;; random B[i] >= 0 for i in 0..n"),
        *table("random B[i] ~ bernoulli(p) for i in 1..n"),
        "for i in 1..n:\n  random B[i] ~ bernoulli(1 / (2 + sum(B[j] for j in 1..i-1)))",
        "for i in 1..n:\n  random C[i] ~ law(X | B[1..i-1])\n  let B[i] = ind(C[i] = X)",
    ],
    "O": [
        "random O[i,j] for i in 1..n, j in 1..2",
        "random O[i,j] ~ bernoulli(p) for i in 1..n, j in 1..2",
        "random O[i,j] in {0, 1} for i in 1..n, j in 1..i",
    ],
    "J": [
        "random J[i] in S for i in 0..n",
        "random J[0] ~ P\nfor i in 1..n:\n  random J[i] ~ K[J[i-1]]",
        "random J[0] in S\nfor i in 1..n:\n  let J[i] = g(J[i-1])",
    ],
    "A": table("set A[i] = 0..i for i in 1..n ;; set A[i] = support(X * i) for i in 0..2"),
    "q": table("let q[i] = law(U | X <= i) for i in 0..n ;; let q[i] = law(V | Y = i) for i in 0..1"),
    "b": [
        "let b[i] = {num:int=i} for i in 1..n",
        "let b[0] = {num}\nfor i in 1..n:\n  let b[i] = {num:num=b[i-1]}",
    ],
    "d": table("let d = {num}"),
    "h": table("let h[s] = {num:s=s} for s in S ;; let h[s] = H({var} | U = s) for s in S"),
    "M": table("real M[s,r] for s, r in S ;; let M[s,r] = {num:s=s,s=r} for s, r in S"),
}

LEAVES = {
    "num": table("0 ;; 1 ;; 2 ;; (1/2) ;; x ;; x ;; x ;; y ;; y ;; p ;; d ;; n ;; e ;; inf ;; size(S) ;; pi"),
    "one": table("x ;; x ;; x ;; x ;; (1 + x) ;; (1 - x) ;; 1 ;; 2 ;; (1/2) ;; e"),
    "int": table("0 ;; 1 ;; 1 ;; 2 ;; n ;; n ;; n ;; m"),
    "rnd": table("X ;; X ;; Y ;; Y ;; Z"),
    "ri": table("N"),
    "var": table("X ;; Y ;; Z ;; U ;; V"),
    "s": table("a"),
    "t": table("argmin(0 for t in T)"),
    "rs": table("U ;; V"),
    "law": table("P ;; P ;; Q ;; Q ;; law(U) ;; law(V) ;; uniform(S)"),
    "rel": table("= ;; = ;; <= ;; <= ;; >= ;; >= ;; < ;; > ;; !="),
}


def _arithmetic(sort):
    forms = """
        (@ + @) ;; (@ - @) ;; (@ * @) ;; (@ * @) ;; (@ / @) ;; (-@) ;; (@^2)
        (@^{int}) ;; (@^(-1)) ;; (@^{num})
        log(@) ;; log(@) ;; sqrt(@) ;; exp(@) ;; abs(@) ;; min(@, @) ;; max(@, @) ;; phi(@) ;; ({num} * @)
        sum({#:s=$s} for $s in S) ;; sum({#:int=$i} for $i in {int}..{int}) ;; sum({#:int=$i} for $i in 1..n)
        prod({#:int=$i} for $i in 1..{int}) ;; max({#:s=$s} for $s in S) ;; min({#:int=$i} for $i in 1..{int})
        sum({#:s=$s} for $s in support({rs})) ;; sum({#:s=$s} for $s in S if {cond:s=$s})
    """
    return table(forms.replace("@", "{#}").replace("#", sort))


BRANCHES = {
    "num": _arithmetic("num")
    + table("""
        w[{s}] ;; w[{s}] ;; z[{int}] ;; z[{int}] ;; h[{s}] ;; P[{s}] ;; Q[{s}] ;; K[{s}][{s}] ;; c[{s}, {t}]
        hb({num}) ;; log2({num}) ;; ln({num}) ;; floor({num}) ;; ceil({num}) ;; ind({cond})
        factorial({int}) ;; binomial({int}, {int}) ;; trace(M) ;; rank(M) ;; frobenius(M) ;; M[{s}, {s}]
        E[{rnd}] ;; E[{rnd}] ;; E[{rnd} | {event}] ;; Var[{rnd}] ;; Var[{rnd} | {event}] ;; Cov[{rnd}, {rnd}]
        Pr({event}) ;; Pr({event}) ;; Pr({event}, {event}) ;; Pr({event} | {event}) ;; size(support({var}))
        H({var}) ;; H({var}, {var}) ;; H({var} | {given}) ;; H({law}) ;; I({var}; {var})
        I({var}; {var} | {given}) ;; I({var}; {var}; {var}) ;; KL({law} || {law}) ;; KL({law} || {law})
        TV({law}, {law}) ;; KL(law({rnd}) || law({rnd})) ;; TV(law({rnd} | {event}), bernoulli({num}))
        sum({num:num=$u} for $u in support({rnd})) ;; sum({num:s=$s,t=$t} for $s in S, $t in T)
        min({num:s=$s} for $s in S if {cond:s=$s}) ;; sum({num:s=$s} for $s in support({law}))
        sup(p * $u + y for $u in [0, 1]) ;; inf(abs($u - y) for $u in (-1, 2])
        sup(min($u, y) for $u in (0, 1))
        sup(abs(sum(f(s) * (P[s] - Q[s]) for s in S)) for f: S -> [0, 1]) ;; sup({num:s=$s} for $s in S)
        inf(sum(f(s) * w[s] for s in S) for f: S -> [-1, 1]) ;; log10({num}) ;; (2 H({var})) ;; R[{s}][{t}]
        H(law({var}, {var})) ;; KL(law({rs}, {rnd}) || law({rs}, {rnd})) ;; KL(R[{s}] || law(W))
        law({rnd})[{num}] ;; bernoulli({num})[{int}] ;; uniform(1..{int})[{int}] ;; size({int}..{int})
        I({var}; {var}; {var} | {given}) ;; Cov[{rnd}, {rnd} | {event}] ;; H(bernoulli({num}))
        sum({num:int=$i} for $i in {2, 0}) ;; sum({num:int=$i} for $i in 1..n if {cond:int=$i})
        b[{int}] ;; b[{int}] ;; size(A[{int}]) ;; sum({num:num=$u} for $u in A[{int}]) ;; q[{int}][{s}]
        prod({num:s=$s} for $s in S) ;; min({num}, {num}, {num})
        argmin({num:int=$i} for $i in 0..{int})"""),
    "rnd": _arithmetic("rnd")
    + table("""
        {num} ;; {ri} ;; w[{rs}] ;; h[{rs}] ;; P[{rs}] ;; K[{rs}][{rs}] ;; z[{ri}] ;; L[{s}] ;; L[{rs}]
        B[{int}] ;; B[{int}] ;; B[{ri}] ;; ind({event}) ;; ind({event}) ;; floor({rnd})
        E[{rnd} | {var}] ;; E[{rnd} | {given}] ;; Var[{rnd} | {given}] ;; Pr({event} | {given})
        Cov[{rnd}, {rnd} | {var}] ;; sum({rnd:int=$i} for $i in 1..{ri}) ;; law({rs} | {var})[{rs}]
        sum({rnd:s=$s} for $s in S if {event:s=$s}) ;; KL(law({rs} | {var}) || {law}) ;; H(K[{rs}])
        O[{int}, {int}] ;; c[{rs}, W] ;; TV(K[{rs}], law({rs} | {given})) ;; hb({rnd}) ;; M[{rs}, {rs}]"""),
    "one": table("""
        ({one} + {one}) ;; ({one} - {one}) ;; ({one} * {one}) ;; ({one} / {one}) ;; ({one}^2) ;; ({one}^3)
        log({one}) ;; exp({one}) ;; exp(-{one}) ;; sqrt({one}) ;; abs({one}) ;; hb({one}) ;; ({one}^{one})
        (x * log({one})) ;; min({one}, {one}) ;; ({one}^(1/3))"""),
    "int": table("({int} + 1) ;; ({int} - 1) ;; ({int} - {int}) ;; (2 * {int}) ;; size(S) ;; (-1)"),
    "ri": table("({ri} - 1) ;; ind({event}) ;; argmax({rnd:int=$i} for $i in 1..{int})"),
    "var": table("""
        {rnd} ;; {rs} ;; ({var}, {var}) ;; ({var}, {var}) ;; B[1..{int}] ;; B[{int}..n] ;; B[{int}]
        ({rnd:s=$s} for $s in S) ;; W ;; O[{int}, 1..{int}] ;; O[1..{int}, 1] ;; J[0..{int}]"""),
    "s": table("g({s}) ;; argmin({num:s=$s} for $s in S) ;; argmax({num:s=$s} for $s in S)"),
    "t": table("k({s}) ;; argmax(c[{s}, $t] for $t in T)"),
    "rs": table(
        "g({rs}) ;; J[{int}] ;; argmin({rnd:s=$s} for $s in S) ;; argmax(E[L[$s] | {var}] for $s in S)"
    ),
    "law": table("K[{s}] ;; law({rs}) ;; law({rs} | {event}) ;; q[{int}]"),
    "cond": table("""
        {num} {rel} {num} ;; {num} {rel} 0 ;; {s} = {s} ;; {s} != {s} ;; {int} {rel} {int}
        {num} in (0, 1] ;; (not {num} {rel} {num}) ;; 0 < {num} <= 1 ;; {int} in 1..{int}"""),
    "event": table("""
        {rnd} {rel} {num} ;; {rnd} {rel} {rnd} ;; {rnd} {rel} 0 ;; {rs} = {s} ;; {rs} = {s} ;; {rs} != {rs}
        ({rnd} {rel} 0 or {rs} = {s}) ;; ({rnd} {rel} 1 and {rnd} {rel} 0) ;; (not {rnd} {rel} {num})
        {rnd} in [0, 1) ;; ({rs}, {rnd}) = ({s}, {num}) ;; 0 <= {rnd} < {num} ;; {rnd} not in {0, 1}
        {rs} in support({law}) ;; W = {t}"""),
    "given": table("{var} ;; {var} ;; {var}, {var} ;; {event} ;; {event} ;; {var}, {event}"),
}

ASSUMPTIONS = table("""
    {cond} ;; {cond} ;; {event} ;; {num} {rel} 0 ;; independent({var}, {var})
    independent({var}, {var} | {given})
    independent(X, Y) ;; independent(X, Y, Z) ;; X -> Y -> Z ;; {var} -> {var} -> {var} ;; X -> U -> Y -> Z
    H({var} | {var}) = 0 ;; Q[s] > 0 for s in S ;; independent(B[i] for i in 1..n) ;; size(S) >= 2
    {num:s=s} {rel} {num:s=s} for s in S ;; {num:int=i} {rel} 0 for i in 1..{int} ;; Pr({event}) > 0
    {law} = {law} ;; {num:s=s} {rel} 0 for s in S if {cond:s=s}""")
