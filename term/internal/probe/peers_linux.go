package probe

import (
	"encoding/binary"
	"slices"
	"strconv"

	"golang.org/x/sys/unix"
)

// peers tells a socket between two of a terminal's processes, as Neovim has, from one that
// leads to a relay's server, as a tmux client's does, and from one that leads elsewhere.
type peers struct {
	known     map[uint32]*peer // by the inode of the near end
	ttyServer peer
}

// A socket is one that a process waits for.
type socket struct {
	inode uint32
	pid   int
}

// A peer is the far end of a socket. Its inode is 0 if that is out of sight.
type peer struct {
	local, listening bool
	inode            uint32
	pid, fd          int  // where it was last found
	searched         bool // among all processes
	server           bool // that process keeps terminals
	checks           int  // for that
}

// follow returns the servers that the sockets lead to, and a process with one that leads elsewhere, or 0.
func (p *peers) follow(sockets []socket, pids []int) (servers []int, outside int) {
	const most = 256
	if p.known == nil || len(p.known) > most {
		p.known = map[uint32]*peer{}
	}
	for _, s := range sockets {
		far := p.known[s.inode]
		if far == nil || far.local && !far.listening && far.inode == 0 { // it may have been accepted since
			far = new(askPeer(s.inode))
			p.known[s.inode] = far
		}
		switch target := "socket:[" + strconv.Itoa(int(far.inode)) + "]"; {
		case far.listening:
		case far.inode == 0:
			outside = s.pid
		case far.find(target, pids):
		case !far.findServer(target):
			outside = s.pid
		case !slices.Contains(servers, far.pid):
			servers = append(servers, far.pid)
		}
	}
	return servers, outside
}

// find reports whether one of the processes holds the target.
func (p *peer) find(target string, pids []int) bool {
	if p.pid != 0 && link(p.pid, p.fd) == target {
		return slices.Contains(pids, p.pid)
	}
	for _, pid := range pids {
		if fd := descriptor(pid, func(link string) bool { return link == target }); fd >= 0 {
			p.pid, p.fd = pid, fd
			return true
		}
	}
	return false
}

// findServer reports whether a process that keeps terminals holds the target.
func (p *peer) findServer(target string) bool {
	if held := p.pid != 0 && link(p.pid, p.fd) == target; !held && (!p.searched || p.pid != 0) {
		p.pid, p.fd = holder(target, nil)
		p.searched, p.server, p.checks = true, false, 0
	}
	// One that is starting has no terminal yet, and one that is no relay may have many descriptors.
	const eagerChecks = 256
	if p.checks++; p.pid != 0 && !p.server && (p.checks < eagerChecks || p.checks%eagerChecks == 0) {
		p.server = descriptor(p.pid, isMaster) >= 0
	}
	return p.server
}

// ttyHolder returns a process, not among pids, that has been handed the terminal, or 0.
func (p *peers) ttyHolder(tty string, pids []int) int {
	if s := &p.ttyServer; s.pid == 0 || link(s.pid, s.fd) != tty {
		s.pid, s.fd = holder(tty, pids)
	}
	return p.ttyServer.pid
}

// askPeer asks sock_diag(7) about one Unix socket. Any other socket, and any failure, is out of sight.
func askPeer(inode uint32) peer {
	const (
		showPeer, peerAttribute = 4, 2 // UDIAG_SHOW_PEER, UNIX_DIAG_PEER
		listening               = 10   // TCP_LISTEN
		header, reply           = unix.SizeofNlMsghdr, 16
	)
	fd, err := unix.Socket(unix.AF_NETLINK, unix.SOCK_DGRAM|unix.SOCK_CLOEXEC|unix.SOCK_NONBLOCK, unix.NETLINK_SOCK_DIAG)
	if err != nil {
		return peer{}
	}
	defer unix.Close(fd)
	request := struct {
		unix.NlMsghdr
		Family, Protocol    uint8
		_                   uint16
		States, Inode, Show uint32
		Cookie              uint64
	}{Family: unix.AF_UNIX, States: ^uint32(0), Inode: inode, Show: showPeer, Cookie: ^uint64(0)}
	request.NlMsghdr = unix.NlMsghdr{Len: uint32(binary.Size(request)), Type: unix.SOCK_DIAG_BY_FAMILY, Flags: unix.NLM_F_REQUEST}
	order := binary.NativeEndian
	data, _ := binary.Append(nil, order, request) // its size is fixed
	if _, err := unix.Write(fd, data); err != nil {
		return peer{}
	}
	data = make([]byte, 256)
	n, err := unix.Read(fd, data)
	if err != nil || n < header+reply || order.Uint16(data[4:]) != unix.SOCK_DIAG_BY_FAMILY {
		return peer{}
	}
	far := peer{local: true, listening: data[header+2] == listening}
	if attribute := data[header+reply : n]; len(attribute) >= 8 && order.Uint16(attribute[2:]) == peerAttribute {
		far.inode = order.Uint32(attribute[4:])
	}
	return far
}
