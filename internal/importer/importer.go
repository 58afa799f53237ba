// Package importer loads QIE exports and site files into the store.
//
// Files are first read and checked alone, then compared with what is stored. What differs is
// written in one transaction.
package importer

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"

	"golang.org/x/net/html/charset"

	"qie-mcp/internal/catalog"
	"qie-mcp/internal/store"
)

// Options change what an import does. The zero value is ready to use.
type Options struct {
	// Catalog classes the fields. Nil is the built-in one.
	Catalog *catalog.Catalog
	// DryRun reports the changes without writing them.
	DryRun bool
	// Prune deletes what the files' zones hold beyond the files, and the users or roles that a file
	// with some does not list.
	Prune bool
	// Force goes ahead with changes that look like an accident.
	Force bool
	// Environment keeps the files' objects apart from those of other engines. Empty is the default one.
	Environment string
	// AsOf dates the new states, in place of each export's own date or now.
	AsOf time.Time
	// Encoding names the code page of an export's variables that are not UTF-8. Empty is Windows-1252.
	Encoding string
	// Compare adds the differences to the report.
	Compare bool
	// Progress, if set, hears how far each stage has come.
	Progress func(stage string, done, total int)

	// comparedBytes, unless it is 0, bounds the objects that Compare looks into.
	comparedBytes int
}

func (o Options) progress(stage string) func(done, total int) {
	return func(done, total int) {
		if o.Progress != nil {
			o.Progress(stage, done, total)
		}
	}
}

func (o Options) withDefaults() Options {
	o.Catalog, o.Encoding = cmp.Or(o.Catalog, catalog.Builtin()), cmp.Or(o.Encoding, defaultEncoding)
	return o
}

// Import loads the files, all or nothing. Where they hold the same object, the later wins.
func Import(ctx context.Context, writer *store.Writer, files []File, options Options) (*Report, error) {
	options.comparedBytes = baseComparedBytes + unpackedSize(files)/bytesPerCompared
	j := newJob("import", options)
	sources, err := j.readSources(ctx, files)
	if err != nil {
		return nil, err
	}
	for _, file := range files {
		j.entry.Files = append(j.entry.Files, strings.ToValidUTF8(file.Name, "?"))
	}
	if !options.DryRun && options.AsOf.IsZero() {
		j.steps = supersededExports(sources)
	}
	return j.run(ctx, writer, func(_ *store.Import, p *plan) error { return p.load(sources) })
}

// job is one import, restore or removal of a zone.
type job struct {
	options Options
	report  *Report
	entry   store.JournalEntry
	// steps are the earlier exports, which are written one by one on the way to the result.
	steps []*source
}

func newJob(command string, options Options) *job {
	return &job{options: options.withDefaults(), report: newReport(options.DryRun), entry: store.JournalEntry{Command: command}}
}

func (j *job) readSources(ctx context.Context, files []File) ([]*source, error) {
	if err := checkEnvironment(j.options.Environment); err != nil {
		return nil, err
	}
	if encoding, _ := charset.Lookup(j.options.Encoding); encoding == nil {
		return nil, fmt.Errorf("--encoding %q is no known code page: give one such as windows-1250 or shift_jis", j.options.Encoding)
	}
	room := newAllowance(files)
	sources := make([]*source, len(files))
	for i, file := range files {
		sources[i] = newSource(file.Name, j.options, j.report, room)
		j.options.progress("Reading file")(i+1, len(files))
		if err := sources[i].read(ctx, file.Data); err != nil {
			return nil, err
		}
	}
	return sources, nil
}

// preparation turns a plan of what is stored into one of what should be.
type preparation func(*store.Import, *plan) error

// run writes the changes that prepare leads to, in one transaction.
func (j *job) run(ctx context.Context, writer *store.Writer, prepare preparation) (*Report, error) {
	find := j.findChanges
	if len(j.steps) > 0 {
		find = j.findChangesAfterSteps
	}
	writer.Catalog = j.options.Catalog
	return j.report, writer.Import(ctx, func(tx *store.Import) error {
		changes, err := find(ctx, tx, prepare)
		if err != nil || j.options.DryRun {
			return err
		}
		j.entry.Events = j.report.Access
		return tx.Apply(ctx, changes, j.entry, j.options.progress("Writing"))
	})
}

// findChanges finds the changes that prepare leads to, checks them, and puts them in the report.
func (j *job) findChanges(ctx context.Context, tx *store.Import, prepare preparation) (changes store.Changes, err error) {
	stored, err := tx.Inventory(ctx)
	if err != nil {
		return changes, err
	}
	p := newPlan(stored, j.options, j.report)
	if err := prepare(tx, p); err != nil {
		return changes, err
	}
	p.dropOrphanedAccess()
	if err := tx.FollowNewIDs(ctx, p.followNewIDs()); err != nil {
		return changes, err
	}
	sameBody, err := tx.SameBodies(ctx, p.alreadyStored(), j.options.progress("Comparing"))
	if err != nil {
		return changes, err
	}
	changes = p.changes(sameBody)
	if err := p.refuseAccidents(changes); err != nil {
		return changes, err
	}
	j.report.describe(p, changes)
	if j.options.Compare {
		j.report.Comparison, err = p.compareWithStored(ctx, tx)
	}
	return changes, err
}
