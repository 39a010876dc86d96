package cron

import (
	"testing"

	"github.com/dagtime/dagtime/engine/internal/message/catalogues"
)

func checkDescriptions(t *testing.T, language string, cases map[string]string) {
	t.Helper()
	catalogue := catalogues.Load(language)
	for text, expected := range cases {
		expression, err := Parse(text)
		if err != nil {
			t.Fatalf("%s: %v", text, err)
		}
		if actual := catalogue.FormatText(expression.Describe()); actual != expected {
			t.Errorf("%s: got %q, expected %q", text, actual, expected)
		}
	}
}

func TestDescribeTimes(t *testing.T) {
	checkDescriptions(t, "en", map[string]string{
		"@daily":                         "At 00:00, every day",
		"0 5 * * * 30":                   "At 05:00:30, every day",
		"0 */6 * * *":                    "At 00:00, 06:00, 12:00 and 18:00, every day",
		"0 22-2 * * *":                   "At 00:00, 01:00, 02:00, 22:00 and 23:00, every day",
		"* * * * *":                      "Every minute",
		"* * * * * */10":                 "Every 10 seconds",
		"0 9-9 * * *":                    "Every hour",
		"0 */4 * * *":                    "Every 4 hours",
		"30 */2 * * *":                   "Every 2 hours from 00:30 to 22:30, every day",
		"0 */5 * * *":                    "Every 5 hours from 00:00 to 20:00, every day",
		"* 5 * * *":                      "Every minute from 05:00 to 05:59, every day",
		"*/15 9-17 * * 1-5":              "Every 15 minutes from 09:00 to 17:45, on Monday–Friday",
		"5 * * * *":                      "Every hour at minute 5",
		"*/25 * * * *":                   "Every hour at minutes 0, 25 and 50",
		"*/7 * * * *":                    "Every hour at minutes 0–56 in steps of 7",
		"50-10/7 * * * *":                "Every hour at minutes 5, 50 and 57",
		"*/10 22-2 * * *":                "Every 10 minutes of hours 0–2, 22 and 23, every day",
		"15 0-8,20-23 * * *":             "At minute 15 of hours 0–8 and 20–23, every day",
		"*/5 * * * * 30":                 "Every 5 minutes, at second 30",
		"1,2,4,8,16,20,32,41,50 * * * *": "",
	})
}

func TestDescribeDays(t *testing.T) {
	checkDescriptions(t, "en", map[string]string{
		"0 0 * * 7":        "At 00:00, on Sunday",
		"0 0 * * sat,sun":  "At 00:00, on Saturday and Sunday",
		"0 * * * 5-0":      "Every hour, on Friday–Sunday",
		"@quarterly":       "At 00:00, on day 1 of January, April, July and October",
		"0 0 */2 * *":      "At 00:00, on days 1–31 in steps of 2 of the month",
		"0 0 * 6-8 *":      "At 00:00, every day in June–August",
		"0 0 13 * 5":       "At 00:00, on day 13 of the month, and also on Friday",
		"0 0 13 5 5":       "At 00:00, on day 13 of May, and also on Friday in May",
		"0 0 1-31 * 1":     "At 00:00, every day",
		"0 0 1 * 0-6":      "At 00:00, every day",
		"0 0 L * *":        "At 00:00, on the last day of the month",
		"0 0 15,L * *":     "At 00:00, on day 15 and the last day of the month",
		"0 0 15W * *":      "At 00:00, on the weekday nearest to day 15 of the month",
		"0 0 15W * 1":      "At 00:00, on the weekday nearest to day 15 of the month",
		"0 0 * * L5":       "At 00:00, on the last Friday of the month",
		"0 0 * * 1#1,1#3":  "At 00:00, on the first Monday and the third Monday of the month",
		"0 0 20 * 1#1":     "At 00:00, on the first Monday of the month",
		"0 0 15W * 1#1":    "",
		"0 0 * * * 0 2030": "At 00:00, every day, in 2030",
	})
}

func TestDescribeInKoreanAndJapanese(t *testing.T) {
	checkDescriptions(t, "ko", map[string]string{
		"0 5 * * *":         "매일 05:00",
		"*/15 9-17 * * 1-5": "매주 월요일~금요일 09:00부터 17:45까지 15분마다",
		"0 0 13 * 5":        "매월 13일 및 매주 금요일 00:00",
	})
	checkDescriptions(t, "ja", map[string]string{
		"5 * * * *":   "毎時5分",
		"0 0 * * 1#2": "毎月第2月曜日 00:00",
		"0 0 L 3,9 *": "3月、9月の末日 00:00",
	})
}
