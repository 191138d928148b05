#!/usr/bin/env bash
# runc, asking for one capability less. Docker 20.10 asks for all of them for a
# privileged container, which fails where the machine withholds CAP_SYS_RESOURCE.
set -euo pipefail

drop() { # FILE PATH-TO-CAPABILITIES
	local edited
	edited=$(jq -c "if $2 then $2[] |= (. // []) - [\"CAP_SYS_RESOURCE\"] else . end" "$1")
	echo "$edited" >"$1"
}

previous=
for argument; do
	case $previous in
	--bundle) drop "$argument/config.json" .process.capabilities ;;
	--process) drop "$argument" .capabilities ;;
	esac
	previous=$argument
done
exec runc "$@"
