package main

import (
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"time"
)

// call carries out "get-within 2s URL", "get-api pods/a/proxy" or "look-up host NAME".
func call(word, argument string) string {
	first, rest, _ := strings.Cut(argument, " ")
	switch word {
	case "get-within":
		limit, _ := time.ParseDuration(first)
		return get(&http.Client{Timeout: limit}, rest)
	case "get-api":
		resp, err := request(http.MethodGet, strings.TrimSuffix(configMaps, "configmaps")+argument, nil)
		if err != nil {
			return err.Error()
		}
		defer resp.Body.Close()
		body, err := io.ReadAll(resp.Body)
		return fmt.Sprint(resp.StatusCode, " ", string(body), " ", err)
	}
	switch first {
	case "alias":
		name, err := net.LookupCNAME(rest)
		return fmt.Sprint(name, " ", err)
	case "name":
		return fmt.Sprint(net.LookupAddr(rest))
	case "ip":
		return fmt.Sprint(net.LookupIP(rest))
	case "service":
		_, records, err := net.LookupSRV("http", "tcp", rest)
		var text strings.Builder
		for _, record := range records {
			fmt.Fprint(&text, record.Target, ":", record.Port, " ")
		}
		return fmt.Sprint(text.String(), err)
	}
	return fmt.Sprint(net.LookupHost(rest))
}
