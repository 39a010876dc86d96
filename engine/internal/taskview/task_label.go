package taskview

import "github.com/dagtime/dagtime/engine/internal/svg"

// truncateTaskID elides the middle of id to fit width. Ids often share a long prefix, such as that of a task group.
func truncateTaskID(font svg.Font, id string, width float64) string {
	if font.MeasureText(id) <= width {
		return id
	}
	head, runes := font.TruncateText(id, width*0.4), []rune(id)
	tailStart, remaining := len(runes), width-font.MeasureText(head)
	for tailStart > 0 && font.MeasureRune(runes[tailStart-1]) <= remaining {
		tailStart--
		remaining -= font.MeasureRune(runes[tailStart])
	}
	return head + string(runes[tailStart:])
}
