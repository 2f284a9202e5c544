import functools
import itertools
import operator

from check import show


def every(a, /, b, c=3, *rest, d, e=5, **more):
    return a, b, c, rest, d, e, more


show(every(1, 2, d=4), every(*range(5), **{"d": 0, "a": 1}))
show([f() for f in [lambda: i for i in range(3)]], [f() for f in [lambda i=i: i for i in range(3)]])


def counter():
    count = 0

    def bump(by=1):
        nonlocal count
        count += by
        return count

    return bump


bump = counter()
show(bump(), bump(5), counter()())


def collect(item, into=[]):
    into.append(item)
    return into


show(collect(1), collect(2), collect(3, []))
total = 0


def add(n):
    global total
    total += n


add(2), add(3)
show(total)


def tagged(tag):
    def decorate(f):
        @functools.wraps(f)
        def wrapper(*args, **kwargs):
            return tag, f(*args, **kwargs)

        return wrapper

    return decorate


@tagged("outer")
@tagged("inner")
def double(x):
    """Doubles."""
    return 2 * x


show(double(2), double.__name__, double.__doc__)
show(functools.partial(every, 1, d=2)(0, e=3), functools.reduce(operator.iadd, [[1], [2]], []))


def evens(limit):
    for n in itertools.count():
        if n >= limit:
            return
        if n % 2 == 0:
            yield n
    yield "never"


def both():
    yield from evens(3)
    yield "end"


lazy = (n * n for n in evens(7))
show(next(lazy), list(lazy), list(lazy), list(both()))
show(list(itertools.chain("ab", [1])), list(itertools.product("ab", (1, 2))), list(itertools.pairwise("abc")))


def fib(n):
    return n if n < 2 else fib(n - 1) + fib(n - 2)


show(fib(12))
globals()["made_" + "up"] = 7
show(made_up, "made_up" in globals())
