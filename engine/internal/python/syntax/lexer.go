package syntax

import (
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// TokenKind is the class of a Token.
type TokenKind uint8

// The token kinds.
const (
	End      TokenKind = iota // the end of the source, with empty Text, or the closing delimiter of a Jinja tag
	Word                      // a name or a keyword
	Number                    // Text is the source text
	String                    // Text includes the prefix and the quotes
	Operator                  // includes brackets
	Newline                   // Python only: the end of a logical line
	Invalid                   // an invalid character, or an unterminated string
)

// Token is a lexical token.
type Token struct {
	Kind TokenKind
	Text string
	Span Span
}

var longOperators = [...][]string{
	Python:  strings.Fields("**= //= >>= <<= ... ** // == != <= >= << >> := -> += -= *= /= %= &= |= ^= @="),
	Jinja:   strings.Fields("** // == != <= >="),
	Lenient: nil,
}

type lexer struct {
	source       string
	offset       int
	dialect      Dialect
	closer       string
	bracketDepth int
}

// Tokenize returns the tokens of source from the offset from, up to and including an End token. In Jinja that token is
// closer ("}}" or "%}") with any whitespace control sign. Invalid input produces Invalid tokens.
func Tokenize(source string, from int, dialect Dialect, closer string) []Token {
	l := lexer{source: source, offset: from, dialect: dialect, closer: closer}
	var tokens []Token
	if dialect == Python { // The whole source is tokenized, so the count can be estimated.
		tokens = make([]Token, 0, (len(source)-from)/6+4)
	}
	for {
		l.skipWhitespace()
		kind, length := l.scanToken(source[l.offset:])
		tokens = append(tokens, Token{kind, source[l.offset : l.offset+length], Span{l.offset, l.offset + length}})
		l.offset += length
		if kind == End {
			return tokens
		}
	}
}

func (l *lexer) skipWhitespace() {
	for l.offset < len(l.source) {
		rest := l.source[l.offset:]
		if rest[0] == ' ' {
			l.offset++
			continue
		}
		r, size := utf8.DecodeRuneInString(rest)
		switch python := l.dialect == Python; {
		case python && r == '\n' && l.bracketDepth == 0:
			return
		case l.dialect != Jinja && r == '#':
			comment, _, _ := strings.Cut(rest, "\n")
			size = len(comment)
		case python && (strings.HasPrefix(rest, "\\\n") || strings.HasPrefix(rest, "\\\r\n")):
			size = strings.IndexByte(rest, '\n') + 1
		case !unicode.IsSpace(r):
			return
		}
		l.offset += size
	}
}

func (l *lexer) scanToken(rest string) (TokenKind, int) {
	if rest == "" {
		return End, 0
	}
	if length := l.measureCloser(rest); length > 0 {
		return End, length
	}
	r, size := utf8.DecodeRuneInString(rest)
	switch {
	case r == '\n':
		return Newline, 1
	case r == '"' || r == '\'':
		return l.scanString(rest, 0)
	case isDigit(rest, 0) || l.dialect != Jinja && r == '.' && isDigit(rest, 1):
		return Number, l.measureNumber(rest)
	case r == '_' || unicode.IsLetter(r):
		length := measureName(rest)
		if l.dialect == Python && length <= 2 && isOneOf(rest, length, `"'`) &&
			strings.Trim(rest[:length], "rRbBfFuUtT") == "" {
			return l.scanString(rest, length)
		}
		return Word, length
	}
	if isOneOf(rest, 1, "*/<>=.") { // The second characters of longOperators.
		for _, operator := range longOperators[l.dialect] {
			if rest[0] == operator[0] && strings.HasPrefix(rest, operator) {
				return Operator, len(operator)
			}
		}
	}
	switch {
	case isOneOf(rest, 0, "([{"):
		l.bracketDepth++
	case isOneOf(rest, 0, ")]}"):
		l.bracketDepth = max(l.bracketDepth-1, 0)
	case !isOneOf(rest, 0, "+-*/%~<>=.:|,;") && (l.dialect == Jinja || !isOneOf(rest, 0, "&^@")):
		return Invalid, size
	}
	return Operator, 1
}

func measureName(text string) int {
	for i := range len(text) {
		switch letter := text[i]; {
		case letter >= utf8.RuneSelf:
			return len(text) - len(strings.TrimLeftFunc(text[i:], IsNamePart))
		case letter != '_' && (letter|0x20)-'a' >= 26 && letter-'0' >= 10:
			return i
		}
	}
	return len(text)
}

// IsNamePart reports whether r can continue a name.
func IsNamePart(r rune) bool {
	return r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r) || unicode.IsMark(r)
}

// measureCloser returns the length of l.closer at the start of rest, or 0. Inside brackets, "}}" closes nested dicts.
func (l *lexer) measureCloser(rest string) int {
	switch {
	case l.closer == "" || l.bracketDepth > 0:
		return 0
	case strings.HasPrefix(rest, l.closer):
		return len(l.closer)
	case (rest[0] == '-' || rest[0] == '+' && l.closer == "%}") && strings.HasPrefix(rest[1:], l.closer):
		return len(l.closer) + 1
	}
	return 0
}

func (l *lexer) scanString(rest string, prefix int) (TokenKind, int) {
	quote := l.dialect.getQuote(rest[prefix:])
	isFormatted := strings.ContainsAny(rest[:prefix], "fF")
	for position := prefix + len(quote); position < len(rest); position++ {
		switch letter := rest[position]; {
		case letter != '\\' && letter != '\n' && letter != '{' && letter != quote[0]:
		case letter == '{':
			if isFormatted {
				position += measureField(rest[position:]) - 1
			}
		case isFormatted && strings.HasPrefix(rest[position:], `\{`):
		case strings.HasPrefix(rest[position:], "\\\r\n"):
			position += 2
		case rest[position] == '\\':
			position++
		case strings.HasPrefix(rest[position:], quote):
			return String, position + len(quote)
		case rest[position] == '\n' && l.dialect == Python && len(quote) == 1:
			return Invalid, position
		}
	}
	return Invalid, len(rest)
}

// maxFieldBytes keeps the lexer linear for a text with many unclosed fields.
const maxFieldBytes = 1000

// measureField returns the length of the `{{` or the f-string field at the start of text, or 1 if it is not closed.
// From Python 3.12, a field may contain line breaks and the quotes of its f-string.
func measureField(text string) int {
	if strings.HasPrefix(text, "{{") {
		return 2
	}
	text = text[:min(len(text), maxFieldBytes)]
	for position, depth := 0, 0; position < len(text); position++ {
		switch text[position] {
		case '{':
			depth++
		case '}':
			depth--
			if depth == 0 {
				return position + 1
			}
		case '"', '\'':
			length := strings.IndexAny(text[position+1:], text[position:position+1]+"\n")
			if length < 0 || text[position+1+length] == '\n' {
				return 1
			}
			position += 1 + length
		}
	}
	return 1
}

func (d Dialect) getQuote(text string) string {
	if d == Python && len(text) >= 3 && text[1] == text[0] && text[2] == text[0] {
		return text[:3]
	}
	return text[:1]
}

func (l *lexer) measureNumber(rest string) int {
	const decimal = "0123456789"
	if l.dialect == Lenient {
		return len(rest) - len(strings.TrimLeft(rest, decimal+"._e"))
	}
	if rest[0] == '0' && isOneOf(rest, 1, "xXoObB") {
		return max(skipDigits(rest, 2, decimal+"abcdefABCDEF"), 1)
	}
	end := skipDigits(rest, 0, decimal)
	if l.dialect == Jinja && l.offset > 0 && l.source[l.offset-1] == '.' { // rows.0.1 is two subscripts
		return end
	}
	if isOneOf(rest, end, ".") && (l.dialect == Python || isDigit(rest, end+1)) {
		end = skipDigits(rest, end+1, decimal)
	}
	if exponent := end + 1; isOneOf(rest, end, "eE") {
		if isOneOf(rest, exponent, "+-") {
			exponent++
		}
		if isDigit(rest, exponent) {
			end = skipDigits(rest, exponent, decimal)
		}
	}
	if l.dialect == Python && isOneOf(rest, end, "jJ") {
		end++
	}
	return end
}

func skipDigits(text string, position int, digits string) int {
	for isOneOf(text, position, digits) || isOneOf(text, position, "_") && isOneOf(text, position+1, digits) {
		position++
	}
	return position
}

func isDigit(text string, position int) bool { return isOneOf(text, position, "0123456789") }

func isOneOf(text string, position int, set string) bool {
	return position < len(text) && strings.IndexByte(set, text[position]) >= 0
}

// parseNumber parses the text of a Number token. value is nil if it is imaginary or overflows 64 bits.
func parseNumber(text string) (value any, valid bool) {
	if isOneOf(text, len(text)-1, "jJ") {
		return nil, true
	}
	hasBasePrefix := isOneOf(text, 1, "xXoObB")
	if !hasBasePrefix && strings.ContainsAny(text, ".eE") {
		float, _ := strconv.ParseFloat(strings.ReplaceAll(text, "_", ""), 64)
		return float, true
	}
	if !hasBasePrefix && text[0] == '0' {
		return 0, strings.Trim(text, "0_") == ""
	}
	if integer, err := strconv.ParseInt(text, 0, 64); err == nil {
		return int(integer), true
	}
	return nil, len(text) > 16
}

// TokenizeWithFields returns the Python tokens of source, with each f-string followed by the tokens of its fields.
func TokenizeWithFields(source string) []Token {
	var tokens []Token
	for _, token := range Tokenize(source, 0, Python, "") {
		tokens = append(tokens, token)
		if token.Kind != String || !strings.ContainsAny(token.Text[:2], "fF") || isOneOf(token.Text, 0, `"'`) {
			continue
		}
		for position := token.Span.Start; position < token.Span.End; position++ {
			if source[position] == '{' {
				end := position + measureField(source[position:token.Span.End])
				tokens = append(tokens, Tokenize(source[:end], position, Python, "")...)
				position = end - 1
			}
		}
	}
	return tokens
}
