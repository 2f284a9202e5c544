from check import show

seen = list(range(40)) + [("a", 1), None, "b"]
show(39 in seen, 40 in seen, ("a", 1) in seen, ("a", 2) in seen, None in seen, 3.0 in seen, True in seen, ("a", True) in seen)
seen.append(40)
seen += [41.0, 42, [43]]
show(40 in seen, 41 in seen, 42 in seen, 43 in seen, [43] in seen)
seen.remove(5)
seen[0] = "first"
seen.insert(1, "second")
show(5 in seen, 0 in seen, "first" in seen, "second" in seen, seen.pop(), [43] in seen)
del seen[:10]
show("first" in seen, 20 in seen)
seen *= 0
seen.extend(range(100, 150))
show(20 in seen, 120 in seen)

stem = "x" * 300 + "y"
left, right = stem + "left", stem + "rite"
longer, other = left + "1", right + "2"
again = left + "3"
show(stem[-3:], left[-6:], right[-6:], longer[-6:], other[-6:], again[-6:], f"{longer}!"[-6:], longer[-6:])
