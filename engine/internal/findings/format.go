package findings

import (
	"time"

	"github.com/dagtime/dagtime/engine/internal/message"
	"github.com/dagtime/dagtime/engine/internal/scheduler"
	"github.com/dagtime/dagtime/engine/internal/trial"
	"github.com/dagtime/dagtime/engine/internal/tz"
)

// describeInstant returns a message that formats t in the display zone, with the zone's city.
func (rc *ruleContext) describeInstant(t tz.Instant) message.Message {
	return rc.describeInstantIn(rc.displayZone, t)
}

func (rc *ruleContext) describeInstantIn(z *tz.Zone, t tz.Instant) message.Message {
	return rc.describeWall(z, z.ToWall(t))
}

// describeWall returns a message that formats w, with the year if that differs from the year of the deploy time.
func (rc *ruleContext) describeWall(z *tz.Zone, w tz.Wall) message.Message {
	return message.New(
		"findings.moment", "time", message.FormatDateTime(w.ToTime(), rc.isOtherYear(z, w)), "zone", z.FormatCity(),
	)
}

func (rc *ruleContext) describeDay(z *tz.Zone, t tz.Instant) message.Message {
	return message.FormatDay(z.ToTime(t), rc.isOtherYear(z, z.ToWall(t)))
}

func (rc *ruleContext) isOtherYear(z *tz.Zone, w tz.Wall) bool {
	return w.ToTime().Year() != z.ToTime(rc.scenario.From).Year()
}

// describeNames returns each of names as code.
func describeNames(names []string) (messages []message.Message) {
	for _, name := range names {
		messages = append(messages, message.New("findings.code", "code", name))
	}
	return messages
}

// DescribeIDs returns the first few of ids as code, followed by the number of the others.
func DescribeIDs(ids []string) message.Message {
	const maxListedIDs = 5
	items := describeNames(ids[:min(len(ids), maxListedIDs)])
	if len(ids) > maxListedIDs {
		return message.New("findings.list_more", "items", items, "count", len(ids)-maxListedIDs)
	}
	return message.New("findings.list", "items", items)
}

func formatDate(z *tz.Zone, t tz.Instant) string { return z.ToTime(t).Format(time.DateOnly) }

// formatDS returns the ds of run, or the partition key that it has instead. See selectMessageID.
func formatDS(run *scheduler.DagRun) string {
	if partition, hasPartition := run.GetPartition(); hasPartition {
		return partition.Key
	}
	return trial.FormatDS(run.LogicalDate)
}

// selectMessageID returns id, a message that names ds, or its variant that names the partition key of run.
func selectMessageID(id string, run *scheduler.DagRun) string {
	if _, hasPartition := run.GetPartition(); hasPartition {
		return id + "_partition"
	}
	return id
}

func getRunID(run *scheduler.DagRun) string {
	id, _ := run.ID()
	return id
}
