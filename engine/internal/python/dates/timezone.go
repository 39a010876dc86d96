// Package dates adds dates and times to package python: the standard library's, pendulum's and dateutil's.
// The system time zone is assumed to be UTC, as in Airflow's container images.
package dates

import (
	"strconv"
	"strings"
	"sync"

	"github.com/dagtime/dagtime/engine/internal/message"
	py "github.com/dagtime/dagtime/engine/internal/python"
	"github.com/dagtime/dagtime/engine/internal/tz"
)

// Timezone is an immutable tzinfo. Instances that Python caches share one pointer, because datetime arithmetic compares
// tzinfo by identity.
type Timezone struct {
	Zone  *tz.Zone
	class *py.Class
	// label is the result of tzname() for a fixed offset, and otherwise nil.
	label     py.Value
	str, repr string
}

var (
	tzinfoClass = &py.Class{Name: "tzinfo", Members: "utcoffset(/dt) dst(/dt) tzname(/dt)", Unimplemented: "fromutc"}
	// Standard library classes.
	offsetClass   = &py.Class{Name: "timezone", Base: tzinfoClass, Unimplemented: "utc min max"}
	zoneInfoClass = &py.Class{
		Name:          "ZoneInfo",
		Base:          tzinfoClass,
		Members:       "key",
		Unimplemented: "clear_cache from_file no_cache",
	}
	// pendulum classes.
	namedClass = &py.Class{Name: "Timezone", Base: zoneInfoClass, Members: pendulumZoneMembers}
	fixedClass = &py.Class{Name: "FixedTimezone", Base: tzinfoClass, Members: pendulumZoneMembers + " offset"}
	// dateutil classes.
	tzfileClass   = &py.Class{Name: "tzfile", Base: tzinfoClass, Unimplemented: "is_ambiguous"}
	tzoffsetClass = &py.Class{Name: "tzoffset", Base: tzfileClass}
)

const pendulumZoneMembers = `name convert(dt,raise_on_unknown_times?)
	datetime(year,month,day,hour?,minute?,second?,microsecond?)`

// The UTC instance of each library.
var (
	PendulumUTC = &Timezone{tz.UTC, namedClass, nil, "UTC", "Timezone('UTC')"}
	StandardUTC = &Timezone{tz.UTC, offsetClass, "UTC", "UTC", "datetime.timezone.utc"}

	localZone     = &Timezone{tz.UTC, offsetClass, "UTC", "UTC", "datetime.timezone(datetime.timedelta(0), 'UTC')"}
	dateutilUTC   = &Timezone{tz.UTC, tzoffsetClass, "UTC", "tzutc()", "tzutc()"}
	dateutilLocal = &Timezone{tz.UTC, tzoffsetClass, "UTC", "tzlocal()", "tzlocal()"}
)

// zoneInstances contains the one tzinfo that each library has for an IANA zone.
type zoneInstances struct{ pendulum, zoneInfo, dateutil *Timezone }

// getZoneTable maps each IANA name to a function that creates its instances on the first call.
var getZoneTable = sync.OnceValue(func() map[string]func() zoneInstances {
	table := make(map[string]func() zoneInstances, len(tz.ListNames()))
	for _, name := range tz.ListNames() {
		table[name] = sync.OnceValue(func() zoneInstances { return newZoneInstances(tz.Load(name)) })
	}
	return table
})

func newZoneInstances(z *tz.Zone) zoneInstances {
	name := z.Name()
	instances := zoneInstances{
		pendulum: &Timezone{Zone: z, class: namedClass, str: name, repr: "Timezone('" + name + "')"},
		zoneInfo: &Timezone{Zone: z, class: zoneInfoClass, str: name, repr: "zoneinfo.ZoneInfo(key='" + name + "')"},
		dateutil: &Timezone{Zone: z, class: tzfileClass}, // Its repr contains a file path, so it is unknown.
	}
	if z == tz.UTC {
		instances.pendulum = PendulumUTC
	}
	return instances
}

// getZoneInstances returns the same instances for every call with one IANA zone z.
func getZoneInstances(z *tz.Zone) zoneInstances {
	getInstances := getZoneTable()[z.Name()]
	if getInstances == nil {
		return newZoneInstances(z)
	}
	return getInstances()
}

// GetPendulumZone returns pendulum.timezone(z.Name()).
func GetPendulumZone(z *tz.Zone) *Timezone { return getZoneInstances(z).pendulum }

func loadZone(name string) *tz.Zone {
	z := tz.Load(name)
	if z == nil {
		err := py.NewError("python.unknown_timezone", "name", name)
		nearest := ""
		for _, candidate := range tz.ListNames() {
			if strings.EqualFold(candidate[strings.LastIndexByte(candidate, '/')+1:], name) {
				nearest = candidate
			}
		}
		if nearest == "" && len(name) > 4 && len(name) < 40 { // An abbreviation matches too many names.
			nearest = message.FindNearest(name, tz.ListNames())
		}
		if nearest != "" {
			err.Hint = message.New("python.did_you_mean", "name", nearest)
		}
		panic(err)
	}
	return z
}

func newFixedZone(thread *py.Thread, class *py.Class, seconds int, label py.Value, repr string) *Timezone {
	if py.Abs(seconds) >= secondsPerDay {
		py.RaiseBadValue(thread, class.Name, seconds)
	}
	return &Timezone{tz.NewFixedZone("", seconds), class, label, repr, repr}
}

func newPendulumOffset(thread *py.Thread, seconds int) *Timezone {
	name := formatOffset(seconds/60*tz.Minute, ":")
	return newFixedZone(thread, fixedClass, seconds, name, "FixedTimezone("+strconv.Itoa(seconds)+`, name="`+name+`")`)
}

func newStandardOffset(thread *py.Thread, seconds int) *Timezone {
	if seconds == 0 {
		return StandardUTC
	}
	name := "UTC" + formatOffset(seconds*tz.Second, ":")
	repr := "datetime.timezone(" + py.Repr(thread, NewTimedelta(seconds*tz.Second)) + ")"
	tzinfo := newFixedZone(thread, offsetClass, seconds, name, repr)
	tzinfo.str = name
	return tzinfo
}

func newDateutilOffset(thread *py.Thread, name py.Value, seconds int) *Timezone {
	return newFixedZone(thread, tzoffsetClass, seconds, name, "tzoffset"+py.Repr(thread, py.Tuple{name, seconds}))
}

// asPendulumZone converts pendulum's tz argument v: a name, an offset in hours or any tzinfo. reference, if not nil,
// determines the offset of a dateutil zone.
func asPendulumZone(thread *py.Thread, v py.Value, reference *DateTime) *Timezone {
	switch v := py.Unwrap(v).(type) {
	case py.NoneType:
		return PendulumUTC
	case string:
		if v == "local" || strings.EqualFold(v, "utc") {
			return PendulumUTC
		}
		return GetPendulumZone(loadZone(v))
	case *Timezone:
		switch {
		case v.isPendulum():
			return v
		case v.class == zoneInfoClass:
			return GetPendulumZone(v.Zone)
		case v.label == "UTC":
			return PendulumUTC
		case v.label != nil:
			return newPendulumOffset(thread, v.getOffset(0, false)/tz.Second)
		case reference == nil:
			return newPendulumOffset(thread, 0)
		}
		return newPendulumOffset(thread, reference.getOffset()/tz.Second)
	}
	return newPendulumOffset(thread, py.Truncate(thread, py.AsFloat(v)*60*60))
}

// asTimezone converts the standard library's tzinfo argument v. It returns nil for None.
func asTimezone(v py.Value) *Timezone {
	tzinfo, ok := v.(*Timezone)
	if !ok && v != py.None {
		py.RaiseWrongType(v, "tzinfo")
	}
	return tzinfo
}

func (tzinfo *Timezone) orNone() py.Value {
	if tzinfo == nil {
		return py.None
	}
	return tzinfo
}

func (tzinfo *Timezone) isPendulum() bool {
	return tzinfo != nil && (tzinfo.class == namedClass || tzinfo.class == fixedClass)
}

// findPeriod resolves w according to PEP 495: fold selects the period after a transition, also in a gap.
func (tzinfo *Timezone) findPeriod(w tz.Wall, fold bool) tz.Period {
	resolution := tzinfo.Zone.Resolve(w)
	if tzinfo.class == tzfileClass {
		tzinfo.checkTransitionTable(resolution.Later)
		fold = fold || resolution.Occurrence == tz.Gap
	}
	if fold {
		return tzinfo.Zone.FindPeriod(resolution.Later)
	}
	return tzinfo.Zone.FindPeriod(resolution.Earlier)
}

// checkTransitionTable raises if instant is after 2037 and the zone still has transitions. dateutil ignores the POSIX
// rule of a zone file, so its result then depends on how the file was compiled.
func (tzinfo *Timezone) checkTransitionTable(instant tz.Instant) {
	const endOf2037 = 2145916800 * tz.Second
	if instant >= endOf2037 && tzinfo.Zone.FindPeriod(instant).End != tz.MaxInstant {
		py.NotImplemented.Raise()
	}
}

func (tzinfo *Timezone) getOffset(w tz.Wall, fold bool) int {
	if tzinfo.Zone == tz.UTC {
		return 0
	}
	return int(tzinfo.findPeriod(w, fold).Offset)
}

// computeDSTOffset returns dst(): the offset of period minus that of the preceding standard period.
func (tzinfo *Timezone) computeDSTOffset(period tz.Period) int {
	standard := period
	for standard.DST && standard.Start != tz.Unset {
		standard = tzinfo.Zone.FindPeriod(standard.Start - 1)
	}
	if period.DST && period.Offset == standard.Offset {
		return tz.Hour
	}
	return int(period.Offset - standard.Offset)
}

// evalZoneMethod returns utcoffset(), dst() or tzname() for the wall time w.
func (tzinfo *Timezone) evalZoneMethod(method string, w tz.Wall, fold bool) py.Value {
	if tzinfo == nil {
		return py.None
	}
	period := tzinfo.findPeriod(w, fold)
	switch {
	case method == "utcoffset":
		return NewTimedelta(int(period.Offset))
	case method == "tzname" && tzinfo.label != nil:
		return tzinfo.label
	case method == "tzname":
		return period.Abbreviation
	case tzinfo.class == offsetClass:
		return py.None
	}
	return NewTimedelta(tzinfo.computeDSTOffset(period))
}

// Class implements python.Object.
func (tzinfo *Timezone) Class() *py.Class { return tzinfo.class }

// FormatText implements python.Printer.
func (tzinfo *Timezone) FormatText(_ *py.Thread, repr bool) string {
	if tzinfo.repr == "" {
		py.NotImplemented.Raise()
	}
	if repr {
		return tzinfo.repr
	}
	return tzinfo.str
}

// EvalMember implements python.Object.
func (tzinfo *Timezone) EvalMember(_ *py.Thread, a *py.Args) py.Value {
	switch a.Name {
	case "name", "key":
		if tzinfo.label != nil {
			return tzinfo.label
		}
		return tzinfo.Zone.Name()
	case "offset":
		return tzinfo.getOffset(0, false) / tz.Second
	case "datetime":
		return localizeWall(buildWall(a.Values, 0), tzinfo, true).withPendulum(false)
	case "convert":
		d := asDateTime(a.Get(0))
		if a.Bool(1) {
			return nil
		}
		if d.TZ == nil {
			return localizeWall(d.Wall, tzinfo, d.fold).withPendulum(d.isPendulum)
		}
		return d.convertToZone(tzinfo)
	}
	if a.Get(0) == py.None {
		if tzinfo.label == nil && tzinfo.Zone != tz.UTC {
			return nil
		}
		return tzinfo.evalZoneMethod(a.Name, 0, false)
	}
	d := asDateTime(a.Get(0))
	return tzinfo.evalZoneMethod(a.Name, d.Wall, d.fold)
}

// formatOffset formats offset, in microseconds, as +HH:MM. It appends the seconds if they are nonzero.
func formatOffset(offset int, separator string) string {
	sign, seconds := "+", py.Abs(offset)/tz.Second
	if offset < 0 {
		sign = "-"
	}
	text := sign + py.FormatPadded(seconds/3600, 2) + separator + py.FormatPadded(seconds/60%60, 2)
	if seconds%60 != 0 {
		text += separator + py.FormatPadded(seconds%60, 2)
	}
	return text
}
