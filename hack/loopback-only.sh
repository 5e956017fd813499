#!/bin/sh
# Runs a command in a network namespace of its own, which has only loopback.
# shellcheck disable=SC2016 # The inner shell expands it.
exec unshare --net sh -c 'ip link set lo up && exec "$@"' sh "$@"
