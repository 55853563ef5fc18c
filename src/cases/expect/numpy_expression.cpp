// Hands an expression to share/belay/evaluate.py, through files in a scratch folder.
#include "base/installation.h"
#include "base/npy.h"
#include "base/text.h"
#include "cases/expect/expression.h"
#include "process/process.h"

namespace belay::runner {
namespace {

using toolchain::Command;

// As the pair of words that the script reads: a kind, then JSON or the text itself.
Command attribute_words(const host::AttrValue& value) {
  using enum host::AttrType;
  if (value.type == kString) return {"text", value.texts.empty() ? "" : value.texts[0]};
  std::vector<std::string> items;
  items.reserve(value.ints.size());
  for (const int64_t number : value.ints)
    items.push_back(value.type == kBool || value.type == kListBool ? (number != 0 ? "true" : "false")
                                                                   : std::to_string(number));
  for (const std::vector<int64_t>& list : value.lists) items.push_back(fmt::format("[{}]", fmt::join(list, ",")));
  for (const double number : value.floats) items.push_back(fmt::format("\"{:a}\"", number));
  return {value.type >= kListInt ? "list" : "number", fmt::format("[{}]", fmt::join(items, ","))};
}

}  // namespace

Result<Array> read_array(const fs::path& npy_file) {
  const NpyHeader header = BELAY_TRY(read_npy_header(npy_file));
  BELAY_TRY(check_memory(header.type.bytes(), npy_file.string()));
  Array array{header.type, std::vector<uint8_t>(header.type.bytes())};
  BELAY_TRY(read_npy_data(npy_file, header, array.bytes));
  return array;
}

Result<Array> evaluate_with_numpy(const std::string& expression, const Scope& scope, Interpreter& python) {
  const ScratchDirectory scratch = BELAY_TRY(ScratchDirectory::create(cache_directory()));
  const fs::path result = scratch.path() / "result.npy";
  Command command{"expression", expression, result.string()};
  for (const auto& [name, value] : scope.attributes) {
    command.push_back(name);
    toolchain::append(command, attribute_words(value));
  }
  for (const auto& [name, tensors] : scope.tensors) {
    for (const TensorPtr& tensor : tensors) {
      const fs::path file = scratch.path() / fmt::format("{}.npy", command.size());
      const bool is_used = expression.find(name) != std::string::npos;
      if (is_used) BELAY_TRY(write_npy(file, tensor->type, tensor->bytes()));
      toolchain::append(command, {name, !is_used ? "unused" : tensor->index ? "member" : "array", file.string()});
    }
  }

  const auto complaint = python.ask(command);
  if (!complaint) return error("'{}' needs {}", expression, complaint.failure().message);
  if (!complaint->empty()) return error("cannot evaluate '{}': {}", expression, *complaint);
  return read_array(result);
}

}  // namespace belay::runner
