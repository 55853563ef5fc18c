# Source this in bash, as you would CANN's own, for scripts that look for a CANN installation.
ASCEND_HOME_PATH="$(dirname "$(readlink -f "${BASH_SOURCE[0]}")")"
export ASCEND_HOME_PATH
export ASCEND_TOOLKIT_HOME="$ASCEND_HOME_PATH" ASCEND_HOME_DIR="$ASCEND_HOME_PATH"
export PATH="$ASCEND_HOME_PATH/bin:$PATH"
export LD_LIBRARY_PATH="$ASCEND_HOME_PATH/lib64:${ASCEND_HOME_PATH%/belay/cann}${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}"
export CMAKE_PREFIX_PATH="${ASCEND_HOME_PATH%/lib/belay/cann}${CMAKE_PREFIX_PATH:+:$CMAKE_PREFIX_PATH}"
