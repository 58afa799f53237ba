//go:build unix

package localpg

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
)

const (
	// startStopTimeout bounds a start or a stop. Crash recovery on a slow disk is the longest of them.
	startStopTimeout = 2 * time.Minute
	pollInterval     = 10 * time.Millisecond
	// logTailLines is enough for PostgreSQL's message with its detail and hint.
	logTailLines = 4
	// cannotConnectNow is the SQLSTATE of a server that is starting or stopping.
	cannotConnectNow = "57P03"
)

// Start returns once the server accepts connections, starting it if it is not running. Open and
// Throwaway call it; tests call it again after Stop or Kill.
func (c *Cluster) Start(ctx context.Context) error {
	var exited <-chan error
	ctx, cancel := context.WithTimeoutCause(ctx, startStopTimeout,
		fmt.Errorf("the private PostgreSQL did not start in %v: see %s", startStopTimeout, c.logPath()))
	defer cancel()
	return poll(ctx, func() (ready bool, err error) {
		select {
		case err := <-exited:
			return false, c.failure(ctx, "postgres", err)
		default:
		}
		if c.listening() {
			return c.accepting(ctx)
		}
		if exited == nil {
			exited, err = c.launchServer(ctx)
		}
		return false, err
	})
}

// Stop shuts the server down cleanly, ending its connections.
func (c *Cluster) Stop() error { return c.signal(syscall.SIGINT) }

// Kill stops the server at once, as a crash would: the next Start has to recover.
func (c *Cluster) Kill() error { return c.signal(syscall.SIGQUIT) }

func (c *Cluster) signal(signal syscall.Signal) error {
	// With no server behind it, the pid file may name some other process by now.
	if !c.listening() {
		return nil
	}
	pidFile := c.dataFile("postmaster.pid")
	text, err := os.ReadFile(pidFile)
	if err != nil {
		return err
	}
	line, _, _ := strings.Cut(string(text), "\n")
	pid, err := strconv.Atoi(line)
	if err != nil || pid <= 1 {
		return fmt.Errorf("%s names no process", pidFile)
	}
	if err := syscall.Kill(pid, signal); err != nil {
		return fmt.Errorf("stop the private PostgreSQL: %w", err)
	}
	ctx, cancel := context.WithTimeoutCause(context.Background(), startStopTimeout,
		fmt.Errorf("the private PostgreSQL (process %d) did not stop in %v", pid, startStopTimeout))
	defer cancel()
	return poll(ctx, func() (bool, error) {
		_, err := os.Stat(pidFile)
		return err != nil, nil
	})
}

func (c *Cluster) listening() bool {
	conn, err := net.Dial("unix", filepath.Join(c.socketDir, socketName))
	if err == nil {
		_ = conn.Close()
	}
	return err == nil
}

// accepting fails only on a refusal that waiting will not mend, such as a wrong password.
func (c *Cluster) accepting(ctx context.Context) (bool, error) {
	conn, err := pgconn.Connect(ctx, c.URL())
	if err == nil {
		return true, conn.Close(ctx)
	}
	if refusal, ok := errors.AsType[*pgconn.PgError](err); ok && refusal.Code != cannotConnectNow {
		return false, fmt.Errorf("the private PostgreSQL in %s: %w", c.home, refusal)
	}
	return false, nil
}

func (c *Cluster) launchServer(ctx context.Context) (<-chan error, error) {
	postgres, err := c.binary(ctx, "postgres")
	if err != nil {
		return nil, err
	}
	settings := []string{
		"listen_addresses=",
		"port=" + port,
		"unix_socket_directories=..", // relative to the data, so never too long
		"unix_socket_permissions=0700",
		// Failed statements and their rows would put configuration in the log.
		"log_min_error_statement=panic",
		"log_error_verbosity=terse",
		"logging_collector=off",
	}
	if c.watchdog != nil {
		settings = append(settings, "fsync=off", "synchronous_commit=off", "max_connections=300")
	}
	cmd := c.account.command(context.WithoutCancel(ctx), postgres)
	dir, done, err := c.reach(cmd, c.serverDir())
	if err != nil {
		return nil, err
	}
	defer done()
	cmd.Args = append(cmd.Args, "-D", dir+"/data")
	for _, setting := range settings {
		cmd.Args = append(cmd.Args, "-c", setting)
	}
	return c.launch(cmd)
}

// launch starts cmd with a fresh log, and reports its end on the channel.
func (c *Cluster) launch(cmd *exec.Cmd) (<-chan error, error) {
	log, err := os.OpenFile(c.logPath(), os.O_WRONLY|os.O_CREATE|os.O_TRUNC|os.O_APPEND, 0o600)
	if err != nil {
		return nil, err
	}
	cmd.Stdout, cmd.Stderr = log, log
	if err := errors.Join(cmd.Start(), log.Close()); err != nil {
		return nil, err
	}
	forget := c.watchdog.watch(cmd.Process.Pid)
	exited := make(chan error, 1)
	go func() {
		err := cmd.Wait()
		forget()
		exited <- err
	}()
	return exited, nil
}

func (c *Cluster) logPath() string { return c.path("postgres.log") }

// failure explains the end of a program by the last lines that it logged.
func (c *Cluster) failure(ctx context.Context, program string, exit error) error {
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	text, err := os.ReadFile(c.logPath())
	if err != nil {
		return errors.Join(exit, err)
	}
	lines := strings.Split(strings.TrimSpace(string(text)), "\n")
	tail := strings.Join(lines[max(0, len(lines)-logTailLines):], "; ")
	return fmt.Errorf("the private PostgreSQL in %s: %s ended: %s", c.home, program, tail)
}

// poll calls check until it is done or fails.
func poll(ctx context.Context, check func() (done bool, err error)) error {
	for {
		if done, err := check(); done || err != nil {
			return err
		}
		select {
		case <-ctx.Done():
			return context.Cause(ctx)
		case <-time.After(pollInterval):
		}
	}
}
