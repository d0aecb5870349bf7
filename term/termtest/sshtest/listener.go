package sshtest

import (
	"io"
	"net"
	"sync"
	"time"
)

// A Listener serves TCP connections on a free port of 127.0.0.1.
type Listener struct {
	Port int

	socket  *net.TCPListener
	serving sync.WaitGroup
	behind  *Listener // the server, if this one only delays

	mu   sync.Mutex
	open map[*net.TCPConn]bool // nil once closed
}

// Listen calls serve for each connection, on a goroutine of its own, and closes the connection
// when that returns. serve must return once its peer has gone. With a round trip other than zero,
// the bytes take half of it to pass each way.
func Listen(roundTrip time.Duration, serve func(*net.TCPConn)) (*Listener, error) {
	if roundTrip == 0 {
		return listen(serve)
	}
	server, err := listen(serve)
	if err != nil {
		return nil, err
	}
	proxy, err := listen(func(client *net.TCPConn) {
		far, err := net.Dial("tcp", server.socket.Addr().String())
		if err != nil {
			return
		}
		var both sync.WaitGroup
		both.Go(func() { delay(far, client, roundTrip/2) })
		delay(client, far, roundTrip/2)
		both.Wait()
	})
	if err != nil {
		server.Close()
		return nil, err
	}
	proxy.behind = server
	return proxy, nil
}

func listen(serve func(*net.TCPConn)) (*Listener, error) {
	socket, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	if err != nil {
		return nil, err
	}
	l := &Listener{Port: socket.Addr().(*net.TCPAddr).Port, socket: socket, open: map[*net.TCPConn]bool{}}
	l.serving.Go(func() {
		for {
			conn, err := socket.AcceptTCP()
			if err != nil || !l.track(conn) {
				return
			}
			l.serving.Go(func() {
				defer l.forget(conn)
				serve(conn)
			})
		}
	})
	return l, nil
}

func (l *Listener) track(conn *net.TCPConn) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.open == nil {
		conn.Close()
		return false
	}
	l.open[conn] = true
	return true
}

func (l *Listener) forget(conn *net.TCPConn) {
	l.mu.Lock()
	defer l.mu.Unlock()
	delete(l.open, conn)
	conn.Close()
}

// Drop cuts every connection. New ones are still accepted.
func (l *Listener) Drop() {
	l.mu.Lock()
	defer l.mu.Unlock()
	cut(l.open)
}

func cut(conns map[*net.TCPConn]bool) {
	for conn := range conns {
		// Unlike Close, these reach a socket that a child process holds too. They fail if the peer has gone.
		_, _ = conn.CloseRead(), conn.CloseWrite()
	}
}

// Close cuts every connection, and waits until each call of serve has returned.
func (l *Listener) Close() {
	l.socket.Close()
	l.mu.Lock()
	cut(l.open)
	l.open = nil
	l.mu.Unlock()
	l.serving.Wait()
	if l.behind != nil {
		l.behind.Close()
	}
}

// delay copies each read a fixed time after it came, and then closes to.
func delay(to io.WriteCloser, from io.Reader, by time.Duration) {
	type packet struct {
		data []byte
		due  time.Time
	}
	inFlight := make(chan packet, 1024)
	go func() {
		defer close(inFlight)
		buf := make([]byte, 64<<10)
		for {
			n, err := from.Read(buf)
			inFlight <- packet{append([]byte(nil), buf[:n]...), time.Now().Add(by)}
			if err != nil {
				return
			}
		}
	}()
	for p := range inFlight {
		time.Sleep(time.Until(p.due))
		_, _ = to.Write(p.data) // what a peer that has gone is sent is lost
	}
	to.Close()
}
