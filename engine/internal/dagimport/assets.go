package dagimport

import (
	"cmp"
	"slices"

	py "github.com/dagtime/dagtime/engine/internal/python"
	"github.com/dagtime/dagtime/engine/internal/python/syntax"
	"github.com/dagtime/dagtime/engine/scenario"
)

// assetID identifies an asset. A reference has only one of the two fields.
type assetID struct{ name, uri string }

// assets is a single asset or, if operands is not nil, a condition on assets.
type assets struct {
	object
	id assetID
	// isAny is true for `|` and false for `&`.
	isAny    bool
	operands []*assets
	// descendantCount bounds the size of the condition, whose operands may be shared.
	descendantCount int
}

// newAsset computes Dataset(uri) and Asset(name, uri).
func (r *interpreter) newAsset(c *call) value {
	return r.tryCompute(c.span, func() value {
		name := py.AsStr(toPlainValue(firstNonNil(c.getArgument(0, "name"), c.getArgument(1, "uri"), py.None)))
		uri := name
		if r.release.AssetsHaveNames {
			uri, _ = toPlainValue(firstNonNil(c.getArgument(1, "uri"), name)).(string) // Empty if it is unknown.
		}
		id := assetID{name, r.release.NormalizeAssetURI(uri)}
		r.registerAsset(id)
		r.importer.assets = append(r.importer.assets, id)
		return &assets{id: id}
	})
}

func (r *interpreter) registerAsset(id assetID) {
	r.assetNames[id.uri] = cmp.Or(r.assetNames[id.uri], id.name)
}

// newAssetReference computes Asset.ref.
func (r *interpreter) newAssetReference(c *call) value {
	return r.tryCompute(c.span, func() value {
		if name := c.getArgument(-1, "name"); name != nil {
			return &assets{id: assetID{name: py.AsStr(toPlainValue(name))}}
		}
		return &assets{id: assetID{uri: py.AsStr(toPlainValue(firstNonNil(c.getArgument(-1, "uri"), py.None)))}}
	})
}

// formatAssetName returns the scenario's name for an asset. A reference by URI has that of the asset with the URI.
func (r *interpreter) formatAssetName(id assetID) string {
	if name := cmp.Or(id.name, r.assetNames[id.uri]); name != "" {
		return name
	}
	if r.release.NormalizeAssetURI(id.uri) == id.uri {
		return id.uri
	}
	// Airflow does not normalize a reference, so it matches no asset, even one with this text as its name.
	return "Asset.ref(uri=" + id.uri + ")"
}

// getAttribute returns nil for an attribute that is unknown.
func (a *assets) getAttribute(name string) value {
	if text := map[string]string{"name": a.id.name, "uri": a.id.uri}[name]; text != "" {
		return text
	}
	return nil
}

// combineAssets returns the conjunction or, if isAny is set, the disjunction of the items of v.
func (r *interpreter) combineAssets(v value, isAny bool, span syntax.Span) value {
	return r.tryCompute(span, func() value {
		combined := &assets{isAny: isAny, operands: []*assets{}}
		for _, item := range r.requireItems(v, span) {
			operand, ok := item.(*assets)
			if !ok {
				py.RaiseWrongType(item, "Asset")
			}
			combined.descendantCount += 1 + operand.descendantCount
			r.thread.CheckItemCount(combined.descendantCount)
			if operand.operands != nil && operand.isAny == isAny {
				combined.operands = append(combined.operands, operand.operands...)
			} else {
				combined.operands = append(combined.operands, operand)
			}
		}
		return combined
	})
}

// toAssetCondition accepts an asset, a condition or a list of them. It raises for a condition without operands.
func (r *interpreter) toAssetCondition(v value, span syntax.Span) scenario.AssetCondition {
	r.thread.Enter()
	defer r.thread.Leave()
	a, isAssets := v.(*assets)
	if !isAssets {
		combined := r.combineAssets(v, false, span)
		py.RequireKnown(combined)
		return r.toAssetCondition(combined, span)
	}
	switch {
	case a.operands == nil:
		return scenario.AssetCondition{Asset: r.formatAssetName(a.id)}
	case len(a.operands) == 0:
		py.NotImplemented.Raise()
	case len(a.operands) == 1:
		return r.toAssetCondition(a.operands[0], span)
	}
	condition := scenario.AssetCondition{IsAny: a.isAny}
	for _, operand := range a.operands {
		condition.Operands = append(condition.Operands, r.toAssetCondition(operand, span))
	}
	return condition
}

// convertAssetTimetable converts AssetTriggeredTimetable, AssetOrTimeSchedule or AssetAndTimeSchedule.
func (r *interpreter) convertAssetTimetable(t *timetable) scenario.Schedule {
	schedule, assetsPosition := scenario.Schedule{Kind: scenario.AssetTriggered}, 0
	if t.assetMode != "" {
		argument := firstNonNil(t.call.getArgument(-1, "timetable"), py.None)
		py.RequireKnown(argument)
		inner, isTimetable := argument.(*timetable)
		if !isTimetable || !slices.Contains(scenario.Timetables, inner.kind) {
			py.Raise("dagfile.unknown.timetable")
		}
		schedule, assetsPosition = r.convertTimetable(inner), -1
		schedule.AssetMode = t.assetMode
	}
	condition := firstNonNil(t.call.getArgument(assetsPosition, "assets"), t.call.getArgument(-1, "datasets"), py.None)
	schedule.SetAssetCondition(r.toAssetCondition(condition, t.call.span))
	if isBatched := t.call.getArgument(-1, "batch_asset_events"); isBatched != nil {
		py.RequireKnown(isBatched)
		schedule.BatchAssetEvents = new(py.IsTruthy(isBatched))
	}
	return schedule
}
