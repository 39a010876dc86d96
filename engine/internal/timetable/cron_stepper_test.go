package timetable

import (
	"sync"
	"testing"

	"github.com/dagtime/dagtime/engine/internal/cron"
	"github.com/dagtime/dagtime/engine/internal/tz"
	"github.com/dagtime/dagtime/engine/scenario"
)

// Run with -race. The goroutines share one Expression and one Zone.
func TestConcurrentUseOfExpressionAndZone(t *testing.T) {
	expression, _ := cron.Parse("0 5 * * *")
	var group sync.WaitGroup
	for i := range 8 {
		group.Go(func() {
			zone := tz.Load("Europe/Madrid")
			steps := newCronStepper(expression, zone, scenario.Airflow31)
			expected := tz.Date(1990+i*30, 1, 1) + 5*tz.Hour
			tick := zone.ToInstant(expected)
			for range 1000 {
				next, _ := expression.Next(expected)
				tick, expected = steps.getNext(tick), expected+tz.Day
				if actual := tz.WallOf(zone.ToTime(tick)); actual != expected || next != expected {
					t.Errorf("got %v and %v, expected %v", actual, next, expected)
					return
				}
			}
		})
	}
	group.Wait()
}

func BenchmarkCronSteps(b *testing.B) {
	for _, text := range []string{"*/5 * * * *", "0 5 * * *", "0 0 1 * *"} {
		b.Run(text, func(b *testing.B) {
			steps := newTestStepper(text, "America/New_York", scenario.Airflow31)
			start := parseInstant("2000-01-01T00:00")
			for b.Loop() {
				tick := start
				for range 300 {
					tick = steps.getNext(tick)
				}
			}
		})
	}
}
