package explain

import (
	"strings"

	"github.com/dagtime/dagtime/engine/internal/message"
	"github.com/dagtime/dagtime/engine/scenario"
)

// DescribeAssetCondition returns a sentence on the asset events that trigger or delay the runs of schedule. It returns
// the zero Message if schedule has no assets, or only a list of assets and no timetable.
func DescribeAssetCondition(schedule scenario.Schedule) message.Message {
	id := "assets.condition"
	switch {
	case schedule.AssetMode == scenario.AssetOrTime:
		id = "assets.or_time"
	case schedule.AssetMode == scenario.AssetAndTime:
		id = "assets.and_time"
	case schedule.AssetCondition == nil:
		return message.Message{}
	}
	return message.New(id, "condition", formatCondition(schedule.GetAssetCondition()))
}

// formatCondition returns condition as an expression of asset names, such as "(a | b) & c".
func formatCondition(condition scenario.AssetCondition) string {
	if len(condition.Operands) == 0 {
		return condition.Asset
	}
	operands := make([]string, len(condition.Operands))
	for i, operand := range condition.Operands {
		operands[i] = formatCondition(operand)
		if len(operand.Operands) > 1 {
			operands[i] = "(" + operands[i] + ")"
		}
	}
	if condition.IsAny {
		return strings.Join(operands, " | ")
	}
	return strings.Join(operands, " & ")
}
