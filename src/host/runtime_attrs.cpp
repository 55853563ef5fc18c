// Attribute values in the form that RuntimeAttrs hands out pointers to.
#include "exe_graph/runtime/runtime_attrs.h"

#include <cstring>

#include "base/arithmetic.h"

namespace gert {
namespace {

using Words = std::vector<uint64_t>;

// Followed by at least one zero byte, which ends a string and lets a narrow value be read as a wide one.
template <typename T>
void append_values(Words& words, const T* values, size_t count) {
  const size_t start = words.size();
  words.resize(start + belay::divide_up(count * sizeof(T) + 1, sizeof(uint64_t)));
  if (count != 0) std::memcpy(&words[start], values, count * sizeof(T));
}

template <typename Elements>
void append_list(Words& words, size_t length, const Elements& elements) {
  words.insert(words.end(), {length, length});
  append_values(words, elements.data(), elements.size());
}

}  // namespace

void RuntimeAttrs::append(const belay::host::AttrValue& value) {
  using enum belay::host::AttrType;
  Words& words = values_.emplace_back();
  switch (value.type) {
    case kInt:
    case kBool: return append_values(words, value.ints.data(), value.ints.size());
    case kFloat: return append_values(words, value.floats.data(), value.floats.size());
    case kString:
      return append_values(words, value.texts.empty() ? "" : value.texts[0].data(),
                           value.texts.empty() ? 0 : value.texts[0].size());
    case kListInt: return append_list(words, value.ints.size(), value.ints);
    case kListFloat: return append_list(words, value.floats.size(), value.floats);
    case kListBool:
      return append_list(words, value.ints.size(), std::vector<uint8_t>(value.ints.begin(), value.ints.end()));
    case kListString: {
      std::string joined;
      for (const std::string& text : value.texts) joined.append(text).push_back('\0');
      return append_list(words, value.texts.size(), joined);
    }
    case kListListInt:
      append_list(words, value.lists.size(), Words(value.lists.size()));
      for (size_t i = 0; i < value.lists.size(); ++i) {
        words[sizeof(ContinuousVector) / sizeof(uint64_t) + i] = words.size() * sizeof(uint64_t);
        append_list(words, value.lists[i].size(), value.lists[i]);
      }
  }
}

}  // namespace gert
