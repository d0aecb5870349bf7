package probe

import (
	"encoding/binary"
	"slices"
	"sync"

	"golang.org/x/sys/unix"

	"github.com/skhost/skhost/term/internal/proc"
)

// peers tells a socket between two of a terminal's processes, as Neovim has, from
// one that leads elsewhere, as that of ssh or a tmux client does.
type peers struct {
	mu    sync.Mutex
	known map[uint32]peer // by the inode of the near end
}

// A peer is the far end of a socket. Its inode is 0 if that is out of sight.
type peer struct {
	listening bool
	inode     uint32
	pid, fd   int // where it was last found
}

func (p *peers) anyOutside(sockets []uint32, pids []int) bool {
	if len(sockets) == 0 {
		return false
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	const most = 256
	if p.known == nil || len(p.known) > most {
		p.known = map[uint32]peer{}
	}
	for _, inode := range sockets {
		far, ok := p.known[inode]
		if !ok {
			far = askPeer(inode)
		}
		inside := far.listening || far.inode != 0 && far.findIn(pids)
		p.known[inode] = far
		if !inside {
			return true
		}
	}
	return false
}

func (p *peer) findIn(pids []int) bool {
	holds := func(pid, fd int) bool {
		inode, ok := socketInode(link(pid, fd))
		return ok && inode == p.inode
	}
	if slices.Contains(pids, p.pid) && holds(p.pid, p.fd) {
		return true
	}
	for _, pid := range pids {
		for _, fd := range proc.Numbered(dirOf(pid) + "fd") {
			if holds(pid, fd) {
				p.pid, p.fd = pid, fd
				return true
			}
		}
	}
	return false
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
	far := peer{listening: data[header+2] == listening}
	if attribute := data[header+reply : n]; len(attribute) >= 8 && order.Uint16(attribute[2:]) == peerAttribute {
		far.inode = order.Uint32(attribute[4:])
	}
	return far
}
