# Each service is one call of a function below, which does what the verb says. See sandbox.Services for the arguments.
verb=$1 dir=$2 max_seconds=$3

# fail CODE REASON ends the script with the end of the current service's log.
fail() {
	echo "the service $name $2"
	if [ -s "$log" ]; then
		echo "Its log ends with:"
		tail -n 30 "$log" | tail -c 3000
	fi
	if [ -s "$log.ready" ]; then
		echo "Its \`ready\` command printed:"
		tail -n 10 "$log.ready" | tail -c 1000
	fi
	# The services that are up must not be killed.
	[ "$shared_loopback" = false ] || "$SHELL" "$0" stop "$dir"
	exit "$1"
}

# require_no_failure fails if the awaited service's first process has ended with a failure. A server may put itself in the
# background, so that process may end with 0, and pid is then emptied.
require_no_failure() {
	if [ -n "$pid" ] && ! kill -0 "$pid" 2>/dev/null; then
		wait "$pid" || fail "$code" "did not come up: it exited with $?."
		pid=
	fi
}

# await CODE TEST... waits until the test passes. It leaves the number of failed tries in tries.
await() {
	code=$1 pid=$! pause=0.01 tries=0 deadline=$(($(date +%s) + max_seconds))
	shift
	echo "$pid" >"$log.pid"
	until "$@"; do
		status=$?
		require_no_failure
		[ "$status" != 127 ] || fail "$code" "cannot be checked: a program in its \`ready\` command was not found."
		[ "$(date +%s)" -lt "$deadline" ] || fail "$code" "was not ready after $max_seconds seconds."
		tries=$((tries + 1))
		[ "$tries" -le 20 ] || pause=0.1
		sleep "$pause"
	done
	require_no_failure
}

# watch_start gives the awaited service's first process a second in which to fail.
watch_start() {
	for _ in 1 2 3 4 5 6 7 8 9 10; do
		[ -n "$pid" ] || return 0
		sleep 0.1
		require_no_failure
	done
}

# begin NAME selects a service.
begin() { name=$1 log=$dir/$1.log deadline=; }

# is_running reports whether the current service's first process exists. Only Linux is asked.
is_running() { read -r pid <"$log.pid" && read -r _ _ state _ <"/proc/$pid/stat" && [ "$state" != Z ]; }

# is_ready limits each try where it can, because a client waits for ever on a server that listens and does not answer.
# A try also ends within a second of the deadline, if there is one.
is_ready() {
	limit= seconds=25
	[ -z "$deadline" ] || seconds=$((deadline - $(date +%s)))
	seconds=$((seconds > 25 ? 25 : seconds < 1 ? 1 : seconds))
	! command -v timeout >/dev/null || limit="timeout $seconds"
	project "$1" "$limit" >"$log.ready" 2>&1
}

# custom_service NAME START READY
custom_service() {
	begin "$1"
	case $verb in
	start)
		if [ "$shared_loopback" = true ] && is_ready "$3"; then
			fail 1 "is ready before it was started. Commands share this machine's loopback here, so the tests would use another server. Stop that server, or give the service another port."
		fi
		project "$2" >"$log" 2>&1 &
		await "$project_fault" is_ready "$3"
		# A `ready` that passes at once may say nothing about the server, which has had no time to fail.
		[ "$tries" -gt 0 ] || watch_start
		;;
	check) is_running || is_ready "$3" || exit 1 ;;
	esac
}

postgres_is_ready() { grep -qs '^ready' "$data/postmaster.pid"; }

# postgres_service NAME PROGRAM TEMPLATE OPTION...
postgres_service() {
	begin "$1"
	data=$dir/$1.data program=$2 template=$3
	shift 3
	case $verb in
	start)
		{ cp -R "$template" "$data" && chmod 700 "$data"; } >"$log" 2>&1 || fail 1 "has no data."
		[ -z "$as_other_user" ] || chown -R "$other_user" "$data"
		LC_ALL=C $as_other_user "$program" -D "$data" "$@" >"$log" 2>&1 &
		await 1 postgres_is_ready
		;;
	check) is_running || exit 1 ;;
	stop)
		# A killed Postgres leaves a segment of shared memory behind, unless the box has a namespace for it.
		[ "$shared_loopback" = true ] && [ -e "$data/postmaster.pid" ] && read -r pid <"$log.pid" && kill -QUIT "$pid" || return 0
		tries=0
		while [ -e "$data/postmaster.pid" ] && [ $((tries += 1)) -lt 500 ]; do sleep 0.01; done
		;;
	esac
}

redis_is_ready() { grep -qsi 'ready to accept connections' "$log"; }

# redis_service NAME PROGRAM OPTION...
redis_service() {
	begin "$1"
	data=$dir/$1.data
	shift
	case $verb in
	start)
		mkdir "$data"
		LC_ALL=C "$@" --dir "$data" >"$log" 2>&1 &
		await 1 redis_is_ready
		;;
	check) is_running || exit 1 ;;
	esac
}
