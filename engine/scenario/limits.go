package scenario

// The limits on a scenario. They bound CPU time and memory, and prevent overflow in time arithmetic.
const (
	MaxJSONBytes = 64 << 20
	MaxDAGs      = 5_000
	// MaxTasks limits one DAG, and MaxTotalTasks all DAGs together. Both count each mapped instance.
	MaxTasks         = 2_000
	MaxTotalTasks    = 200_000
	MaxEvents        = 2_000
	MaxZones         = 24
	MaxTemplates     = 1_000
	MaxTemplateBytes = 64 << 10
	MaxParamsBytes   = 64 << 10
	// MaxListLength limits all other lists: pools, event dates, assets and task failures.
	MaxListLength = 10_000
	// MaxDependencies limits the number of edges in one DAG.
	MaxDependencies = 200_000
	// MaxYears limits a delta, and MaxSeconds every other duration.
	MaxYears   = 100
	MaxSeconds = MaxYears * 366 * 24 * 3600
	// MaxNumber is the maximum value of Airflow's integer columns.
	MaxNumber = 1<<31 - 1

	maxCrons          = 100
	maxIDLength       = 250
	maxAssetLength    = 1500
	maxParamsDepth    = 50
	maxConditionDepth = 10
	maxErrors         = 100
)
