package template

import (
	py "github.com/dagtime/dagtime/engine/internal/python"
	"github.com/dagtime/dagtime/engine/internal/python/dates"
	"github.com/dagtime/dagtime/engine/internal/scheduler"
)

// stateStoreClass is the class of the state stores, whose contents only a deployment has.
var stateStoreClass = &py.Class{Name: "StateStoreAccessor", Unimplemented: "get set delete clear"}

// getPartitionVariable returns one of the context variables that releases with HasPartitionVariables add, or nil if it
// is undefined.
func (c *Context) getPartitionVariable(name string) py.Value {
	partition, hasPartition := c.run.GetPartition()
	switch {
	case name == "task_state_store", name == "asset_state_store" && len(c.Task.Outlets) > 0:
		return &py.Instance{Type: stateStoreClass}
	case name == "asset_state_store" && c.run.Version.DAG.IsImported():
		return py.UnknownValue // The task may have inlets.
	case name == "asset_state_store":
		return nil
	case c.run.Version.DAG.HasUnknownSchedule():
		return py.UnknownValue
	case !hasPartition:
		return py.None
	case name == "partition_key":
		return partition.Key
	}
	return dates.NewPendulumDateTime(partition.Date)
}

// getAddedDagRunMember returns one of the dag_run attributes that releases after 3.0 add, or nil.
func (c *Context) getAddedDagRunMember(name string) py.Value {
	partition, hasPartition := c.run.GetPartition()
	switch {
	case name == "partition_date" && hasPartition:
		return c.newDatabaseDate(partition.Date)
	case name == "partition_key", name == "partition_date":
		return c.getPartitionVariable(name)
	case name == "triggering_user_name" && (c.run.Type == scheduler.Manual || c.run.Type == scheduler.Backfill):
		return deploymentValue
	case name == "triggering_user_name", name == "note", name == "team_name":
		return py.None
	}
	return nil
}
