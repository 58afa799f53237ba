package main

import (
	"fmt"
	"io"
	"runtime/debug"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"qie-mcp/internal/importer"
	"qie-mcp/internal/store"
)

func newImportCommand(a *app) *cobra.Command {
	var options importer.Options
	cmd := &cobra.Command{
		Use:   "import FILE...",
		Short: "Load QIE exports and site files",
		Long: `Load QIE exports (.qie or their XML) and site files (JSON or YAML), all or nothing, and record a snapshot.

Objects are matched by type and id, and where two files hold the same one, the later wins.
The values of secrets and private keys are never stored.`,
		Example: "  qie-mcp import --dry-run lab.qie users.yaml\n  qie-mcp import --environment test lab-test.qie",
		Args:    withUsage(cobra.MinimumNArgs(1)),
		RunE: func(cmd *cobra.Command, paths []string) error {
			files, err := readFiles(paths)
			if err != nil {
				return err
			}
			defer debug.SetMemoryLimit(debug.SetMemoryLimit(-1)) // A negative limit only reads the one in force.
			report, err := a.change(cmd, &options, func(writer *store.Writer) (*importer.Report, error) {
				stored, err := writer.CountObjects(cmd.Context())
				if err != nil {
					return nil, err
				}
				debug.SetMemoryLimit(importer.MemoryTarget(files, stored))
				return importer.Import(cmd.Context(), writer, files, options)
			})
			if err == nil && !wantsJSON(cmd) {
				_, err = fmt.Fprintf(cmd.OutOrStdout(), "\nNext: %s\n", stepAfter(report))
			}
			return err
		},
	}
	flags := cmd.Flags()
	addChangeFlags(flags, &options)
	flags.BoolVar(&options.Prune, "prune", false,
		"delete what the files' zones hold beyond the files, and unlisted users or roles if the files list some")
	flags.BoolVar(&options.Force, "force", false,
		"go ahead although objects would move between zones, go back to an older export or lose all their nodes, or over half a zone be pruned")
	flags.StringVar(&options.Environment, "environment", "", "keep the files apart, as the engine of this `name`, such as test")
	addTimeFlag(flags, &options.AsOf, "as-of", "date the changes to this `time`, not to each export's own date or now")
	addEncodingFlag(flags, &options)
	return cmd
}

func addChangeFlags(flags *pflag.FlagSet, options *importer.Options) {
	flags.BoolVar(&options.DryRun, "dry-run", false, "print what would change, and write nothing")
	flags.Bool("json", false, "print the differences and the report as JSON")
}

func addEncodingFlag(flags *pflag.FlagSet, options *importer.Options) {
	flags.StringVar(&options.Encoding, "encoding", "windows-1252", "`code page` of an export's variables that are not UTF-8")
}

func wantsJSON(cmd *cobra.Command) bool {
	wanted, _ := cmd.Flags().GetBool("json")
	return wanted
}

// change completes the options, runs an import or the like, and prints its report.
func (a *app) change(cmd *cobra.Command, options *importer.Options, run func(*store.Writer) (*importer.Report, error)) (report *importer.Report, err error) {
	withWriter := a.withObjectWriter
	if options.DryRun {
		withWriter = a.withWriter
	}
	err = withWriter(cmd.Context(), func(writer *store.Writer) (err error) {
		var erase func()
		options.Catalog, options.Compare = writer.Catalog, options.DryRun || wantsJSON(cmd)
		options.Progress, erase = progressLine(cmd.ErrOrStderr())
		defer erase()
		report, err = run(writer)
		return err
	})
	if err != nil {
		return nil, err
	}
	out := cmd.OutOrStdout()
	switch {
	case wantsJSON(cmd):
		err = printJSON(out, report.JSON())
	case options.Compare && len(report.Comparison.Objects) > 0:
		_, err = fmt.Fprintf(out, "%s\nDifferences:\n%s", report, report.Comparison.Text(takesColor(out)))
	default:
		_, err = fmt.Fprint(out, report)
	}
	return report, err
}

func readFiles(paths []string) ([]importer.File, error) {
	files := make([]importer.File, len(paths))
	for i, path := range paths {
		var err error
		if files[i], err = importer.ReadFile(path); err != nil {
			return nil, err
		}
	}
	return files, nil
}

func stepAfter(report *importer.Report) string {
	switch {
	case report.DryRun:
		return "the same command without --dry-run"
	case !report.HasUsers:
		return "qie-mcp user add NAME --admin"
	}
	return "qie-mcp token create USER, then qie-mcp serve"
}

// progressLine rewrites one line of a terminal, and stays silent on anything else.
func progressLine(out io.Writer) (show func(stage string, done, total int), erase func()) {
	if !isTerminal(out) {
		return nil, func() {}
	}
	rewrite := func(text string) { fmt.Fprintf(out, "\r%-40s\r", text) }
	show = func(stage string, done, total int) { rewrite(fmt.Sprintf("%s: %d of %d", stage, done, total)) }
	return show, func() { rewrite("") }
}
