package scenario

import "slices"

// AssetCondition is an asset, or a conjunction or disjunction of conditions.
type AssetCondition struct {
	// Asset is the name or URI of a leaf. It is empty if the condition has Operands.
	Asset string
	// IsAny is true for `|` and false for `&`.
	IsAny    bool
	Operands []AssetCondition
}

// AssetMode is how a schedule combines a timetable with an asset condition.
type AssetMode string

// The values of AssetMode are Airflow 3's class names.
const (
	AssetOrTime  AssetMode = "AssetOrTimeSchedule"
	AssetAndTime AssetMode = "AssetAndTimeSchedule"
)

// Evaluate reports whether the condition holds, given the assets for which hasEvent is true.
func (c AssetCondition) Evaluate(hasEvent func(asset string) bool) bool {
	if len(c.Operands) == 0 {
		return hasEvent(c.Asset)
	}
	for _, operand := range c.Operands {
		if operand.Evaluate(hasEvent) == c.IsAny {
			return c.IsAny
		}
	}
	return !c.IsAny
}

func (c AssetCondition) appendAssets(assets []string) []string {
	if len(c.Operands) == 0 {
		return append(assets, c.Asset)
	}
	for _, operand := range c.Operands {
		assets = operand.appendAssets(assets)
	}
	return assets
}

func (c AssetCondition) containsAny() bool {
	return c.IsAny && len(c.Operands) > 1 || slices.ContainsFunc(c.Operands, AssetCondition.containsAny)
}

// flatten merges nested operations of the same kind, and replaces an operation that has one operand with the operand.
func (c AssetCondition) flatten() AssetCondition {
	var operands []AssetCondition
	for _, operand := range c.Operands {
		operand = operand.flatten()
		if len(operand.Operands) > 0 && operand.IsAny == c.IsAny {
			operands = append(operands, operand.Operands...)
		} else {
			operands = append(operands, operand)
		}
	}
	if len(operands) == 1 {
		return operands[0]
	}
	c.Operands = operands
	return c
}

// SetAssetCondition sets Assets and AssetCondition. A condition without `|` is stored as a plain list.
func (s *Schedule) SetAssetCondition(condition AssetCondition) {
	condition = condition.flatten()
	s.Assets, s.AssetCondition = deduplicate(condition.appendAssets(nil)), nil
	if condition.containsAny() {
		s.AssetCondition = &condition
	}
}

// GetAssetCondition returns AssetCondition, or the conjunction of Assets. Assets must not be empty.
func (s Schedule) GetAssetCondition() AssetCondition {
	if s.AssetCondition != nil {
		return *s.AssetCondition
	}
	condition := AssetCondition{Operands: make([]AssetCondition, len(s.Assets))}
	for i, asset := range s.Assets {
		condition.Operands[i].Asset = asset
	}
	return condition
}
