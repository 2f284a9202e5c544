import contextlib

from check import show

first, *middle, (x, y) = 1, 2, 3, "ab"
a = b = [0]
a += [1]
a, c = a + [2], a
show(first, middle, x, y, a, b, c)

for n in range(9):
    if n % 2:
        continue
    if n > 4:
        break
    show(n)
else:
    show("not reached")
while n:
    n //= 2
else:
    show("done", n)

show([y for v in (1, 2, 3) if (y := v * v) > 1], y, {k: v for k in "ab" for v in range(2)})


def careful(f):
    steps = []
    try:
        steps.append(f())
    except (KeyError, IndexError):
        steps.append("lookup")
    except ValueError as error:
        steps.append(str(error))
    except Exception as error:
        steps.append(type(error).__name__)
    else:
        steps.append("else")
    finally:
        steps.append("finally")
    return steps


def fail():
    raise ValueError("no")


show([careful(f) for f in (lambda: 1, lambda: {}[0], lambda: [][0], fail, lambda: 1 / 0, lambda: missing, lambda: 1 + "")])


@contextlib.contextmanager
def bracket(name):
    show("in " + name)
    yield name.upper()
    show("out " + name)


with bracket("a") as outer, bracket("b") as inner, contextlib.suppress(KeyError):
    show(outer, inner)
    {}["absent"]
    show("not reached")


def kind(value):
    match value:
        case 0 | None:
            return "nothing"
        case [head, *tail] if tail:
            return head, tail
        case {"type": name, **rest}:
            return name, rest
        case str():
            return "text"
        case _:
            return "other"


show([kind(v) for v in (0, None, [1, 2], [1], {"type": "t", "n": 1}, "s")])
width = 6
show(f"{'é'!r:>{width}} {3.14159:.2f} {width=} {{{1000000:,}}}" "{plain}")
