module github.com/dagtime/dagtime

go 1.27

require (
	github.com/bmatcuk/doublestar/v4 v4.10.9
	github.com/goccy/go-yaml v1.19.2
	github.com/mattn/go-runewidth v0.0.35
	github.com/ncruces/go-strftime v1.3.0
	github.com/pelletier/go-toml/v2 v2.4.3
	github.com/robfig/cron/v3 v3.0.1
	github.com/spf13/cobra v1.10.2
	github.com/spf13/pflag v1.1.0
	golang.org/x/sync v0.25.0
	golang.org/x/term v0.49.0
	honnef.co/go/js/dom/v2 v2.0.0-20250304181735-b5e52f05e89d
	pgregory.net/rapid v1.3.0
)

require (
	github.com/clipperhouse/uax29/v2 v2.2.0 // indirect
	github.com/inconshreveable/mousetrap v1.1.0 // indirect
	golang.org/x/sys v0.51.0 // indirect
)

// An npm package holds Go code.
ignore ./node_modules
