package rewrite

import (
	"slices"
	"time"

	"github.com/dagtime/dagtime/engine/internal/trial"
	"github.com/dagtime/dagtime/engine/internal/tz"
)

// ListDates returns the midnight of each date that text contains as 2024-01-31, 2024/01/31 or 20240131.
func ListDates(text string) (dates []tz.Wall) {
	isDigit := func(index int) bool { return index >= 0 && '0' <= text[index] && text[index] <= '9' }
	for start := range len(text) {
		if !isDigit(start) || isDigit(start-1) {
			continue
		}
		for _, layout := range []string{time.DateOnly, "2006/01/02", "20060102"} {
			if date, err := time.Parse(layout, text[start:min(start+len(layout), len(text))]); err == nil {
				dates = append(dates, tz.WallOf(date))
			}
		}
	}
	return dates
}

// KeepsDates reports whether each template that rendered before a fix renders the same dates after it.
func KeepsDates(previews []trial.Preview) bool {
	return !slices.ContainsFunc(previews, func(p trial.Preview) bool {
		return p.Before != nil && p.After != nil && p.Before.Failure == nil &&
			!slices.Equal(ListDates(p.Before.Text), ListDates(p.After.Text))
	})
}

// GetDayOffset returns the number of days by which the date in z is ahead of the date in UTC at t.
func GetDayOffset(z *tz.Zone, t tz.Instant) int { return countDays(tz.Wall(t), z.ToWall(t)) }

func countDays(from, to tz.Wall) int {
	return int((to.TruncateToDay() - from.TruncateToDay()) / tz.Day)
}
