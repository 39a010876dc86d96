package scenario

import (
	"slices"
	"strconv"
	"strings"

	"github.com/dagtime/dagtime/engine/internal/message"
)

// ParseRelease returns the release for a version as people paste it: "2.10.5", "v3.3.1", "apache-airflow==3.0.6" or
// "composer-3-airflow-2.11.1". The result is an element of Releases, unless the rules of the patch differ from it.
// The error for an unsupported version has the nearest release as its fix.
func ParseRelease(text string) (*Release, *FieldError) {
	numbers := parseVersionNumbers(text)
	for length := len(numbers); length >= min(len(numbers), 2) && length > 0; length-- {
		name := formatVersion(numbers[:length])
		for _, release := range slices.Concat(Releases, earlyPatches) {
			if release.Name == name || slices.Contains(release.Aliases, name) {
				return release, nil
			}
		}
	}
	err := newUnknownReleaseError(text)
	if len(numbers) > 0 {
		err.AddFix(findNearestRelease(numbers).Name)
	}
	return nil, err
}

// FindRelease is ParseRelease without the error. It returns nil for an unsupported version.
func FindRelease(text string) *Release {
	release, _ := ParseRelease(text)
	return release
}

func newUnknownReleaseError(text string) *FieldError {
	return message.NewFieldError(
		"scenario.unknown_version", "text", TruncateText(strings.TrimSpace(text)), "choices", ListReleaseNames(),
	)
}

// parseVersionNumbers returns the major, minor and patch numbers that text contains, or nil if it is not a version.
func parseVersionNumbers(text string) (numbers []int) {
	const padding = " \t\r\n\ufeff\"'`"
	text = strings.Trim(strings.ToLower(text), padding)
	if index := strings.LastIndex(text, "airflow"); index >= 0 {
		text = text[index+len("airflow"):]
	}
	if strings.HasPrefix(text, "[") { // The extras of a requirement.
		_, text, _ = strings.Cut(text, "]")
	}
	text = strings.TrimLeft(text, padding+"-_:=~")
	for _, prefix := range []string{"core", "slim", "version", "v"} {
		text = strings.TrimLeft(strings.TrimPrefix(text, prefix), padding+"-:=~")
	}
	suffix := strings.TrimLeft(text, "0123456789.")
	isSuffixPrefix := func(prefix string) bool { return strings.HasPrefix(suffix, prefix) }
	if suffix != "" && suffix != "x" && suffix != "*" &&
		!slices.ContainsFunc([]string{"-", "+", "rc", "b", "dev", "post"}, isSuffixPrefix) {
		return nil
	}
	for part := range strings.SplitSeq(strings.TrimSuffix(strings.TrimSuffix(text, suffix), "."), ".") {
		number, err := strconv.Atoi(part)
		if err != nil || len(numbers) == 3 {
			return nil
		}
		numbers = append(numbers, number)
	}
	return numbers
}

func formatVersion(numbers []int) string {
	parts := make([]string, len(numbers))
	for i, number := range numbers {
		parts[i] = strconv.Itoa(number)
	}
	return strings.Join(parts, ".")
}

// findNearestRelease returns the newest series that is not newer than the version numbers, or else the oldest.
func findNearestRelease(numbers []int) *Release {
	for _, release := range slices.Backward(Releases) {
		if slices.Compare(parseVersionNumbers(release.Name), numbers) <= 0 {
			return release
		}
	}
	return Releases[0]
}
