import json

from check import show

show([f"rate_{10**-n}" for n in range(1, 12)])
show([0.1**n for n in range(8)], [1.5**n for n in range(-4, 5)], 2.675**12, (-2.5) ** 3, 1e16**-2)
show(2**0.5, 49**0.5, (-0.0) ** 0.5, 0.5**2000, 10**3.0, 10**-2.5, 1000 ** (1 / 3))
show(9007199254740993 / 100, 2 / 9007199254740993, 0 / -5, -7 / 2)
show(json.dumps("~\x7f"), "none" % [], "none" % range(3))
