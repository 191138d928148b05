# Usage: step.sh TOOLS_DIR READY_FILE STEP_INDEX [COMMAND...]
# Runs one step in its turn, and leaves its exit code in a file for the next.
# A step that is killed leaves none, so the later ones wait for ever.
dir=$1 ready=$2 step=$3
shift 3
trap 'exit 143' TERM

finish() {
	echo "$1" >"$dir/$step.exit"
	exit "$1"
}

# Swapping a container's image starts it again.
[ -e "$dir/$step.started" ] && exit 1
: >"$dir/$step.started"

turn=$dir/$((step - 1)).exit
[ "$step" = 0 ] && turn=$ready
until [ -s "$turn" ]; do "$dir/busybox" sleep 0.2; done

if [ "$step" != 0 ]; then
	read -r before <"$turn"
	[ "$before" = 0 ] || finish 1
fi

# In the background, so that the trap need not wait for it.
"$@" &
wait $!
finish $?
