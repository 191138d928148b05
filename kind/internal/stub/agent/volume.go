//go:build linux

package main

import (
	"encoding/json"
	"io"
)

// runVolumeDriver mounts nothing: a volume is the empty folder that the kubelet makes for it. It fails if the pod's script says so.
func runVolumeDriver(call string, args []string, stdout io.Writer, ask asker) error {
	answer := map[string]any{"status": "Success"}
	switch {
	case call == "init":
		answer["capabilities"] = map[string]bool{"attach": false, "selinuxRelabel": false, "fsGroup": false}
	case call == "mount" && len(args) > 1:
		var options map[string]string
		if err := json.Unmarshal([]byte(args[1]), &options); err != nil {
			return err
		}
		volume := "volumes/" + options["kubernetes.io/pvOrVolumeName"]
		if failure := ask(options["kubernetes.io/pod.namespace"], options["kubernetes.io/pod.name"], volume); failure != "" {
			answer = map[string]any{"status": "Failure", "message": failure}
		}
	case call != "unmount":
		answer["status"] = "Not supported"
	}
	return json.NewEncoder(stdout).Encode(answer)
}
