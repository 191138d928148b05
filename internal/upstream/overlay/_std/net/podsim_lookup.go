package net

import (
	"context"
	"internal/podsimlink"
	"internal/stringslite"
)

const podsimNameRecord = podsimlink.NameRecord

// podsimLookUp asks podsim for the records of a name. There is at least one, or an error.
func podsimLookUp(ctx context.Context, sort, name string) (records []string, err error) {
	s := podsimAsk(podsimlink.LookUp, sort+" "+name)
	if err := s.awaitAnswer(ctx); err != nil {
		return nil, newDNSError(err, name, "")
	}
	defer podsimNet.mu.Unlock()
	s.forget()
	for rest := s.answer; rest != ""; {
		var record string
		record, rest, _ = stringslite.Cut(rest, "\n")
		records = append(records, record)
	}
	if len(records) == 0 {
		return nil, newDNSError(errNoSuchHost, name, "")
	}
	return records, nil
}

func podsimLookUpHost(ctx context.Context, host string) ([]string, error) {
	if host == "localhost" {
		return []string{"127.0.0.1"}, nil
	}
	return podsimLookUp(ctx, podsimlink.HostRecord, host)
}

func podsimLookUpIP(ctx context.Context, network, host string) (addresses []IPAddr, err error) {
	if host == "localhost" {
		return []IPAddr{{IP: IPv4(127, 0, 0, 1)}}, nil
	}
	records, err := podsimLookUp(ctx, podsimlink.HostRecord, host)
	if err != nil {
		return nil, err
	}
	for _, record := range records {
		ip := ParseIP(record)
		if version := ipVersion(network); version == 0 || (version == '4') == (ip.To4() != nil) {
			addresses = append(addresses, IPAddr{IP: ip})
		}
	}
	if len(addresses) == 0 {
		return nil, newDNSError(errNoSuchHost, host, "")
	}
	return addresses, nil
}

func podsimLookUpAlias(ctx context.Context, name string) (string, error) {
	records, err := podsimLookUp(ctx, podsimlink.AliasRecord, name)
	if err != nil {
		return "", err
	}
	return records[0], nil
}

func podsimLookUpService(ctx context.Context, service, proto, name string) (string, []*SRV, error) {
	if service != "" || proto != "" {
		name = "_" + service + "._" + proto + "." + name
	}
	records, err := podsimLookUp(ctx, podsimlink.ServiceRecord, name)
	if err != nil {
		return "", nil, err
	}
	targets := make([]*SRV, len(records))
	for i, record := range records {
		target, _, _ := SplitHostPort(record)
		targets[i] = &SRV{Target: target, Port: uint16(podsimPort(record)), Weight: uint16(max(1, 100/len(records)))}
	}
	return stringslite.TrimSuffix(name, ".") + ".", targets, nil
}

// podsimNoSuchHost is for the sorts of record that podsim does not have.
func podsimNoSuchHost(host string) error {
	podsimlink.Refuse("look up " + host)
	return newDNSError(errNoSuchHost, host, "")
}
