package python

import (
	"math"
	"math/bits"
	"strconv"
	"strings"
	"unicode"
)

// TooLarge represents a number that overflows 64 bits.
var TooLarge = Unknown{"python.unknown.too_large"}

// maxExactFloatInt is the bound up to which float64 represents every integer exactly.
const maxExactFloatInt = 1 << 53

// Add returns a + b. It raises TooLarge on overflow.
func Add(a, b int) int {
	sum := a + b
	if (sum > a) != (b > 0) || sum == math.MinInt64 {
		TooLarge.Raise()
	}
	return sum
}

// Multiply returns a * b. It raises TooLarge on overflow.
func Multiply(a, b int) int {
	if high, low := bits.Mul64(uint64(Abs(a)), uint64(Abs(b))); high != 0 || low > math.MaxInt64 {
		TooLarge.Raise()
	}
	return a * b
}

// Abs returns abs(n).
func Abs(n int) int { return max(n, -n) }

// DivMod returns divmod(a, b): the remainder has the sign of b.
func DivMod(a, b int) (quotient, remainder int) {
	if b == 0 {
		Raise("python.division_by_zero")
	}
	quotient, remainder = a/b, a%b
	if remainder != 0 && (remainder < 0) != (b < 0) {
		return quotient - 1, remainder + b
	}
	return quotient, remainder
}

// Divide returns a / b as a float. It raises TooLarge if the conversion of a or b could change the result.
func Divide(a, b int) float64 {
	if b != 0 && a%b == 0 && a != 0 {
		return float64(a / b)
	}
	if max(Abs(a), Abs(b)) > maxExactFloatInt {
		TooLarge.Raise()
	}
	if b == 0 {
		Raise("python.division_by_zero")
	}
	return float64(a) / float64(b)
}

// DivideRounding returns a / b rounded to the nearest integer, ties to even.
func DivideRounding(a, b int) int {
	quotient, remainder := DivMod(a, b)
	if excess := Abs(remainder) - Abs(b-remainder); excess > 0 || excess == 0 && quotient&1 == 1 {
		return quotient + 1
	}
	return quotient
}

// Truncate returns int(f).
func Truncate(thread *Thread, f float64) int {
	if math.IsNaN(f) || math.IsInf(f, 0) {
		RaiseBadValue(thread, "int", f)
	}
	if math.Abs(f) >= math.MaxInt64 {
		TooLarge.Raise()
	}
	return int(f)
}

func applyIntOperator(thread *Thread, operator string, a, b int) Value {
	switch operator {
	case "+":
		return Add(a, b)
	case "-":
		return Add(a, -b)
	case "*":
		return Multiply(a, b)
	case "//":
		quotient, _ := DivMod(a, b)
		return quotient
	case "%":
		_, remainder := DivMod(a, b)
		return remainder
	case "/":
		return Divide(a, b)
	case "**":
		if b >= 0 {
			return computeIntPower(a, b)
		}
	case "&", "|", "^", "<<", ">>":
		return NotImplemented
	}
	return applyFloatOperator(thread, operator, float64(a), float64(b))
}

func computeIntPower(base, exponent int) int {
	power := 1
	for ; exponent > 0; exponent >>= 1 {
		if exponent&1 == 1 {
			power = Multiply(power, base)
		}
		if exponent > 1 {
			base = Multiply(base, base)
		}
	}
	return power
}

func applyFloatOperator(thread *Thread, operator string, a, b float64) Value {
	switch operator {
	case "+":
		return a + b
	case "-":
		return a - b
	case "*":
		return a * b
	case "**":
		return computeFloatPower(thread, a, b)
	case "/", "//", "%":
		if b == 0 {
			Raise("python.division_by_zero")
		}
	default:
		return nil
	}
	if operator == "/" {
		return a / b
	}
	remainder := math.Mod(a, b)
	quotient := (a - remainder) / b
	if remainder == 0 {
		remainder = math.Copysign(0, b)
	} else if (remainder < 0) != (b < 0) {
		quotient, remainder = quotient-1, remainder+b
	}
	if operator == "%" {
		return remainder
	}
	return math.Copysign(math.Round(quotient), a/b)
}

// computeFloatPower returns base ** exponent where C's pow rounds correctly, and otherwise an Unknown. Go's math.Pow
// can differ from pow in the last digit.
func computeFloatPower(thread *Thread, base, exponent float64) Value {
	switch {
	case base == 0 && exponent < 0:
		return Raise("python.division_by_zero")
	case exponent == 0.5 && base >= 0:
		return math.Sqrt(base)
	case exponent != math.Trunc(exponent) || math.Abs(exponent) > 1024:
		return NotImplemented
	}
	high, low := 1.0, 0.0 // Double-double arithmetic: high + low has twice the precision of a float64.
	for range int(math.Abs(exponent)) {
		product := float64(high * base)
		high, low = product, math.FMA(high, base, -product)+low*base
	}
	thread.AddSteps(int(math.Abs(exponent)) / 8)
	if magnitude := math.Abs(high); base != 0 && !(magnitude > 1e-280 && magnitude < 1e280) {
		return TooLarge
	}
	if exponent >= 0 {
		return high + low
	}
	inverse := 1 / high
	return inverse + inverse*(math.FMA(-inverse, high, 1)-inverse*low)
}

// Round returns round(v, digits).
func Round(v Value, digits int) Value {
	if integer, ok := TryInt(v); ok {
		unit := computeIntPower(10, max(-digits, 0))
		return Multiply(DivideRounding(integer, unit), unit)
	}
	f := AsFloat(v)
	if digits < 0 {
		unit := float64(computeIntPower(10, -digits))
		return math.RoundToEven(f/unit) * unit
	}
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(f, 'f', min(digits, 340), 64), 64)
	return rounded
}

// normalizeNumber prepares text for strconv. It returns "" if text has an underscore at an invalid position.
func normalizeNumber(text string) string {
	text = strings.ToLower(strings.TrimFunc(text, IsSpace))
	for i, r := range text {
		if r > unicode.MaxASCII && unicode.IsDigit(r) {
			NotImplemented.Raise()
		}
		if r == '_' && (i == 0 || i == len(text)-1 || strings.ContainsAny(text[i-1:i]+text[i+1:i+2], "_.+-")) {
			return ""
		}
	}
	return strings.ReplaceAll(text, "_", "")
}

// ParseInt returns int(text, base), and reports whether text is valid.
func ParseInt(text string, base int) (int, bool) {
	text = normalizeNumber(text)
	digits := strings.TrimLeft(text, "+-")
	if len(digits) > 2 && digits[0] == '0' {
		prefixIndex := strings.IndexByte("box", digits[1])
		if prefixIndex >= 0 && (base == 0 || base == []int{2, 8, 16}[prefixIndex]) {
			base = 0
		} else if base == 0 {
			return 0, false
		}
	}
	integer, err := strconv.ParseInt(text, base, 64)
	if err != nil && integer != 0 || integer == math.MinInt64 {
		TooLarge.Raise()
	}
	return int(integer), err == nil
}

// ParseFloat returns float(text), and reports whether text is valid.
func ParseFloat(text string) (float64, bool) {
	text = normalizeNumber(text)
	float, err := strconv.ParseFloat(text, 64)
	return float, (err == nil || float != 0) && !strings.Contains(text, "x")
}

func formatFloatRepr(thread *Thread, f float64) string {
	if magnitude := math.Abs(f); magnitude != 0 && !(magnitude >= 1e-4 && magnitude < 1e16) {
		return formatFloatDigits(thread, f, 'e', -1)
	}
	text := formatFloatDigits(thread, f, 'f', -1)
	if !strings.Contains(text, ".") {
		return text + ".0"
	}
	return text
}

// formatFloatDigits is strconv.FormatFloat with Python's spelling of infinity and NaN.
func formatFloatDigits(thread *Thread, f float64, format byte, precision int) string {
	thread.CheckTextSize(precision)
	return strings.ToLower(strings.TrimPrefix(strconv.FormatFloat(f, format, precision, 64), "+"))
}

func evalNumberMember(thread *Thread, v Value, a *Args) Value {
	switch a.Name {
	case "real", "numerator", "conjugate":
		return ApplyUnary(thread, "+", v)
	case "imag":
		if _, isFloat := v.(float64); isFloat {
			return 0.0
		}
		return 0
	case "denominator":
		return 1
	case "bit_length":
		return bits.Len64(uint64(Abs(AsInt(v))))
	case "is_integer":
		return math.Mod(AsFloat(v), 1) == 0
	}
	return nil
}
