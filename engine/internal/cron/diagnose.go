package cron

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/dagtime/dagtime/engine/internal/message"
)

// diagnose returns a more specific error than err if text has a common typo or uses another cron dialect. Every
// suggested fix is valid.
func diagnose(text string, err *message.FieldError) *message.FieldError {
	fields := splitFields(text)
	diagnoses := []func([]string) *message.FieldError{
		diagnosePreset, diagnoseZonePrefix, diagnoseQuartz, diagnoseTermSyntax, diagnoseSecondsFirst,
		diagnoseTrailingCommand,
	}
	for _, diagnoseFields := range diagnoses {
		if cause := diagnoseFields(fields); cause != nil {
			return cause
		}
	}
	if len(fields) > 0 && len(fields) < 5 {
		return addFixIfValid(err, append(fields, "*", "*", "*", "*")[:5])
	}
	return err
}

// addFixIfValid adds fields to err as a fix if they form a valid expression.
func addFixIfValid(err *message.FieldError, fields []string) *message.FieldError {
	fix := strings.Join(fields, " ")
	if _, parseErr := parseExpression(fix); parseErr == nil {
		err.AddFix(strings.ToUpper(fix))
	}
	return err
}

// requireValidFix is like addFixIfValid, but returns nil if fields are invalid.
func requireValidFix(err *message.FieldError, fields []string) *message.FieldError {
	if addFixIfValid(err, fields).Fixes == nil {
		return nil
	}
	return err
}

func diagnosePreset(fields []string) *message.FieldError {
	if len(fields) == 0 || len(fields) > 1 && fields[0][0] != '@' {
		return nil
	}
	names := append(slices.Sorted(maps.Keys(presets)), "@quarterly", "@once", "@continuous")
	input := "@" + strings.TrimPrefix(fields[0], "@")
	nearest := message.FindNearest(input, names)
	switch {
	case input == "@minutely":
		return message.NewFieldError("cron.unknown_preset", "text", input, "names", names).WithFixes("* * * * *")
	case input == "@every":
		return message.NewFieldError("cron.every")
	case input == nearest:
		return message.NewFieldError("cron.preset_spelling", "name", nearest).WithFixes(nearest)
	case nearest != "":
		return message.NewFieldError("cron.unknown_preset", "text", fields[0], "names", names).WithFixes(nearest)
	case fields[0][0] == '@':
		return message.NewFieldError("cron.unknown_preset", "text", input, "names", names)
	}
	return nil
}

func diagnoseZonePrefix(fields []string) *message.FieldError {
	if len(fields) == 0 || !strings.HasPrefix(strings.TrimPrefix(fields[0], "cron_"), "tz=") {
		return nil
	}
	return addFixIfValid(message.NewFieldError("cron.zone_prefix"), fields[1:])
}

// diagnoseQuartz detects the field order of Quartz (seconds first) and EventBridge (year last). Both have "?" in a day
// field.
func diagnoseQuartz(fields []string) *message.FieldError {
	if len(fields) < 6 || len(fields) > 7 || !slices.Contains(fields[2:6], "?") {
		return nil
	}
	err, second, year := message.NewFieldError("cron.quartz"), "0", "*"
	if fields[3] == "?" || fields[5] == "?" {
		second, fields = fields[0], fields[1:]
	} else {
		err = message.NewFieldError("cron.eventbridge")
	}
	if len(fields) == 6 {
		year = fields[5]
	}
	fixed := append(slices.Clone(fields[:5]), second, year)
	fixed[weekdayField] = renumberQuartzWeekdays(fixed[weekdayField])
	switch {
	case year == "*" && second == "0":
		fixed = fixed[:5]
	case year == "*":
		fixed = fixed[:6]
	}
	for i := range fixed {
		fixed[i] = strings.ReplaceAll(normalizeTerms(i, fixed[i]), "?", "*")
	}
	return addFixIfValid(err, fixed)
}

// renumberQuartzWeekdays converts weekdays from Sunday=1 to Sunday=0. It skips digits after "#" and "/".
func renumberQuartzWeekdays(text string) string {
	digits := []byte(text)
	for i, digit := range digits {
		if digit >= '1' && digit <= '7' && (i == 0 || digits[i-1] == ',' || digits[i-1] == '-') {
			digits[i]--
		}
	}
	return string(digits)
}

func diagnoseTermSyntax(fields []string) *message.FieldError {
	joined := strings.NewReplacer(" , ", ",", ", ", ",", " ,", ",", " / ", "/", "/ ", "/", " /", "/", " - ", "-").
		Replace(strings.Join(fields, " "))
	if joinedFields := strings.Fields(joined); len(joinedFields) < len(fields) {
		if err := requireValidFix(message.NewFieldError("cron.inner_space"), joinedFields); err != nil {
			return err
		}
	}
	fixed := slices.Clone(fields)
	var err *message.FieldError
	for i := range min(len(fields), len(fieldSpecs)) {
		fixed[i] = normalizeTerms(i, fields[i])
		if fixed[i] != fields[i] && err == nil {
			err = message.NewFieldError(
				"cron.spelling", "text", strings.ToUpper(fields[i]), "fix", strings.ToUpper(fixed[i]),
				"field", fieldSpecs[i].name,
			)
		}
	}
	if err == nil {
		return nil
	}
	return requireValidFix(err, fixed)
}

// normalizeTerms corrects the unambiguous invalid terms in text, the field at index: 5L, Lfri, monday, /5, hour 24.
func normalizeTerms(index int, text string) string {
	names := fieldSpecs[index].names
	terms := strings.FieldsFunc(text, func(r rune) bool { return r == ',' })
	for i, term := range terms {
		for _, word := range strings.FieldsFunc(term, func(r rune) bool { return r < 'a' || r > 'z' }) {
			if len(word) > 3 && slices.Contains(names, word[:3]) && word[3:] != "l" {
				term = strings.Replace(term, word, word[:3], 1)
			}
		}
		day := strings.Trim(term, "l")
		switch {
		case index == weekdayField && day != term && day != "":
			if position := slices.Index(names, day); position >= 0 {
				day = strconv.Itoa(position)
			}
			term = "l" + day
		case term[0] == '/':
			term = "*" + term
		case strings.Trim(term, "*") == "":
			term = "*"
		case index == hourField && term == "24":
			term = "0"
		case index == hourField && term == "0-24":
			term = "*"
		}
		terms[i] = term
	}
	return strings.Join(terms, ",")
}

// diagnoseTrailingCommand detects a crontab line that ends with a command.
func diagnoseTrailingCommand(fields []string) *message.FieldError {
	if len(fields) < 6 || strings.ContainsAny(fields[5][:1], "0123456789*?") {
		return nil
	}
	return requireValidFix(message.NewFieldError("cron.command"), fields[:5])
}
