package jinja

import (
	"cmp"
	"math"
	"math/big"
	"slices"
	"strings"
)

func (r *renderer) unary(op string, v value) value {
	f, isFloat := v.(float64)
	switch {
	case op == "not":
		return !r.truth(v)
	case isFloat && op == "-":
		return -f
	case isFloat:
		return f
	}
	return r.intOperation(op, 0, r.integer(v))
}

func (r *renderer) binary(op string, a, b value) value {
	if format, ok := a.(string); ok && op == "%" {
		return r.percent(format, b)
	}
	r.defined(a)
	r.defined(b)
	x, aIsInt := asInt(a)
	y, bIsInt := asInt(b)
	switch {
	case op == "**" && isNumber(a) && isNumber(b):
		return r.power(a, b)
	case aIsInt && bIsInt && op == "/":
		if y == 0 {
			r.failf("division by zero")
		}
		quotient, _ := big.NewRat(x, 1).Quo(big.NewRat(x, 1), big.NewRat(y, 1)).Float64()
		return math.Copysign(quotient, float64(x)*float64(y))
	case aIsInt && bIsInt:
		return r.intOperation(op, x, y)
	case isNumber(a) && isNumber(b):
		return r.finite(r.floatOperation(op, r.float(a), r.float(b)))
	case is[markup](a) || is[markup](b):
		r.refusef("%s on the result of tojson, escape or safe (join text with ~)", op)
	case op == "*" && aIsInt:
		return r.repeat(plain(b), x)
	case op == "*" && bIsInt:
		return r.repeat(plain(a), y)
	case op == "+" && typeName(a) == typeName(b):
		switch a := plain(a).(type) {
		case string:
			r.reserve(len(a) + len(b.(string)))
			return a + b.(string)
		case *list:
			return &list{r.concat(a.items, b.(*list).items)}
		case tuple:
			return tuple(r.concat(a, plain(b).(tuple)))
		}
	}
	r.failf("%s does not work on a %s and a %s", op, typeName(a), typeName(b))
	return nil
}

func (r *renderer) concat(a, b []value) []value {
	r.spend(len(a) + len(b))
	return slices.Concat(a, b)
}

func (r *renderer) repeat(v value, times int64) value {
	n := int(max(0, min(times, math.MaxInt32)))
	repeated := func(items []value) []value {
		r.spend(n * len(items))
		if len(items) == 0 {
			return nil
		}
		return slices.Repeat(items, n)
	}
	switch v := v.(type) {
	case string:
		r.reserve(n * len(v))
		return strings.Repeat(v, n)
	case *list:
		return &list{repeated(v.items)}
	case tuple:
		return tuple(repeated(v))
	}
	r.failf("a %s cannot be multiplied", typeName(v))
	return nil
}

func (r *renderer) intOperation(op string, x, y int64) int64 {
	var result int64
	var overflow bool
	switch op {
	case "+":
		result = x + y
		overflow = result > x != (y > 0)
	case "-":
		result = x - y
		overflow = result < x != (y > 0)
	case "*":
		result = x * y
		overflow = x != 0 && (result/x != y || x == -1 && y == math.MinInt64)
	default:
		if y == 0 {
			r.failf("division by zero")
		}
		quotient, remainder := x/y, x%y
		if remainder != 0 && remainder < 0 != (y < 0) { // Python rounds down, and Go toward zero
			quotient, remainder = quotient-1, remainder+y
		}
		if op == "%" {
			return remainder
		}
		result, overflow = quotient, x == math.MinInt64 && y == -1
	}
	if overflow {
		r.refusef("a whole number beyond 64 bits")
	}
	return result
}

func (r *renderer) floatOperation(op string, x, y float64) float64 {
	switch {
	case op == "+":
		return x + y
	case op == "-":
		return x - y
	case op == "*":
		return x * y
	case y == 0:
		r.failf("division by zero")
	case op == "/":
		return x / y
	}
	remainder := math.Mod(x, y)
	quotient := (x - remainder) / y
	if remainder == 0 {
		remainder = math.Copysign(0, y)
	} else if remainder < 0 != (y < 0) {
		quotient, remainder = quotient-1, remainder+y
	}
	switch floor := math.Floor(quotient); {
	case op == "%":
		return remainder
	case quotient == 0:
		return math.Copysign(0, x/y)
	case quotient-floor > 0.5:
		return floor + 1
	default:
		return floor
	}
}

// power computes exactly and rounds once, because math.Pow can differ from
// Python in the last digit.
func (r *renderer) power(a, b value) value {
	base, exponent := r.float(a), r.float(b)
	switch {
	case math.Signbit(base): // Jinja2's answer depends on whether the base is a constant
		r.refusef("a power of a negative number")
	case exponent == 0.5:
		return math.Sqrt(base)
	case exponent != math.Trunc(exponent) || math.Abs(exponent) > 1024:
		r.refusef("the exponent %s", r.str(b))
	case base == 0 && exponent < 0:
		r.failf("division by zero")
	}
	n := int(math.Abs(exponent))
	r.spend(n * bytesPerStep)
	if x, whole := asInt(a); whole && !is[float64](b) && exponent >= 0 {
		result := int64(1)
		for range n {
			result = r.intOperation("*", result, x)
		}
		return result
	}
	const precision = 256
	result := big.NewFloat(1).SetPrec(precision)
	for range n {
		result.Mul(result, big.NewFloat(base))
	}
	if exponent < 0 {
		result.Quo(big.NewFloat(1), result)
	}
	f, _ := result.Float64()
	return r.finite(f)
}

func (r *renderer) compare(op string, a, b value) bool {
	switch op {
	case "==":
		return r.equal(a, b)
	case "!=":
		return !r.equal(a, b)
	case "in":
		return r.contains(b, a)
	case "not in":
		return !r.contains(b, a)
	case "<":
		return r.order(a, b) < 0
	case "<=":
		return r.order(a, b) <= 0
	case ">":
		return r.order(a, b) > 0
	}
	return r.order(a, b) >= 0
}

func (r *renderer) equal(a, b value) bool {
	r.enter()
	defer r.leave()
	r.spend(1)
	if isNumber(a) && isNumber(b) {
		return r.order(a, b) == 0
	}
	if is[*view](a) || is[*numbers](a) || is[*function](a) || is[*hostFunction](a) {
		r.refusef("comparing a %s", typeName(a))
	}
	switch a := plain(a).(type) {
	case *undefined:
		return is[*undefined](b)
	case string:
		r.reserve(len(a))
		b, ok := asText(b)
		return ok && a == b
	case *list:
		b, ok := b.(*list)
		return ok && slices.EqualFunc(a.items, b.items, r.equal)
	case tuple:
		b, ok := plain(b).(tuple)
		return ok && slices.EqualFunc(a, b, r.equal)
	case *dict:
		b, ok := b.(*dict)
		if !ok || a.len() != b.len() {
			return false
		}
		for i, key := range a.keys {
			if other, ok := r.get(b, key); !ok || !r.equal(a.values[i], other) {
				return false
			}
		}
		return true
	}
	return a == b
}

func (r *renderer) order(a, b value) int {
	r.enter()
	defer r.leave()
	r.spend(1)
	a = plain(r.defined(a))
	b = plain(r.defined(b))
	switch {
	case isNumber(a) && isNumber(b):
		return r.orderNumbers(a, b)
	case is[string](a) && is[string](b):
		return strings.Compare(r.text(a), r.text(b))
	case is[*list](a) && is[*list](b), is[tuple](a) && is[tuple](b):
		x, _ := r.sequence(a)
		y, _ := r.sequence(b)
		for i := range min(len(x), len(y)) {
			if !r.equal(x[i], y[i]) {
				return r.order(x[i], y[i])
			}
		}
		return cmp.Compare(len(x), len(y))
	}
	r.failf("a %s and a %s have no order", typeName(a), typeName(b))
	return 0
}

func (r *renderer) orderNumbers(a, b value) int {
	x, aIsInt := asInt(a)
	y, bIsInt := asInt(b)
	switch {
	case aIsInt && bIsInt:
		return cmp.Compare(x, y)
	case aIsInt:
		return new(big.Float).SetInt64(x).Cmp(big.NewFloat(r.float(b)))
	case bIsInt:
		return -r.orderNumbers(b, a)
	}
	return cmp.Compare(r.float(a), r.float(b))
}

func (r *renderer) contains(container, item value) bool {
	if v, ok := container.(*view); ok && v.kind == "keys" {
		container = v.dict
	}
	switch container := plain(container).(type) {
	case string:
		return strings.Contains(r.text(container), r.text(item))
	case *dict:
		_, found := r.get(container, item)
		return found
	}
	_, found := keep(r.iterate(container), func(v value) bool { return r.equal(v, item) })()
	return found
}
