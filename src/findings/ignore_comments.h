// Comments of the form `belay: ignore RULE, RULE and then a reason`.
#pragma once

#include <optional>

#include "findings/finding_text.h"

namespace belay {

// The comment that names the finding's rule, on its line or alone on the line above. The message is its reason.
std::optional<Note> comment_ignoring(const Finding& finding, SourceLines& sources);

// A warning for each name in the file's comments that is not a rule's.
std::vector<Finding> misspelt_comments(const std::string& file, SourceLines& sources);

}  // namespace belay
