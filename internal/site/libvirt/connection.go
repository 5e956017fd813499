package libvirt

import (
	"context"
	"encoding/binary"
	"errors"
	"io"
	"net"
	"time"

	virt "github.com/digitalocean/go-libvirt"
	"github.com/digitalocean/go-libvirt/socket/dialers"

	"github.com/slipway-k8s/slipway/internal/site"
)

const (
	questionTimeout = 20 * time.Second

	// A message starts with its length, which counts that and a header. The upper bound is libvirt's own.
	lengthBytes, leastMessage, mostMessage = 4, 28, 32<<20 + 4
)

// connection implements site.Connection. It asks each question once.
type connection struct {
	answers site.Answers
	// promised is what the clusters that were checked so far would take.
	promised site.Promises
}

// Connect implements site.Provider.
func (Provider) Connect(site.Login) site.Connection { return &connection{} }

// Reach implements site.Connection.
func (*connection) Reach(context.Context) error { return nil }

// ask makes some calls in a session of their own, so that none outlives its question.
func ask[T any](ctx context.Context, c *connection, uri, question string, calls func(*virt.Libvirt) (T, error)) (T, error) {
	return site.Ask(&c.answers, uri+" "+question, func() (answer T, _ error) {
		ctx, cancel := context.WithTimeout(ctx, questionTimeout)
		defer cancel()
		at := daemonAt(uri)
		socket, err := new(net.Dialer).DialContext(ctx, "tcp", at.address)
		if err != nil {
			return answer, site.Problem{
				What: "libvirt does not answer: " + site.Steady(err),
				Cure: `on the host run "systemctl enable --now libvirtd-tcp.socket", and let the manager through its firewall`,
			}
		}
		// The library takes no context, and gives up when its socket closes.
		context.AfterFunc(ctx, func() { _ = socket.Close() })
		session := virt.NewWithDialer(dialers.NewAlreadyConnected(&framed{Conn: socket}))
		if err = session.ConnectToURI(virt.ConnectURI(at.driver + "://" + at.path)); err == nil {
			answer, err = calls(session)
			// The daemon logs an error for a client that just hangs up.
			_ = session.ConnectClose()
		}
		return answer, explain(at, err)
	})
}

func explain(at daemon, err error) error {
	said, isSaid := errors.AsType[virt.Error](err)
	switch {
	case err == nil:
		return nil
	case !isSaid:
		return site.Problem{What: at.address + " does not answer as libvirt does", Cure: "correct the Site's libvirt.uri, or look at the daemon's log"}
	case hasCode(err, virt.ErrAuthFailed), hasCode(err, virt.ErrRPC) && said.Message == "authentication required":
		return site.Problem{What: "libvirt asks for a login, and its provider has none", Cure: `set auth_tcp = "none" in libvirtd.conf, once a firewall lets only the manager in`}
	}
	return site.Problem{What: "libvirt said " + site.Said(said.Message), Cure: "correct the Site's libvirt.uri, or look at the daemon's log"}
}

func hasCode(err error, code virt.ErrorNumber) bool {
	said, ok := errors.AsType[virt.Error](err)
	return ok && said.Code == uint32(code)
}

// framed ends a connection at a message of an impossible length. The library allocates whatever
// length it reads, and from another kind of server that is gigabytes, or negative.
type framed struct {
	net.Conn
	// length holds what is unread of the message's length, and left counts its bytes after that.
	length []byte
	left   int
}

func (f *framed) Read(data []byte) (int, error) {
	if f.left == 0 {
		f.length = make([]byte, lengthBytes)
		if _, err := io.ReadFull(f.Conn, f.length); err != nil {
			return 0, err
		}
		size := binary.BigEndian.Uint32(f.length)
		if size < leastMessage || size > mostMessage {
			return 0, errors.Join(io.ErrUnexpectedEOF, f.Close())
		}
		f.left = int(size) - lengthBytes
	}
	if len(f.length) > 0 {
		n := copy(data, f.length)
		f.length = f.length[n:]
		return n, nil
	}
	n, err := f.Conn.Read(data[:min(len(data), f.left)])
	f.left -= n
	return n, err
}
