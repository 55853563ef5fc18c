// `belay socs`.
#pragma once

namespace belay::app {

// Returns the exit status.
int list_socs(bool as_json);

}  // namespace belay::app
