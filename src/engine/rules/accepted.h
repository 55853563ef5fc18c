// Checks of the ways in which a project accepts findings: its comments, and its suppression files.
#pragma once

#include "engine/session.h"

namespace belay::engine {

// Warns of each `belay: ignore` comment that names a rule that does not exist.
void check_comments(Session& session);

// Puts into the session's ledger each entry for its operators that it has not used so far.
void note_unused_entries(Session& session);

}  // namespace belay::engine
