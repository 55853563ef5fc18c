#include "base/option.h"

#include <algorithm>

namespace belay {
namespace {

Spelling& spelling_in_use() {
  static Spelling spelling;
  return spelling;
}

}  // namespace

void use_spelling(Spelling spelling) { spelling_in_use() = std::move(spelling); }

std::string to_string(const Option& option) {
  using Forms = Spelling::Forms;
  const auto form = !option.subject.empty() ? &Forms::with_subject
                    : !option.value.empty() ? &Forms::with_value
                                            : &Forms::bare;
  const auto& [usual, special] = spelling_in_use();
  const auto own = special.find(option.name);
  const std::string& pattern = (own == special.end() || (own->second.*form).empty() ? usual : own->second).*form;
  std::string keyword = option.name;
  std::ranges::replace(keyword, '-', '_');
  return fmt::format(fmt::runtime(pattern), fmt::arg("name", option.name), fmt::arg("keyword", keyword),
                     fmt::arg("subject", option.subject), fmt::arg("value", option.value));
}

}  // namespace belay
