package eval

import (
	"math"
	"math/big"
	"regexp"
	"strings"
	"sync"
	"unicode"
)

// arithmetic returns nil unless x and y are numbers that have the operator.
func (t *Thread) arithmetic(op string, x, y Value) Value {
	f, xNumber := asFloat(x)
	g, yNumber := asFloat(y)
	if !xNumber || !yNumber {
		return nil
	}
	if g == 0 && (op == "/" || op == "//" || op == "%") || op == "**" && f == 0 && g < 0 {
		t.Raise("ZeroDivisionError", "division by zero")
	}
	a, xInt := asInt(x)
	b, yInt := asInt(y)
	if xInt && yInt && op == "/" && a != 0 {
		// Python rounds only the quotient, and a float cannot hold every integer.
		quotient, _ := big.NewRat(int64(a), int64(b)).Float64()
		return Float(quotient)
	}
	if xInt && yInt && op != "/" && (op != "**" || b >= 0) {
		v := t.integerOp(op, a, b)
		if strings.Contains("&|^", op) && x.Type() == "bool" && y.Type() == "bool" {
			return Bool(v != Int(0))
		}
		return v
	}
	modulo := func() float64 {
		if m := math.Mod(f, g); m != 0 && (m < 0) != (g < 0) {
			return m + g
		} else if m != 0 {
			return m
		}
		return math.Copysign(0, g)
	}
	switch op {
	case "+":
		return Float(f + g)
	case "-":
		return Float(f - g)
	case "*":
		return Float(f * g)
	case "/":
		return Float(f / g)
	case "//":
		return Float(floorDivide(f, g))
	case "%":
		return Float(modulo())
	case "**":
		if p, ok := t.power(f, g); ok {
			return Float(p)
		}
		return t.Formula("$ ** $", x, y)
	}
	return nil
}

// power reports false for a power that is no finite float, or that it cannot give to the
// last digit. [math.Pow] cannot, and each digit shows in a task's id or command.
func (t *Thread) power(base, exponent float64) (float64, bool) {
	whole, fraction := math.Modf(math.Abs(exponent))
	isFinite := math.Abs(base) <= math.MaxFloat64 && whole <= math.MaxInt32
	isComplex := base < 0 && fraction > 0
	if !isFinite || isComplex {
		return 0, false
	}
	if fraction > 0 {
		base = math.Abs(base) // the root of -0.0 has no sign
	}

	// Each bit of the exponent stands for a square of squares, or a root of roots.
	product, square, root := precise(1), precise(base), precise(base)
	for n := int(whole); n > 0; n /= 2 {
		t.Spend(objectSteps)
		if n%2 == 1 {
			product.Mul(product, square)
		}
		square.Mul(square, square)
	}
	for fraction > 0 {
		t.Spend(rootSteps)
		root.Sqrt(root)
		var bit float64
		bit, fraction = math.Modf(2 * fraction)
		if bit == 1 {
			product.Mul(product, root)
		}
	}
	if exponent < 0 {
		product.Quo(precise(1), product)
	}
	return roundClearly(product)
}

// rootSteps is the cost of the square root of a precise number.
const rootSteps = 32

// precise returns x with so many bits that the roundings within a power do not show.
func precise(x float64) *big.Float { return new(big.Float).SetPrec(192).SetFloat64(x) }

// roundClearly returns the finite float that is nearest to x. It reports false if x lies
// about halfway between two, where the C library that Python calls may choose either.
func roundClearly(x *big.Float) (float64, bool) {
	if x.IsInf() {
		return 0, false
	}
	const doubt = 0x1p-59 // about a hundredth of the gap between two floats
	margin := new(big.Float).Mul(x, big.NewFloat(doubt))
	inner, _ := new(big.Float).Sub(x, margin).Float64()
	outer, _ := new(big.Float).Add(x, margin).Float64()
	return outer, inner == outer && !math.IsInf(outer, 0)
}

// floorDivide rounds as CPython does.
func floorDivide(f, g float64) float64 {
	remainder := math.Mod(f, g)
	quotient := (f - remainder) / g
	if remainder != 0 && (remainder < 0) != (g < 0) {
		quotient--
	}
	if quotient == 0 {
		return math.Copysign(0, f/g)
	}
	floor := math.Floor(quotient)
	if quotient-floor > 0.5 {
		floor++
	}
	return floor
}

// integerOp leaves a result that needs more than 64 bits unknown.
func (t *Thread) integerOp(op string, a, b Int) Value {
	if (op == "<<" || op == ">>") && b < 0 {
		t.Raise("ValueError", "negative shift count")
	}
	small := a == Int(int32(a)) && b == Int(int32(b))
	x, y := func() *big.Int { return big.NewInt(int64(a)) }, func() *big.Int { return big.NewInt(int64(b)) }
	var exact *big.Int
	switch {
	case op == "+" && small:
		return a + b
	case op == "-" && small:
		return a - b
	case op == "*" && small:
		return a * b
	case op == "&":
		return a & b
	case op == "|":
		return a | b
	case op == "^":
		return a ^ b
	case op == ">>":
		return a >> b
	case op == "%" || op == "//" && (a != math.MinInt64 || b != -1):
		quotient, remainder := a/b, a%b
		if remainder != 0 && (remainder < 0) != (b < 0) {
			quotient, remainder = quotient-1, remainder+b
		}
		if op == "%" {
			return remainder
		}
		return quotient
	case op == "+":
		exact = new(big.Int).Add(x(), y())
	case op == "-":
		exact = new(big.Int).Sub(x(), y())
	case op == "*":
		exact = new(big.Int).Mul(x(), y())
	case op == "<<" && b < 64:
		exact = new(big.Int).Lsh(x(), uint(b))
	case op == "**" && (b < 64 || -1 <= a && a <= 1):
		exact = new(big.Int).Exp(x(), y(), nil)
	case op == "@":
		return nil
	}
	if exact != nil && exact.IsInt64() {
		return Int(exact.Int64())
	}
	return t.Formula("$ "+op+" $", a, b)
}

// parseNumber is int(s) or float(s), as kind says.
func (t *Thread) parseNumber(kind string, s Str) Value {
	t.Spend(len(s))
	text := strings.TrimSpace(string(s))
	if strings.ContainsFunc(text, func(r rune) bool { return r > unicode.MaxASCII && !unicode.IsLetter(r) }) {
		t.Unsupported("%s() of this str", kind) // Python takes the digits of any script
	}
	switch isValid := numberPatterns()[kind].MatchString(text); {
	case !isValid && kind == "int":
		t.Raise("ValueError", "invalid literal for int() with base 10: %s", Describe(s))
	case !isValid:
		t.Raise("ValueError", "could not convert string to float: %s", Describe(s))
	case strings.HasSuffix(strings.ToLower(text), "nan"):
		return Float(math.NaN())
	}
	return t.number(strings.ReplaceAll(text, "_", ""), 10, kind == "float")
}

var numberPatterns = sync.OnceValue(func() map[string]*regexp.Regexp {
	const digits = `\d+(_\d+)*`
	const decimal = `(` + digits + `(\.(` + digits + `)?)?|\.` + digits + `)(e[+-]?` + digits + `)?`
	return map[string]*regexp.Regexp{
		"int":   regexp.MustCompile(`^[+-]?` + digits + `$`),
		"float": regexp.MustCompile(`(?i)^[+-]?(` + decimal + `|inf|infinity|nan)$`),
	}
})
