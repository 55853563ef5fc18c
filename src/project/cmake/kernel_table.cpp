#include "project/cmake/kernel_table.h"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "base/text.h"
#include "project/cmake/kernel_calls.h"

namespace belay::project::cmake {
namespace {

using Json = nlohmann::json;

// A setting is for all the entry's SoCs, or a table by SoC.
Json setting_for(const Json& entry, const char* key, const std::string& unit) {
  const Json setting = entry.value(key, Json());
  return setting.is_object() ? setting.value(unit, Json()) : setting;
}

}  // namespace

fs::path kernel_table_of(const fs::path& top) { return top / "scripts/kernel/binary_config/ascendc_config.json"; }

Result<std::vector<KernelOptions>> read_kernel_table(const FlagFilter& filter) {
  const fs::path file = kernel_table_of(filter.top);
  std::vector<KernelOptions> all;
  if (cache::changed_at_ns(file) == 0) return all;
  const std::string text = BELAY_TRY(read_file(file));
  try {
    size_t at = 0;
    int line = 1;
    for (const Json& entry : Json::parse(text)) {
      const std::string name = entry.at("name");
      const size_t next = std::min(text.find('"' + name + '"', at), text.size());
      line += static_cast<int>(std::count(&text[at], &text[next], '\n'));
      at = next;
      for (const std::string unit : entry.value("compute_units", Json::array())) {
        Command words{name, "COMPUTE_UNIT", unit, "OPTIONS"};
        if (const Json options = setting_for(entry, "compile_options", unit); !options.is_null())
          append(words, options.get<Command>());
        std::vector<Assumption> unused;
        KernelOptions& options = all.emplace_back(
            kernel_options_of({"add_ops_compile_options", {}, {file, line}, filter.top}, words, filter, unused));
        if (const Json is_on = setting_for(entry, "auto_sync", unit); !is_on.is_null()) options.auto_sync = is_on;
        options.precedence = 0;
      }
    }
  } catch (const Json::exception& failure) {
    return error("cannot read {}: {}", file.string(), failure.what());
  }
  return all;
}

}  // namespace belay::project::cmake
