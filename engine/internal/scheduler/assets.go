package scheduler

import (
	"slices"
	"sort"

	"github.com/dagtime/dagtime/engine/internal/timetable"
	"github.com/dagtime/dagtime/engine/internal/tz"
	"github.com/dagtime/dagtime/engine/scenario"
)

// assetEvent is an update of an asset, with the data interval of the run that made it.
type assetEvent struct {
	timestamp tz.Instant
	interval  timetable.DataInterval
}

// assetDagRunQueue contains the asset events that a consumer DAG has not yet processed.
type assetDagRunQueue struct {
	// queuedAt maps each asset to its queued timestamps: at most one, unless each event creates a run.
	queuedAt map[string][]tz.Instant
	// consumedAt is the run_after of the last run that assets triggered.
	consumedAt tz.Instant
}

// listAssetKeys returns the distinct identities of assets.
func (s *Simulation) listAssetKeys(assets []string) []string {
	keys := make([]string, len(assets))
	for i, asset := range assets {
		keys[i] = s.release.GetAssetKey(asset)
	}
	slices.Sort(keys)
	return slices.Compact(keys)
}

// subscribeToAssets sets scheduleAssets for the current version, and adds the DAG to the consumers of each.
func (d *dag) subscribeToAssets() {
	s := d.sim
	for _, asset := range d.scheduleAssets {
		consumers := s.assetConsumers[asset]
		index := slices.Index(consumers, d)
		s.assetConsumers[asset] = slices.Delete(consumers, index, index+1)
	}
	d.scheduleAssets = s.listAssetKeys(d.dagVersion.Schedule.Assets)
	for _, asset := range d.scheduleAssets {
		s.assetConsumers[asset] = append(s.assetConsumers[asset], d)
	}
}

// updateAssets records an event for each outlet of ti, and enqueues it for the consumers that are not paused.
func (s *Simulation) updateAssets(ti *TaskInstance) {
	node := ti.currentNode()
	if node == nil || node.Outlets == nil {
		return
	}
	for _, asset := range s.listAssetKeys(node.Outlets) {
		s.advanceMicrosecond()
		s.assetEvents[asset] = append(s.assetEvents[asset], assetEvent{s.now, ti.run.Interval})
		for _, d := range s.assetConsumers[asset] {
			if !d.paused && !d.draining {
				d.enqueueAssetEvent(asset)
				d.markActive()
			}
		}
	}
}

// batchesAssetEvents reports whether one run consumes all queued events, rather than the oldest.
func (d *dag) batchesAssetEvents() bool {
	schedule := d.dagVersion.Schedule
	if !d.sim.release.RunPerAssetEvent || schedule.AssetMode == scenario.AssetAndTime {
		return true
	}
	isDefault := scenario.ValueOr(d.sim.Scenario.Config.BatchAssetEvents, false) ||
		schedule.GetAssetCondition().RequiresBatching()
	return scenario.ValueOr(schedule.BatchAssetEvents, isDefault)
}

func (d *dag) enqueueAssetEvent(asset string) {
	s, queuedAt := d.sim, d.assetQueue.queuedAt
	switch {
	case !s.release.RunPerAssetEvent && len(queuedAt[asset]) > 0: // The queue entry keeps its timestamp.
	case d.batchesAssetEvents():
		queuedAt[asset] = []tz.Instant{s.now}
	case d.dagVersion.Catchup:
		for _, other := range d.scheduleAssets {
			d.enqueueUnconsumedEvents(other)
		}
	default:
		queuedAt[asset] = append(queuedAt[asset], s.now)
	}
}

func (d *dag) enqueueUnconsumedEvents(asset string) {
	queuedAt, since := d.assetQueue.queuedAt, d.assetQueue.consumedAt
	if timestamps := queuedAt[asset]; len(timestamps) > 0 {
		since = timestamps[len(timestamps)-1]
	}
	for _, event := range d.sim.listAssetEventsAfter(asset, since) {
		queuedAt[asset] = append(queuedAt[asset], event.timestamp)
	}
}

func (s *Simulation) listAssetEventsAfter(asset string, t tz.Instant) []assetEvent {
	events := s.assetEvents[asset]
	return events[sort.Search(len(events), func(i int) bool { return events[i].timestamp > t }):]
}

// isAssetConditionMet reports whether the queued events satisfy the schedule's asset condition.
func (d *dag) isAssetConditionMet() bool {
	queuedAt, schedule := d.assetQueue.queuedAt, &d.dagVersion.Schedule
	return len(queuedAt) > 0 && len(schedule.Assets) > 0 &&
		schedule.GetAssetCondition().Evaluate(func(asset string) bool {
			return len(queuedAt[d.sim.release.GetAssetKey(asset)]) > 0
		})
}

// waitsForAssets reports whether an AssetAndTimeSchedule prevents the creation of a due run.
func (d *dag) waitsForAssets() bool {
	return d.dagVersion.Schedule.AssetMode == scenario.AssetAndTime && !d.isAssetConditionMet()
}

// dequeueAssetEvents removes the events that one run consumes, and returns the latest of their timestamps.
func (d *dag) dequeueAssetEvents() tz.Instant {
	queuedAt := d.assetQueue.queuedAt
	oldestAsset, oldest, newest := "", tz.MaxInstant, tz.Unset
	for _, asset := range d.scheduleAssets {
		timestamps := queuedAt[asset]
		if len(timestamps) == 0 {
			continue
		}
		newest = max(newest, timestamps[len(timestamps)-1])
		if timestamps[0] < oldest {
			oldestAsset, oldest = asset, timestamps[0]
		}
	}
	if d.batchesAssetEvents() {
		clear(queuedAt)
		return newest
	}
	queuedAt[oldestAsset] = queuedAt[oldestAsset][1:]
	if len(queuedAt[oldestAsset]) == 0 {
		delete(queuedAt, oldestAsset)
	}
	return oldest
}

// createAssetTriggeredRuns creates runs while the asset condition is met and the DAG is below max_active_runs. It
// reports whether it created any.
func (d *dag) createAssetTriggeredRuns() (isCreated bool) {
	if d.draining || d.dagVersion.Schedule.AssetMode == scenario.AssetAndTime {
		return false
	}
	for d.isAssetConditionMet() && d.countActiveRuns() < d.dagVersion.MaxActiveRuns && d.sim.err == nil {
		timestamp := d.dequeueAssetEvents()
		run := d.dagVersion.newScheduledRun(timetable.None, AssetReady)
		run.Type, run.idType = d.sim.getAssetRunType(), d.sim.getAssetRunType()
		run.RunAfter, run.idDate = timestamp, timestamp
		if !d.sim.release.RunAfterOrdersRuns {
			run.LogicalDate, run.Interval = timestamp, d.computeSourceInterval(timestamp)
		}
		d.assetQueue.consumedAt, isCreated = timestamp, true
		d.addRun(run, d.defaultGroup())
	}
	return isCreated
}

// computeSourceInterval returns the union of the data intervals of the asset events after consumedAt, up to until.
func (d *dag) computeSourceInterval(until tz.Instant) timetable.DataInterval {
	interval := timetable.DataInterval{Start: tz.MaxInstant, End: tz.Unset}
	for _, asset := range d.scheduleAssets {
		for _, event := range d.sim.listAssetEventsAfter(asset, d.assetQueue.consumedAt) {
			if event.timestamp > until {
				break
			}
			interval = timetable.DataInterval{
				Start: min(interval.Start, event.interval.Start),
				End:   max(interval.End, event.interval.End),
			}
		}
	}
	if !interval.IsSet() {
		return timetable.DataInterval{Start: until, End: until}
	}
	return interval
}

func (s *Simulation) getAssetRunType() RunType {
	if s.release.RunAfterOrdersRuns {
		return AssetTriggered
	}
	return DatasetTriggered
}
