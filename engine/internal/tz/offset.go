package tz

import (
	"strconv"
	"strings"
)

// ParseOffset parses "+09:00", "-0500", "UTC+9" or "GMT+5.5" as seconds east of UTC. It also accepts "09:00" and "UTC
// 9", because URL decoding replaces a plus with a space.
func ParseOffset(text string) (seconds int, ok bool) {
	text = strings.ToUpper(strings.ReplaceAll(text, " ", ""))
	remainder := strings.TrimPrefix(strings.TrimPrefix(text, "UTC"), "GMT")
	sign := 1
	switch {
	case strings.HasPrefix(remainder, "-"):
		sign, remainder = -1, remainder[1:]
	case strings.HasPrefix(remainder, "+"):
		remainder = remainder[1:]
	case remainder == text && !strings.Contains(remainder, ":"):
		return 0, false
	}
	hours, minutes, hasColon := strings.Cut(strings.NewReplacer(".5", ":30", ".75", ":45").Replace(remainder), ":")
	if !hasColon && len(hours) > 2 {
		hours, minutes = hours[:len(hours)-2], hours[len(hours)-2:]
	} else if !hasColon {
		minutes = "00"
	}
	h, hourErr := strconv.ParseUint(hours, 10, 8)
	m, minuteErr := strconv.ParseUint(minutes, 10, 8)
	return sign * int(h*3600+m*60), hourErr == nil && minuteErr == nil && len(minutes) == 2 && h <= 14 && m < 60
}

// FormatOffset formats offset, in microseconds, as "+09:00".
func FormatOffset(offset int64) string {
	sign := byte('+')
	if offset < 0 {
		sign, offset = '-', -offset
	}
	text := appendTwoDigits([]byte{sign}, int(offset/Hour))
	return string(appendTwoDigits(append(text, ':'), int(offset/Minute%60)))
}

func appendTwoDigits(text []byte, number int) []byte {
	tens, ones := formatTwoDigits(uint32(number))
	return append(text, tens, ones)
}

// findFixedOffsetZone returns the name of a zone with a constant offset of seconds, or "".
func findFixedOffsetZone(seconds int) string {
	name := map[int]string{
		0: "UTC", 210: "Asia/Tehran", 270: "Asia/Kabul", 330: "Asia/Kolkata", 345: "Asia/Kathmandu", 390: "Asia/Yangon",
		525: "Australia/Eucla", 570: "Australia/Darwin", -570: "Pacific/Marquesas",
	}[seconds/60]
	switch hours := seconds / 3600; {
	case name != "" || seconds%3600 != 0 || hours < -12:
		return name
	case hours > 0: // Etc/GMT names use the POSIX sign, the inverse of ISO 8601.
		return "Etc/GMT-" + strconv.Itoa(hours)
	default:
		return "Etc/GMT+" + strconv.Itoa(-hours)
	}
}
