package input

import (
	"strings"

	"github.com/dagtime/dagtime/engine/internal/message"
	"github.com/dagtime/dagtime/engine/internal/python/syntax"
	"github.com/dagtime/dagtime/engine/scenario"
)

// maxInfixOperands keeps the height of a formatted condition below syntax.MaxNesting.
const maxInfixOperands = 8

func (e *expression) isAssetTimetable() bool {
	return e.isCallTo(
		"AssetOrTimeSchedule", "DatasetOrTimeSchedule", "AssetAndTimeSchedule", "AssetTriggeredTimetable",
		"DatasetTriggeredTimetable",
	)
}

// toAssetSchedule converts a list of assets or an asset condition.
func (e *expression) toAssetSchedule() (scenario.Schedule, *message.FieldError) {
	schedule := scenario.Schedule{Kind: scenario.AssetTriggered}
	if !strings.Contains(e.source, "|") && !strings.Contains(strings.ToLower(e.source), "any") {
		var err *message.FieldError
		schedule.Assets, err = e.toAssetNames()
		return schedule, err
	}
	// The lenient dialect assigns `|` and `&` the same precedence.
	source := "(" + e.source + "\n)"
	node, syntaxErr := syntax.Parse(source, syntax.Python)
	if syntaxErr != nil {
		return schedule, e.newUnsupportedError()
	}
	reparsed := convertNode(node, source)
	if reparsed == nil {
		return schedule, e.newUnsupportedError()
	}
	condition, err := reparsed.toAssetCondition()
	schedule.SetAssetCondition(condition)
	if schedule.AssetCondition == nil && err == nil {
		schedule.Assets = listConditionLeaves(condition)
	}
	return schedule, err
}

// listConditionLeaves returns the assets of condition, including duplicates, as a plain list has them.
func listConditionLeaves(condition scenario.AssetCondition) []string {
	if len(condition.Operands) == 0 {
		return []string{condition.Asset}
	}
	var names []string
	for _, operand := range condition.Operands {
		names = append(names, listConditionLeaves(operand)...)
	}
	return names
}

func (e *expression) toAssetCondition() (condition scenario.AssetCondition, err *message.FieldError) {
	condition.IsAny = e.kind == binaryKind && e.text == "|" || e.isCallTo("AssetAny", "DatasetAny")
	if name, isLeaf := e.toAssetName(); isLeaf {
		return scenario.AssetCondition{Asset: name}, nil
	}
	if !condition.IsAny && !e.isAssetConjunction() || len(e.items) == 0 {
		return condition, e.newUnsupportedError()
	}
	for _, item := range e.items {
		operand, err := item.toAssetCondition()
		if err != nil {
			return condition, err
		}
		condition.Operands = append(condition.Operands, operand)
	}
	return condition, nil
}

// toAssetTimetable converts a call for which isAssetTimetable is true. The fixes of an error replace fullText.
func (e *expression) toAssetTimetable(fullText string, clock Clock) (scenario.Schedule, *message.FieldError) {
	arguments, ok := e.bindArguments("assets")
	if !ok {
		return scenario.Schedule{}, e.newUnsupportedError()
	}
	schedule, mode := scenario.Schedule{Kind: scenario.AssetTriggered}, scenario.AssetMode("")
	switch {
	case e.isCallTo(string(scenario.AssetAndTime)):
		mode = scenario.AssetAndTime
	case e.isCallTo(string(scenario.AssetOrTime), "DatasetOrTimeSchedule"):
		mode = scenario.AssetOrTime
	}
	var assets scenario.Schedule
	var batchesEvents *bool
	for _, argument := range e.items {
		var err *message.FieldError
		switch name := argument.keyword; {
		case name == "" || name == "assets" || name == "datasets":
			assets, err = argument.toAssetSchedule()
		case name == "timetable" && mode != "":
			schedule, err = argument.toTimetable(argument.source, clock)
		case name == "batch_asset_events":
			batchesEvents = new(false)
			*batchesEvents, err = ParseBool(argument.source)
		default:
			err = message.NewFieldError("typed.no_such_argument", "class", e.text, "name", scenario.TruncateText(name))
		}
		if err != nil {
			return scenario.Schedule{}, ExpandFixes(fullText, argument.source, err)
		}
	}
	switch {
	case mode != "" && arguments["timetable"] == nil:
		return scenario.Schedule{}, message.NewFieldError("scenario.missing", "key", "timetable")
	case len(assets.Assets) == 0:
		return scenario.Schedule{}, message.NewFieldError("scenario.empty_list", "key", "assets")
	}
	schedule.Assets, schedule.AssetCondition = assets.Assets, assets.AssetCondition
	schedule.AssetMode, schedule.BatchAssetEvents = mode, batchesEvents
	return schedule, nil
}

// FormatAssetSchedule formats a schedule that has assets as Python. assetClass is "Asset" or "Dataset".
func FormatAssetSchedule(schedule scenario.Schedule, assetClass string) string {
	var assets string
	switch {
	case schedule.AssetCondition != nil:
		assets = formatAssetCondition(*schedule.AssetCondition, assetClass, false)
	case schedule.AssetMode == "" && schedule.BatchAssetEvents != nil: // AssetTriggeredTimetable rejects a list.
		assets = formatAssetCondition(schedule.GetAssetCondition(), assetClass, false)
	default:
		assets = "[" + strings.Join(formatOperands(schedule.GetAssetCondition(), assetClass), ", ") + "]"
	}
	arguments := strings.ToLower(assetClass) + "s=" + assets
	if schedule.BatchAssetEvents != nil {
		arguments += ", batch_asset_events=" + formatPython(*schedule.BatchAssetEvents)
	}
	switch {
	case schedule.AssetMode != "":
		class := assetClass + strings.TrimPrefix(string(schedule.AssetMode), "Asset")
		return class + "(timetable=" + FormatTimetable(schedule.WithoutAssets()) + ", " + arguments + ")"
	case schedule.BatchAssetEvents != nil:
		return assetClass + "TriggeredTimetable(" + arguments + ")"
	}
	return assets
}

func formatOperands(condition scenario.AssetCondition, assetClass string) []string {
	texts := make([]string, len(condition.Operands))
	for i, operand := range condition.Operands {
		texts[i] = formatAssetCondition(operand, assetClass, true)
	}
	return texts
}

func formatAssetCondition(condition scenario.AssetCondition, assetClass string, isOperand bool) string {
	operands, operator, class := formatOperands(condition, assetClass), " & ", assetClass+"All"
	if condition.IsAny {
		operator, class = " | ", assetClass+"Any"
	}
	switch {
	case len(operands) == 0:
		return assetClass + "(" + quoteString(condition.Asset) + ")"
	case len(operands) > maxInfixOperands:
		return class + "(" + strings.Join(operands, ", ") + ")"
	case isOperand:
		return "(" + strings.Join(operands, operator) + ")"
	}
	return strings.Join(operands, operator)
}
