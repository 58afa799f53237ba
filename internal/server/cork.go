package server

import (
	"context"
	"crypto/tls"
	"net"
	"net/http"
	"sync"
)

// net/http sends a response in two writes once it outgrows a 4 KB buffer, and a write to a socket
// costs about as much as a tool. A corked connection joins them. Without it, find_usages over TLS
// loses 7% of its rate, and falls under twice the peer's.
const (
	httpBufferBytes = 3 << 10 // leaves room for the headers
	maxCorkedBytes  = 64 << 10
)

type corkingListener struct{ net.Listener }

func (l corkingListener) Accept() (net.Conn, error) {
	conn, err := l.Listener.Accept()
	if err != nil {
		return nil, err
	}
	return &corkedConn{TCPConn: conn.(*net.TCPConn)}, nil
}

// corkedConn holds back what is written to it while held is set. It lies beneath TLS, whose reader may write too.
type corkedConn struct {
	*net.TCPConn
	mu   sync.Mutex
	held *[]byte
}

func (c *corkedConn) Write(data []byte) (int, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.held == nil {
		return c.TCPConn.Write(data)
	}
	*c.held = append(*c.held, data...)
	return len(data), nil
}

// joinWrites sends all that work writes in one system call.
func (c *corkedConn) joinWrites(work func()) {
	held := responses.Get().(*[]byte)
	defer responses.Put(held)
	c.mu.Lock()
	*held, c.held = (*held)[:0], held
	c.mu.Unlock()
	work()
	c.mu.Lock()
	defer c.mu.Unlock()
	c.held = nil
	if _, err := c.TCPConn.Write(*held); err != nil {
		_ = c.Close() // net/http has not seen the failure, and would use the connection again
	}
}

type connKey struct{}

func withConn(ctx context.Context, conn net.Conn) context.Context {
	if secured, isTLS := conn.(*tls.Conn); isTLS {
		conn = secured.NetConn()
	}
	return context.WithValue(ctx, connKey{}, conn)
}

func writeAnswer(w http.ResponseWriter, r *http.Request, body []byte) {
	conn, canCork := r.Context().Value(connKey{}).(*corkedConn)
	if !canCork || r.ProtoMajor != 1 || len(body) < httpBufferBytes || len(body) > maxCorkedBytes {
		writeJSON(w, http.StatusOK, body)
		return
	}
	conn.joinWrites(func() {
		writeJSON(w, http.StatusOK, body)
		_ = http.NewResponseController(w).Flush()
	})
}
