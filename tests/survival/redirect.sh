#!/bin/sh
# redirect.sh FAULTS LIBRARY COPY: in the COPY, a call to X goes to faulty_X if FAULTS defines that.
set -eu
nm --defined-only --extern-only "$1" | sed -n 's/.* faulty_\(.*\)/\1 faulty_\1/p' >"$3.names"
objcopy --redefine-syms="$3.names" "$2" "$3"
