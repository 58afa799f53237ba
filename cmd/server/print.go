package main

import (
	"fmt"
	"io"
	"os"
	"strings"
	"text/tabwriter"
	"time"

	"golang.org/x/term"

	"qie-mcp/internal/text/terminal"
)

// say prints one line that may hold text from a file or the database.
func say(out io.Writer, format string, args ...any) error {
	_, err := fmt.Fprintln(out, terminal.Line(fmt.Sprintf(format, args...)))
	return err
}

// printTable prints aligned columns, the first row being their headings.
func printTable(out io.Writer, rows [][]string) error {
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	for _, row := range rows {
		cells := make([]string, len(row))
		for i, cell := range row {
			cells[i] = terminal.Line(cell)
			if cell == "" {
				cells[i] = "-"
			}
		}
		if _, err := fmt.Fprintln(table, strings.Join(cells, "\t")); err != nil {
			return err
		}
	}
	return table.Flush()
}

func printJSON(out io.Writer, compact []byte) error {
	_, err := fmt.Fprintln(out, terminal.JSON(string(compact)))
	return err
}

func isTerminal(out io.Writer) bool {
	file, isFile := out.(*os.File)
	return isFile && term.IsTerminal(int(file.Fd()))
}

func takesColor(out io.Writer) bool {
	return isTerminal(out) && os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb"
}

// choose picks the words for a fact.
func choose(fact bool, yes, no string) string {
	if fact {
		return yes
	}
	return no
}

// counted is a number with its noun, such as "2 objects".
func counted(n int, noun string) string {
	return fmt.Sprintf("%d %s%s", n, noun, choose(n == 1, "", "s"))
}

func timestamp(t time.Time) string { return t.UTC().Format(time.RFC3339) }
