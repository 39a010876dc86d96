package dates

import (
	"strings"

	py "github.com/dagtime/dagtime/engine/internal/python"
)

// parseISO parses an ISO 8601 calendar date with an optional time and offset. It returns nil for any other text.
func parseISO(thread *py.Thread, text string, offsetZone func(*py.Thread, int) *Timezone) *DateTime {
	format, length := "%Y%m%d", len("20060102")
	if len(text) > 4 && text[4] == '-' {
		format, length = "%Y-%m-%d", len("2006-01-02")
	}
	if len(text) < length || len(text) == length+1 || parseDigits(text[length-2:length]) < 0 {
		return nil
	}
	d := tryStrptime(thread, text[:length], format)
	if d == nil || len(text) == length {
		return d
	}
	timeOfDay := strings.Replace(text[length+1:], ",", ".", 1)
	if offsetStart := strings.IndexAny(timeOfDay, "Z+-"); offsetStart >= 0 {
		offset, size := parseLeadingOffset(timeOfDay[offsetStart:])
		if offsetStart+size != len(timeOfDay) {
			return nil
		}
		timeOfDay, d.TZ = strings.TrimSuffix(timeOfDay[:offsetStart], " "), offsetZone(thread, offset)
	}
	timeOfDay, fraction, _ := strings.Cut(timeOfDay, ".")
	compact := strings.ReplaceAll(timeOfDay, ":", "")
	micros := parseDigits((fraction + "000000")[:6])
	if len(compact)%2 != 0 || len(compact) > 6 || parseDigits(compact) < 0 || micros < 0 {
		return nil
	}
	number := parseDigits((compact + "0000")[:6])
	d.Wall = replaceFields(d.Wall, []py.Value{number / 10000, number / 100 % 100, number % 100, micros}, 3)
	return d
}
