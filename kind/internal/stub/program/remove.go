package main

import (
	"bytes"
	"cmp"
	"context"
	"encoding/binary"
	"fmt"
	"io"
	"net"
	"net/http"
)

// removeContainer calls the CRI's RemoveContainer, which takes a running container away without the kubelet
// seeing it stop. (crictl stops a container first.) One string in and nothing out is too little to
// need a gRPC library.
func removeContainer(socket, id string) error {
	const firstFieldAsBytes = 1<<3 | 2
	message := append(binary.AppendUvarint([]byte{firstFieldAsBytes}, uint64(len(id))), id...)
	frame := append(binary.BigEndian.AppendUint32([]byte{0}, uint32(len(message))), message...) //nolint:gosec // An ID is short.

	transport := &http.Transport{
		Protocols: new(http.Protocols),
		DialContext: func(ctx context.Context, _, _ string) (net.Conn, error) {
			return new(net.Dialer).DialContext(ctx, "unix", socket)
		},
	}
	transport.Protocols.SetUnencryptedHTTP2(true)
	client := http.Client{Transport: transport}
	response, err := client.Post("http://localhost/runtime.v1.RuntimeService/RemoveContainer", //nolint:noctx // The caller kills it.
		"application/grpc", bytes.NewReader(frame))
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if _, err := io.Copy(io.Discard, response.Body); err != nil {
		return err
	}
	field := func(name string) string { return cmp.Or(response.Trailer.Get(name), response.Header.Get(name)) }
	if field("Grpc-Status") != "0" {
		return fmt.Errorf("removing container %s: %s", id, field("Grpc-Message"))
	}
	return nil
}
