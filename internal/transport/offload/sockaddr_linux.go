package offload

import (
	"encoding/binary"
	"net"
	"net/netip"
	"strconv"

	"golang.org/x/sys/unix"
)

// sockaddr is a sockaddr_in or a sockaddr_in6.
//
//	IPv4 = family(2) port(2) address(4)
//	IPv6 = family(2) port(2) flow(4) address(16) interface(4)
type sockaddr [unix.SizeofSockaddrInet6]byte

// set stores an address and returns its length. A dual-stack socket accepts an IPv4 address unmapped.
func (s *sockaddr) set(a *net.UDPAddr) uint32 {
	*s = sockaddr{}
	binary.BigEndian.PutUint16(s[2:], uint16(a.Port))
	if ip := a.IP.To4(); ip != nil {
		binary.NativeEndian.PutUint16(s[:], unix.AF_INET)
		copy(s[4:], ip)
		return unix.SizeofSockaddrInet4
	}
	binary.NativeEndian.PutUint16(s[:], unix.AF_INET6)
	copy(s[8:], a.IP)
	if a.Zone != "" {
		index, _ := strconv.ParseUint(a.Zone, 10, 32) // a server writes only to addresses from get
		binary.NativeEndian.PutUint32(s[24:], uint32(index))
	}
	return unix.SizeofSockaddrInet6
}

// get returns the address. An IPv6 zone is given as the interface's index, which package net
// accepts in place of a name.
func (s *sockaddr) get() *net.UDPAddr {
	a := &struct {
		net.UDPAddr
		storage sockaddr
	}{storage: *s}
	a.Port, a.IP = int(binary.BigEndian.Uint16(s[2:])), a.storage[4:8:8]
	if binary.NativeEndian.Uint16(s[:]) == unix.AF_INET6 {
		a.IP = a.storage[8:24:24]
		if index := binary.NativeEndian.Uint32(s[24:]); index != 0 {
			a.Zone = strconv.FormatUint(uint64(index), 10)
		}
	}
	return &a.UDPAddr
}

// addrPort is get for a caller that must not allocate. An IPv4 address is unmapped.
func (s *sockaddr) addrPort() netip.AddrPort {
	ip := netip.AddrFrom4([4]byte(s[4:]))
	if binary.NativeEndian.Uint16(s[:]) == unix.AF_INET6 {
		ip = netip.AddrFrom16([16]byte(s[8:])).Unmap()
		if index := binary.NativeEndian.Uint32(s[24:]); index != 0 {
			ip = ip.WithZone(strconv.FormatUint(uint64(index), 10))
		}
	}
	return netip.AddrPortFrom(ip, binary.BigEndian.Uint16(s[2:]))
}
