package timeline

import (
	"slices"

	"github.com/dagtime/dagtime/engine/internal/scheduler"
	"github.com/dagtime/dagtime/engine/internal/tz"
	"github.com/dagtime/dagtime/engine/scenario"
)

// maxLinkedTracks is the maximum number of other DAGs below the main track.
const maxLinkedTracks = 3

// dagLink is an ExternalTaskSensor or a TriggerDagRunOperator of source that names the DAG of target.
type dagLink struct {
	sim            *scheduler.Simulation
	source, target *Track
	node           *scheduler.Node
}

// linkEnd is the run that a link refers to for one source run.
type linkEnd struct {
	date tz.Instant
	// run is nil if the target DAG skips date.
	run *scheduler.DagRun
}

// AddLinkedDAGs adds a track for each DAG of sim that a sensor or trigger connects with the main track. Call it
// after SetHistory.
func (c *Controller) AddLinkedDAGs(sim *scheduler.Simulation) {
	main := c.track()
	if main.isLinked {
		return
	}
	main.isLinked = true
	tracks := map[string]*Track{main.history.ID: main}
	getTrack := func(history *scheduler.History) *Track {
		if tracks[history.ID] == nil && len(main.linkedTracks) < maxLinkedTracks {
			track := NewTrack(history)
			track.Title, track.rowCount = history.ID, min(track.rowCount, minRows+1)
			tracks[history.ID], main.linkedTracks = track, append(main.linkedTracks, track)
		}
		return tracks[history.ID]
	}
	for _, source := range sim.DAGs {
		for _, node := range source.Versions[0].Graph.Order {
			target := findLinkTarget(sim, node)
			if target == nil || source != main.history && target != main.history {
				continue
			}
			link := dagLink{sim, getTrack(source), getTrack(target), node}
			if link.source != nil && link.target != nil {
				main.links = append(main.links, link)
				main.Title = main.history.ID
			}
		}
	}
}

// findLinkTarget returns the DAG that node senses or triggers, or nil.
func findLinkTarget(sim *scheduler.Simulation, node *scheduler.Node) *scheduler.History {
	id := node.GetLinkedDagID()
	if id == "" {
		return nil
	}
	index := slices.IndexFunc(sim.DAGs, func(history *scheduler.History) bool { return history.ID == id })
	if index < 0 || sim.DAGs[index].Versions[0].DAG.HasUnknownSchedule() {
		return nil
	}
	return sim.DAGs[index]
}

func (l *dagLink) isSensor() bool { return l.node.GetClass() == scenario.ExternalTaskSensor }

// listEnds returns what the link refers to in run. A requested date that the target may still reach is omitted.
func (l *dagLink) listEnds(run *scheduler.DagRun) (ends []linkEnd) {
	if !l.isSensor() {
		if l.node.Index >= len(run.Tasks) {
			return nil
		}
		if child := run.Tasks[l.node.Index].OperatorResultAt(tz.MaxInstant).Run; child != nil {
			ends = append(ends, linkEnd{child.LogicalDate, child})
		}
		return ends
	}
	dates, _ := l.sim.ResolveSensorDates(l.source.history, run, l.node.Task)
	for _, date := range dates {
		next, found := l.target.history.FindFirstFrom(date)
		switch {
		case found && next.LogicalDate == date:
			ends = append(ends, linkEnd{date, &next})
		case found:
			ends = append(ends, linkEnd{date, nil})
		}
	}
	return ends
}
